# SPDX-License-Identifier: GPL-2.0
"""Names for the code of processes that came and went while no tool ran."""

import re
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, ROOT
from harness.machine import with_own_mounts
from stacks import PROBE, callers, frames, probes, show_on_host
from vm.architecture import TARGET

WORKLOADS = BUILD / "workloads"
UNKNOWN = "[unknown]"
with_and_without_id = pytest.mark.parametrize(
    "options", [[], ["-R", ".note.gnu.build-id"]], ids=["id", "no id"]
)


@pytest.fixture(autouse=True)
def trace(bpfpersist):
    bpfpersist.attach("-g", PROBE)


def install(machine, path, workload="stacks", *objcopy_options, tmp_path=None):
    """Writes in place, so that a file which is there keeps its inode."""
    source = WORKLOADS / workload
    if objcopy_options:
        objcopy = f"{TARGET.name}-linux-gnu-objcopy"
        subprocess.run([objcopy, *objcopy_options, source, tmp_path / "copy"], check=True)
        source = tmp_path / "copy"
    path = machine.write(path, source.read_bytes())
    machine.run(["chmod", "755", path])
    return path


def own_frames(bpfpersist, pid, *args):
    """Those of the program itself, under `stacks recurse 0`. On arm64, _start follows."""
    [event] = probes(bpfpersist, pid, *args)
    return [symbol for symbol, file in frames(event) if "/program" in file][:2]


def test_a_daemon_older_than_the_trace_resolves_also_after_a_reset(machine, bpfpersist, perf):
    daemon = machine.spawn(["stacks", "serve"])
    daemon.wait_for_output("served 0")
    late = bpfpersist.named("late")
    late.attach("-g", PROBE)
    daemon.send("x")
    daemon.wait_for_output("served 1")
    late("reset")
    daemon.send("x")
    daemon.finish()
    assert [callers(event) for event in probes(late, daemon.pid)] == [["serve"]]
    samples = perf.script(late.drain("--pid", daemon.pid), stacks=True)
    assert "serve" in [frame.symbol for frame in samples[0].stack]


def test_libraries_that_take_turns_at_one_address_keep_their_names(machine, bpfpersist):
    names = ["one", "two", "one", "one", "two"] * 40
    pid = machine.run(["stacks", "load", *(WORKLOADS / f"libplugin_{n}.so" for n in names)]).pid
    assert [callers(event)[0] for event in probes(bpfpersist, pid)] == [
        f"inside_{n}" for n in names
    ]


@with_and_without_id
def test_a_replaced_binary_gives_no_names(machine, bpfpersist, tmp_path, options):
    path = install(machine, "program", "stacks", *options, tmp_path=tmp_path)
    pid = machine.run([path, "recurse", 0]).pid
    saved = bpfpersist.drain("--keep")
    assert own_frames(bpfpersist, pid) == own_frames(bpfpersist, pid, "-i", saved)
    assert own_frames(bpfpersist, pid) == ["recurse", "main"]
    install(machine, "program", "shares", *options, tmp_path=tmp_path)
    assert own_frames(bpfpersist, pid) == own_frames(bpfpersist, pid, "-i", saved) == [UNKNOWN] * 2


@with_and_without_id
def test_a_deleted_binary_resolves_while_it_runs(machine, bpfpersist, tmp_path, options):
    path = install(machine, "program", "stacks", *options, tmp_path=tmp_path)
    daemon = machine.spawn([path, "serve"])
    daemon.send("x")
    daemon.wait_for_output("served 1")
    machine.run(["rm", path])
    assert own_frames(bpfpersist, daemon.pid) == ["serve", "main"]


def test_symfs_finds_a_copy_and_its_separate_debug_file(machine, bpfpersist, tmp_path):
    path = install(machine, "program", "stacks", "--strip-all", tmp_path=tmp_path)
    pid = machine.run([path, "recurse", 0]).pid
    assert own_frames(bpfpersist, pid) == [UNKNOWN] * 2

    notes = subprocess.check_output(["readelf", "-n", WORKLOADS / "stacks"], text=True)
    first, rest = re.search("Build ID: (..)(.*)", notes).groups()
    debug = f"symfs/usr/lib/debug/.build-id/{first}"
    machine.run(f"mkdir -p {debug} symfs{machine.scratch} && mv program symfs{path}")
    install(machine, f"{debug}/{rest}.debug", "stacks", "--only-keep-debug", tmp_path=tmp_path)
    assert own_frames(bpfpersist, pid, "--symfs", "symfs") == ["recurse", "main"]


@pytest.mark.parametrize(
    "mount",
    ["--bind layer", "-t overlay -o lowerdir=layer:empty overlay"],
    ids=["bind", "overlay"],
)
def test_a_mount_namespace_that_is_gone_resolves(machine, bpfpersist, perf, mount):
    machine.run("mkdir layer empty inside; grep -q overlay /proc/filesystems || modprobe overlay")
    install(machine, "layer/program")
    script = f"mount {mount} inside && exec inside/program recurse 0"
    pid = machine.run(with_own_mounts(script)).pid
    assert own_frames(bpfpersist, pid) == ["recurse", "main"]
    samples = perf.script(bpfpersist.drain("--pid", pid), stacks=True)
    assert "recurse" in [frame.symbol for frame in samples[-1].stack]


