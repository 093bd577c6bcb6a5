# SPDX-License-Identifier: GPL-2.0
"""Any tracepoint and any filter, with perf as the judge."""

import re
from collections import Counter, defaultdict

import pytest

from harness import TRACEFS
from harness.disk import make_disk
from harness.machine import wait_until
from harness.perf import with_last_names
from harness.tracer import Tracer
from vm.architecture import TARGET

EVENTS = """
    sched:sched_process_exec sched:sched_process_fork sched:sched_process_wait task:task_rename
    task:task_newtask signal:signal_generate signal:signal_deliver timer:itimer_state
    timer:hrtimer_cancel oom:oom_score_adj_update mmap:vm_unmapped_area
    percpu:percpu_alloc_percpu filemap:mm_filemap_add_to_page_cache filelock:flock_lock_inode
    filelock:posix_lock_inode ext4:ext4_sync_file_enter ext4:ext4_unlink_enter
    ext4:ext4_allocate_inode ext4:ext4_mballoc_alloc ext4:ext4_fallocate_enter
    jbd2:jbd2_handle_start writeback:writeback_dirty_inode block:block_bio_queue block:block_getrq
    workqueue:workqueue_queue_work sock:inet_sock_set_state tcp:tcp_probe tcp:tcp_receive_reset
    tcp:tcp_destroy_sock skb:kfree_skb net:net_dev_start_xmit net:netif_rx fib:fib_table_lookup
    neigh:neigh_create irq:softirq_raise syscalls:sys_enter_getpgid syscalls:sys_exit_openat
""".split()

FILTERS = [
    ("signal:signal_generate", "sig == 10 || sig == 12 && code < 0"),
    ("signal:signal_generate", "(sig == 10 || sig == 12) && code < 0"),
    ("signal:signal_deliver", "code == -6"),
    ("signal:signal_deliver", "sig >= 12 && sig <= 23"),
    ("task:task_rename", 'newcomm ~ "beta*"'),
    ("task:task_rename", 'oldcomm ~ "*a-?"'),
    ("task:task_rename", 'newcomm ~ "[!a-b]*a*"'),
    ("task:task_rename", 'newcomm == "gamma[3]"'),
    ("task:task_newtask", 'comm != "alpha" && !(comm ~ "b*22")'),
    ("sched:sched_process_fork", 'parent_comm ~ "*eta*"'),
    ("sched:sched_process_wait", 'COMM ~ "!beta*"'),
    ("net:net_dev_start_xmit", 'name == "lo" && len > 60'),
    ("sock:inet_sock_set_state", "newstate != 7 && (sport == 4242 || dport == 4242)"),
    ("ext4:ext4_sync_file_enter", "datasync == 1 && common_pid > 0 && cpu >= 0"),
    ("syscalls:sys_enter_getpgid", 'pid > 1000 && comm != "variety"'),
    ("syscalls:sys_exit_openat", "ret < 0"),
    ("raw_syscalls:sys_exit", "ret == -2 || ret == -111"),
]

if TARGET.is_x86:
    EVENTS.append("exceptions:page_fault_user")
    FILTERS.append(("exceptions:page_fault_user", "error_code & 2 && address > 0x700000000000"))


def by_event(samples, pid):
    found = {}
    for sample in samples:
        if sample.pid == pid:
            found.setdefault(sample.event, Counter())[sample.comm, sample.cpu, sample.text] += 1
    return found


def test_fields_equal_those_of_perf(machine, bpfpersist, perf, disk):
    bpfpersist.attach(*EVENTS)
    with perf.record("-e", ",".join(EVENTS)) as reference:
        pid = machine.run(["variety", disk.path]).pid
    theirs = by_event(with_last_names(perf.script(reference, "--pid", str(pid))), pid)
    ours = by_event(perf.script(bpfpersist.drain(), "--pid", str(pid)), pid)
    assert len(theirs) >= len(EVENTS) - 3, set(EVENTS) - set(theirs)
    for event in EVENTS:
        assert ours.get(event) == theirs.get(event), event


