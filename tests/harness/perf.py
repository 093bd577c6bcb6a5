# SPDX-License-Identifier: GPL-2.0
"""The real perf, which judges what bpfpersist records and writes."""

import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from tempfile import NamedTemporaryFile
from typing import Iterator

from .machine import Job, Machine, Result

SAMPLE = re.compile(r" *(.*?) +(-?\d+)/(-?\d+) +\[(\d+)\] +(\d+)\.(\d{9}): +(\S+): ?(.*)")
FRAME = re.compile(r"\t *([0-9a-f]+) (.*) \((.*)\)")


@dataclass
class Frame:
    address: int
    symbol: str
    file: str


@dataclass(unsafe_hash=True)
class Sample:
    """Two samples are equal if all but their times and stacks are."""

    comm: str
    pid: int
    tid: int
    cpu: int
    event: str
    text: str  # the event's fields, as perf prints them
    time_ns: int = field(compare=False)
    stack: list[Frame] = field(compare=False, default_factory=list)  # innermost first

    @property
    def fields(self) -> dict[str, str]:
        """For events that print as name=value."""
        return dict(re.findall(r"(\w+)=(.*?)(?:,? (?:==> )?(?=\w+=)|$)", self.text))


def parse_script(output: str) -> list[Sample]:
    samples: list[Sample] = []
    for line in filter(None, output.split("\n")):
        if frame := FRAME.fullmatch(line):
            samples[-1].stack.append(Frame(int(frame[1], 16), frame[2], frame[3]))
        elif sample := SAMPLE.fullmatch(line):
            comm, pid, tid, cpu, seconds, ns, event, text = sample.groups()
            time_ns = int(seconds + ns)
            samples.append(Sample(comm, int(pid), int(tid), int(cpu), event, text.strip(), time_ns))
        else:
            assert samples, f"perf script printed {line!r}"
            samples[-1].text += "\n" + line
    return samples


def with_last_names(samples: list[Sample]) -> list[Sample]:
    """In its own recordings, perf 6.12 calls a task :TID from its exit record on."""
    names: dict[int, str] = {}
    named = []
    for sample in samples:
        if sample.comm != f":{sample.tid}":
            names[sample.tid] = sample.comm
        named.append(replace(sample, comm=names.get(sample.tid, sample.comm)))
    return named


class Perf:
    def __init__(self, machine: Machine):
        self.machine = machine

    def __call__(self, *args: object, check: bool = True) -> Result:
        return self.machine.run(["perf", *args], check)

    def trace(self, path: str, *args: str) -> str:
        """What `perf trace` prints for the file, on either stream."""
        result = self("trace", *args, "-i", path)
        return result.stdout + result.stderr

    def start_recording(self, *args: object) -> tuple[Job, str]:
        """Records all CPUs into the returned file, until the job is finished."""
        path = self.machine.new_path("reference.data")
        # Tracepoints refuse CLOCK_BOOTTIME, from which this one differs only after a suspend.
        options = ["-a", "-k", "monotonic", "-m", "16M", "-B", "-N", "--no-bpf-event", "-o", path]
        until_input_ends = ["sh", "-c", "echo recording; read -r _; true"]
        job = self.machine.spawn(["perf", "record", *options, *args, "--", *until_input_ends])
        job.wait_for_output("recording")
        return job, path

    @contextmanager
    def record(self, *args: object) -> Iterator[str]:
        """Records while the block runs. Yields the file, which is complete afterwards."""
        job, path = self.start_recording(*args)
        yield path
        result = job.finish()
        assert "lost" not in result.stderr.lower(), result

    def script(
        self, path: str, *args: str, stacks: bool = False, on_host: bool = False
    ) -> list[Sample]:
        """`on_host` is many times quicker for a guest's file, but gets its symbols wrong."""
        fields = "comm,pid,tid,cpu,time,event,trace" + (",ip,sym,dso" if stacks else "")
        options = ["script", "--ns", "-F", fields, *args]
        if not (on_host and self.machine.is_guest):
            return parse_script(self(*options, "-i", path).stdout)
        with NamedTemporaryFile() as copy:
            copy.write(self.machine.read(path))
            copy.flush()
            output = subprocess.check_output(["perf", *options, "-i", copy.name], errors="replace")
        return parse_script(output)