def test_a_file_that_only_its_namespace_can_see_resolves(machine, bpfpersist):
    script = f"mount -t tmpfs none inside && cp {WORKLOADS}/stacks inside/program && echo ready"
    machine.mkdir("inside")
    container = machine.spawn(with_own_mounts(f"{script}; read -r _; true"))
    container.wait_for_output("ready")
    command = [machine.path("inside/program"), "recurse", 0]
    pid = machine.run(["nsenter", "-t", container.pid, "-m", *command]).pid
    assert own_frames(bpfpersist, pid) == ["recurse", "main"]


def test_generated_code_has_the_names_in_its_map_file(machine, bpfpersist):
    pid = machine.run(["stacks", "jit"]).pid
    machine.defer(["rm", f"/tmp/perf-{pid}.map"])
    [event] = probes(bpfpersist, pid)
    assert ("compiled <late>", "[jit]") in frames(event)


def test_the_vdso_has_names(machine, bpfpersist):
    bpfpersist.attach("cpu-clock/freq=4999,stacks/")
    pid = machine.run(["stacks", "clocks", 2_000_000]).pid
    found = {frame for event in bpfpersist.show("--pid", pid) for frame in frames(event)}
    assert ("__vdso_time", "[vdso]") in found or ("__kernel_clock_getres", "[vdso]") in found


def test_a_mapping_in_use_outlasts_a_wrap_of_the_tracking_buffer(machine, bpfpersist):
    small = bpfpersist.named("small")
    small.attach("-g", PROBE, "--tracking-size", "128K")
    daemon = machine.spawn(["stacks", "serve"])
    long_path = "/." * 500 + "/usr/bin/env"
    for served in range(1, 8):
        machine.run([long_path] * 30 + ["true"])
        daemon.send("x")
        daemon.wait_for_output(f"served {served}\n")
    small("stop")
    assert small.status()["tracking"]["overwritten"] > 60
    assert [callers(event) for event in probes(small, daemon.pid)] == [["serve"]] * served


def test_a_saved_trace_brings_its_kernel_symbols(machine, bpfpersist):
    bpfpersist.attach("timer:hrtimer_start", "context-switches/stacks=kernel/")
    pid = machine.run(["shares", "switches", 1]).pid
    bpfpersist("stop")
    live = bpfpersist("show", "--pid", pid).stdout
    assert "\thrtimer_nanosleep+" in live
    assert re.search(rf"{pid} timer:hrtimer_start: .*function=hrtimer_wakeup", live)
    saved = bpfpersist.drain()
    show = f"bpfpersist show --pid {pid} -i {saved}"
    script = f"mount --bind /dev/null /proc/kallsyms && exec {show}"
    assert machine.run(with_own_mounts(script)).stdout == live
    assert show_on_host(machine, saved, "--pid", pid) == live


def compiler_for(machine):
    """A guest has none, so it gets the host's, with the libraries that it lacks."""
    cc1 = subprocess.check_output(["gcc", "-print-prog-name=cc1"], text=True).strip()
    if not machine.is_guest:
        return cc1
    for path in cc1, *re.findall(r"=> (\S+)", subprocess.check_output(["ldd", cc1], text=True)):
        if not machine.exists(path):
            machine.write(Path(path).name, Path(path).read_bytes())
    machine.run("chmod 755 cc1")
    return "LD_LIBRARY_PATH=$PWD ./cc1"


@pytest.mark.native_only
def test_nearly_all_samples_of_a_compile_fall_in_a_known_mapping(machine, bpfpersist, perf):
    def known_share(path):
        output = perf("script", "-G", "--comms", "cc1", "-F", "ip,dso", "-i", path).stdout
        files = re.findall(r"^ *[0-9a-f]{1,12} \((.*)\)", output, re.MULTILINE)
        assert len(files) > 100
        return 1 - files.count(UNKNOWN) / len(files)

    flags = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True).split()
    sources = "units", "text", "error"
    for name in sources:
        command = ["gcc", "-E", "-D_GNU_SOURCE", "-Iuser", *flags, f"user/base/{name}.c"]
        machine.write(f"{name}.i", subprocess.check_output(command, cwd=ROOT))
    compiler = compiler_for(machine)
    frequency = 99 if machine.is_guest else 2999
    bpfpersist.attach(f"cpu-clock/freq={frequency},stacks/")
    with perf.record("-e", "cpu-clock", "-F", frequency) as reference:
        for name in sources:
            machine.run(f"{compiler} -quiet -O2 -fpreprocessed {name}.i -o {name}.s", timeout=150)
    ours = known_share(bpfpersist.drain())
    print(f"in a known mapping: {ours:.2%}; with perf record: {known_share(reference):.2%}")
    assert ours >= 0.98


@pytest.mark.guest_only
def test_the_symbols_of_a_module_travel_too(machine, bpfpersist):
    machine.run("mkdir layer empty inside; modprobe overlay")
    bpfpersist.attach("kmem:kmalloc/stacks=kernel/")
    machine.run("unshare -m mount -t overlay -o lowerdir=layer:empty overlay inside")
    text = show_on_host(machine, bpfpersist.drain())
    assert re.search(r"\tovl_fill_super\+0x\w+ \(\[overlay\]\)", text)