def test_filters_keep_what_perf_keeps(machine, bpfpersist, perf, disk):
    events = sorted({event for event, _ in FILTERS})
    unfiltered, groups, options, uses = bpfpersist.named("all"), defaultdict(str), [], Counter()
    job = machine.spawn(f"echo ready; read -r _; exec variety {disk.path}")
    job.wait_for_output("ready")
    unfiltered.attach(*events, "--pid", job.pid)
    for event, text in FILTERS:
        # An event has one filter in a trace, so its next goes to another.
        uses[event] += 1
        groups[f"use{uses[event]}"] += f"events = {event}\nfilter = {text}\n"
        options += ["-e", event, "--filter", text]
    traces = [bpfpersist.named(name) for name in groups]
    machine.run(["mkdir", "-p", "bpfpersist/groups"])
    for trace in traces:
        machine.write(f"bpfpersist/groups/{trace.name}.ini", groups[trace.name])
        attach = trace.argv("attach", "--size", "8M", trace.name)
        machine.run(attach, env={"XDG_CONFIG_HOME": machine.scratch})
    with perf.record(*options) as reference:
        pid = job.finish().pid
    theirs = by_event(perf.script(reference, on_host=True), pid)
    kept = [s for trace in traces for s in perf.script(trace.drain(), on_host=True)]
    ours = by_event(kept, pid)
    everything = Counter(event["event"] for event in unfiltered.show("--pid", pid))
    for event in events:
        assert ours[event] == theirs[event], event

    selected = Counter()
    for event, text in FILTERS:
        shown = unfiltered.show("-e", event, "--filter", text)
        count = sum(each["pid"] == pid for each in shown)
        assert 0 < count < everything[event], text
        selected[event] += count
    assert selected == {event: sum(theirs[event].values()) for event in events}


def test_a_syscall_filter_takes_names_and_stays_on_the_fast_path(machine, bpfpersist, disk):
    command = ["--", "variety", disk.path]
    bpfpersist.attach("syscalls", "--filter", "id == fsync || id == fdatasync", *command)
    counts = [(event["path"], event["fired"]) for event in bpfpersist.status()["events"]]
    assert counts == [("fast", 5), ("fast", 5)]


def test_a_filter_can_be_added_beside_unfiltered_syscalls(machine, bpfpersist, disk):
    bpfpersist.attach("syscalls:sys_enter_fdatasync", "--comm", "variety,alpha,beta*,gamma*")
    bpfpersist.attach("syscalls:sys_enter_getpgid", "--filter", "pid == 2000")
    bpfpersist.attach("syscalls:sys_enter_getpgid", "--filter", "pid == 2000")
    pid = machine.run(["variety", disk.path]).pid
    assert [event["comm"] for event in bpfpersist.show("--pid", pid)] == ["variety", "beta-22"]
    assert "detach" in bpfpersist.fails("attach", "syscalls:sys_enter_getpgid", status=2)


@pytest.mark.host_only
def test_a_32_bit_personality_changes_no_syscall_number(machine, bpfpersist):
    command = ["attach", "syscalls:sys_enter_fsync,raw_syscalls:sys_enter", "--size", "8M"]
    machine.run(["linux32", *bpfpersist.argv(*command, "--", "sync", machine.write("file", ""))])
    assert bpfpersist.counts("syscalls:sys_enter_fsync")["held"] == 1
    assert "sys_enter: fsync(" in machine.run(["linux32", *bpfpersist.argv("show")]).stdout


def test_a_field_that_no_event_has_is_a_usage_error(bpfpersist):
    assert "'prev_pid'?" in bpfpersist.fails(
        "attach", "sched", "--filter", "prevpid == 1", status=2
    )
    assert not bpfpersist.pins()


