# SPDX-License-Identifier: GPL-2.0
"""-i reads what perf record wrote, as perf script does."""

import json

import pytest

# Reading does not depend on the kernel, and perf is slow to start in a guest.
pytestmark = pytest.mark.host_only

EVENTS = ["-e", "sched:sched_switch,sched:sched_waking,raw_syscalls:sys_exit"]
WORKLOAD = "echo thread 1 child 2 name renamed cpu 1 nap 0 cpu 0 call 3 | actor > /dev/null"


def record(machine, *options, piped=False, workload=WORKLOAD):
    path = machine.new_path("recorded.data")
    output = f"-o - -- sh -c '{workload}' > {path}" if piped else f"-o {path} -- sh -c '{workload}'"
    machine.run(f"perf record -q -N --no-bpf-event {' '.join(options)} {output}")
    return path


def ours(events):
    return [(e["time_ns"], e["cpu"], e["pid"], e["tid"], e["comm"], e["event"]) for e in events]


def theirs(samples):
    return [(s.time_ns, s.cpu, s.pid, s.tid, s.comm, s.event) for s in samples]


@pytest.mark.parametrize("piped", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("option", ["", "-z", "-g"])
def test_every_sample_is_read_in_perfs_order(machine, bpfpersist, perf, option, piped):
    path = record(machine, *EVENTS, option, piped=piped)
    events = bpfpersist.show("-i", path)
    assert ours(events) == theirs(perf.script(path, on_host=True))
    assert {"sh", "actor", "renamed"} <= {event["comm"] for event in events}


def test_an_overwritten_buffer_is_turned_around(machine, bpfpersist, perf):
    path = record(machine, *EVENTS, "--overwrite")
    events = bpfpersist.show("-i", path)
    assert len(events) > 50
    assert ours(events) == theirs(perf.script(path, on_host=True))


@pytest.mark.parametrize("piped", [False, True], ids=["file", "pipe"])
def test_standard_input_takes_either_layout(machine, bpfpersist, piped):
    path = record(machine, *EVENTS, piped=piped)
    expected = bpfpersist("show", "-i", path).data
    assert b"renamed" in expected
    assert machine.run(f"cat {path} | bpfpersist show -i -").data == expected
    assert machine.run(f"bpfpersist show -i - < {path}").data == expected


def test_stacks_have_perfs_kernel_symbols(machine, bpfpersist, perf):
    path = record(machine, "-g", "-e", "sched:sched_switch")
    found = [
        [frame.split("+")[0] for frame in event["stack"] if "[kernel]" in frame]
        for event in bpfpersist.show("-i", path)
    ]
    expected = [
        [frame.symbol for frame in sample.stack if frame.file == "[kernel.kallsyms]"]
        for sample in perf.script(path, stacks=True)
    ]
    assert [len(stack) for stack in found] == [len(stack) for stack in expected]
    # Deeper frames may go by any of a function's aliases.
    assert [stack[:3] for stack in found] == [stack[:3] for stack in expected]
    assert any("do_nanosleep" in stack for stack in found)


def test_a_profile_has_no_cpus_and_a_plain_name(machine, bpfpersist):
    path = record(machine, "-e", "faults:u", "-c", "1", "--all-cgroups", "--call-graph", "dwarf,64")
    events = bpfpersist.show("-i", path)
    assert {(event["event"], event["cpu"]) for event in events} == {("page-faults", None)}
    assert bpfpersist.show("-i", path, "--cgroup", "/", "-e", "page-faults") == events
    assert "--sample-cpu" in bpfpersist.fails("show", "-i", path, "--cpu", "0")


def test_perfs_losses_become_gaps(machine, bpfpersist, perf):
    flood = "kill -STOP $PPID; dd if=/dev/zero of=/dev/null count=500 status=none; kill -CONT $PPID"
    path = record(machine, "-e raw_syscalls:sys_exit -m 1", workload=f"{flood}; sleep 0.2")
    gaps = [e for e in bpfpersist.show("-i", path) if e["event"] == "bpfpersist:gap"]
    lines = perf("script", "-i", path, "--show-lost-events").stdout.splitlines()
    lost = [int(line.split()[-1]) for line in lines if "PERF_RECORD_LOST lost" in line]
    assert lost and [gap["fields"]["lost"] for gap in gaps] == lost


def test_drain_cuts_a_file_down_to_a_selection(machine, bpfpersist, perf):
    path = record(machine, *EVENTS)
    cut = bpfpersist.drain("-i", path, "-e", "raw_syscalls:sys_exit", "--comm", "renamed")
    expected = [s for s in perf.script(path) if s.comm == "renamed" and "sys_exit" in s.event]
    assert expected and perf.script(cut) == expected
    assert perf("evlist", "-i", cut).stdout.splitlines()[0] == "raw_syscalls:sys_exit"


def test_reading_needs_no_privileges(machine):
    path = record(machine, *EVENTS)
    nobody = "setpriv --reuid 65534 --regid 65534 --clear-groups"
    # The binary may lie in a directory that only root can enter.
    command = (
        f'{nobody} /proc/self/fd/3 show --format json -i - < {path} 3< "$(type -P bpfpersist)"'
    )
    assert "renamed" in {
        json.loads(line)["comm"] for line in machine.run(command).data.splitlines()
    }


def test_memory_does_not_grow_with_the_file(machine, bpfpersist):
    def peak(calls):
        work = f"dd if=/dev/zero of=/dev/null bs=1 count={calls} status=none"
        path = record(machine, "-e raw_syscalls:sys_exit -m 1M", workload=f"{work} & {work}; wait")
        result = bpfpersist("show", "-i", path, "--comm", "nobody")
        return result.peak_memory, int(machine.run(["stat", "-c", "%s", path]).stdout)

    (small_peak, small_size), (large_peak, large_size) = peak(20_000), peak(300_000)
    assert large_peak - small_peak < (large_size - small_size) / 4


@pytest.mark.parametrize(
    "make, cause",
    [
        (": > bad", "bad: the file is empty"),
        ("echo '# tracer: nop' > bad", "not a perf.data"),
        ("mkdir bad", "a directory"),
        ("true", "No such file"),
        ("perf record -q -N -e cs -o good true; head -c 600 good > bad", "cut short"),
        ("perf stat record -e cs -o bad true", "perf stat record"),
    ],
)
def test_a_file_that_cannot_be_read_is_told_why(machine, bpfpersist, make, cause):
    machine.run(make)
    message = bpfpersist.fails("show", "-i", "bad")
    assert cause in message and message.count("\n") == 1


@pytest.mark.parametrize("offset", [16, 32, 48], ids=["an attribute", "all attributes", "the data"])
def test_a_file_that_claims_an_absurd_size_is_refused_at_once(machine, bpfpersist, offset):
    machine.run("perf record -q -N -e cs -o good true")
    data = bytearray(machine.read("good"))
    data[offset : offset + 8] = (2**50).to_bytes(8, "little")
    result = bpfpersist("show", "-i", machine.write("bad", bytes(data)), check=False)
    assert result.status == 1 and "bad: " in result.stderr and result.peak_memory < 64 * 2**20


def test_endless_other_input_is_refused_at_once(machine):
    result = machine.run("bpfpersist show -i /dev/zero", check=False)
    assert result.status == 1 and "not a perf.data" in result.stderr
