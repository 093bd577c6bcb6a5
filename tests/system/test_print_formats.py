# SPDX-License-Identifier: GPL-2.0
"""Compiled print formats against libtraceevent's printer, over all of a kernel's tracepoints."""

import os
import re
import subprocess

from vm.architecture import NATIVE_BUILD

DUMP_FORMATS = r"""
cd /sys/kernel/tracing/events
for file in */*/format; do
    name=${file%/format}
    [[ $name == ftrace/* ]] && continue
    IFS= read -rd '' text < "$file"
    printf '%s\n%s\f' "${name/\//:}" "$text"
done
"""


def is_a_fault_of_the_library(format_text):
    return re.search(
        r"""
        %c                                          # it prints >c<
        | __get_cpumask                             # a list, where the kernel prints a mask
        | \{\ (IOPRIO_CLASS|TCP|HRTIMER_MODE)_\w+,  # enumerators that it cannot resolve
        | <<\ \(?[A-Z]\w+\)+,                       # it takes such a flag for bit 0
        | 1ULL\ <<\ (63|\(64\ -\ 1\))                # it takes this flag to be set in a zero
        | REC->flags\ &\ \(0x00040000\ \|           # it drops these parentheses
        | -\ REC->nr_data\ \+\ 1                    # it adds first
        | "\ :\ REC->\w+\ ==\ \d+\ \?                # it groups a chain of choices from the left
        """,
        format_text,
        re.VERBOSE,
    )


def words(text):
    """Without what differs between the kernel and some versions of the library."""
    # Version 1.7 prints an array as decimal numbers between spaces.
    text = re.sub(
        r"\{((?:0x[0-9a-f]+,?)*)\}",
        lambda array: " ".join(str(int(item, 16)) for item in array[1].split(",") if item),
        text,
    )
    # It prints 0 for %#x, and does not pad a number that __print_symbolic() has no name for.
    return re.sub(r"\b0x0\b", "0", text).split()


def test_compiled_formats_print_as_libtraceevent_does(machine, tmp_path):
    dump = machine.run(DUMP_FORMATS, timeout=120).stdout
    formats = dict(entry.split("\n", 1) for entry in dump.split("\f")[:-1])
    (tmp_path / "formats").write_text(dump)
    program = NATIVE_BUILD / "unit/test_print_format"
    # The library's parser leaks on some formats that it rejects.
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
    output = subprocess.check_output([program, tmp_path / "formats"], env=environment)

    verdicts = {}
    for line in output.decode(errors="replace").splitlines():
        verdict, name, *texts = line.split("\t")
        verdicts[name] = verdict
        if verdict == "differs" and not is_a_fault_of_the_library(formats[name]):
            assert words(texts[0]) == words(texts[1]), name
    assert verdicts.keys() == formats.keys()
    assert list(verdicts.values()).count("same") > 0.9 * len(formats)
    assert verdicts["sched:sched_switch"] == "same"