def test_all_syscalls_share_two_links_and_record_no_buffer(machine, bpfpersist):
    secret = b"correct horse battery staple"
    machine.write("secret", secret)
    bpfpersist.attach("syscalls:*", "--", "dd", "if=secret", "of=copy")
    events = bpfpersist.status()["events"]
    assert len(events) > 550
    assert [event["name"] for event in events if event["path"] != "fast"] == []
    writes = [event["fields"] for event in bpfpersist.show("-e", "syscalls:sys_enter_write")]
    assert (writes[0]["fd"], writes[0]["count"]) == (1, len(secret))
    assert secret[:8] not in machine.read(bpfpersist.drain())


@pytest.mark.guest(memory="1G")
def test_every_tracepoint_attaches_and_decodes(machine, perf):
    bpfpersist = Tracer(machine)  # the guest is thrown away, which is quicker than detaching
    disk = make_disk(machine)
    machine.run(["modprobe", "dm_delay"])
    bpfpersist.attach("*", "--size", "128M", "--when-full", "stop")
    machine.run(["variety", disk.path])
    bpfpersist("stop")
    events = bpfpersist.status()["events"]
    available = machine.read_text(f"{TRACEFS}/available_events").split()
    assert {event["name"] for event in events} == set(available)
    held = {event["name"]: event["held"] for event in events if event["held"]}
    assert len(held) > 200
    assert Counter(s.event for s in perf.script(bpfpersist.drain(), on_host=True)) == held
    assert int(machine.run("bpfpersist show --format json | wc -l").stdout) == sum(held.values())


def test_perf_kwork_reads_the_irq_group(machine, bpfpersist, perf, disk):
    bpfpersist.attach("irq")
    machine.run(["variety", disk.path])
    path = bpfpersist.drain()
    assert re.search(r"\(s\)NET_RX", perf("kwork", "-k", "softirq", "report", "-i", path).stdout)
    assert re.search(r"\(w\)\w+", perf("kwork", "-k", "workqueue", "latency", "-i", path).stdout)


@pytest.mark.x86_only  # perf cannot parse how arm64 prints a page, in its own files either
def test_perf_kmem_reads_the_mm_group(machine, bpfpersist, perf, disk):
    bpfpersist.attach("mm-all", "--", "variety", disk.path)
    path = bpfpersist.drain()
    slab = perf("kmem", "-i", path, "--slab", "--caller", "stat").stdout
    assert int(re.search(r"Total bytes requested: (\d+)", slab)[1]) > 0 and "alloc" in slab
    pages = perf("kmem", "-i", path, "--page", "stat").stdout
    allocations = int(re.search(r"Total allocation requests +: +(\d+)", pages)[1])
    assert allocations == bpfpersist.counts("kmem:mm_page_alloc")["held"] > 0


def test_perf_timechart_reads_the_sched_and_power_groups(machine, bpfpersist, perf):
    bpfpersist.attach("sched", "power")
    machine.run(["hot_loop", "syscall", 100])
    perf("timechart", "-i", bpfpersist.drain(), "-o", "chart.svg")
    assert "hot_loop" in machine.read_text("chart.svg")


@pytest.mark.x86_only
@pytest.mark.guest_only("6.12")
def test_a_corrected_machine_check_comes_out_of_the_ras_group(machine, bpfpersist, perf):
    status, address = 0x9C00000000000090, 0x12345000  # valid, enabled, a memory read; no UC bit
    bpfpersist.attach("ras")
    machine.monitor(f"mce 0 4 {status:#x} 0 {address:#x} 0")
    machine.write("/sys/devices/system/machinecheck/machinecheck0/check_interval", "1")
    wait_until(lambda: bpfpersist.counts("mce:mce_record")["held"], "the kernel's poll")
    (event,) = bpfpersist.show("-e", "mce:mce_record")
    assert event["fields"]["bank"] == 4
    (sample,) = perf.script(bpfpersist.drain())
    assert f"{status:016x}" in sample.text and f"{address:016x}" in sample.text
    machine.kernel_log()
