# SPDX-License-Identifier: GPL-2.0
"""Fixtures and markers of the system tests. See docs/testing.md."""

from pathlib import Path

import pytest

from harness import journal
from harness.disk import make_disk
from harness.host import host
from harness.numbered import Numbered
from harness.perf import Perf
from harness.tracer import tracer
from vm.architecture import TARGET
from vm.guest import guest
from vm.kernels import SERIES


def pytest_addoption(parser):
    machines = ["host", *SERIES, "none"]
    parser.addoption("--machine", choices=machines, default="host", help="where to run commands")
    parser.addoption("--every-step", action="store_true", help="in the slow tests of faults too")
    parser.addoption("--journal", type=Path, help="log verdicts here, and leave out tests it has")


def runs_on(item, name):
    if TARGET.is_foreign and item.get_closest_marker("native_only"):
        return False
    if not TARGET.is_x86 and item.get_closest_marker("x86_only"):
        return False
    if limit := item.get_closest_marker("guest_only") or item.get_closest_marker("guest"):
        return name in (limit.args or SERIES)
    if not {"machine", "shared_machine"} & set(item.fixturenames):
        return name not in SERIES
    return name == "host" or (name in SERIES and not item.get_closest_marker("host_only"))


def pytest_collection_modifyitems(config, items):
    name = config.getoption("machine")
    done = journal.read(config.getoption("journal")) if config.getoption("journal") else {}
    wanted = {item for item in items if runs_on(item, name) and item.nodeid not in done}
    config.hook.pytest_deselected(items=[item for item in items if item not in wanted])
    items[:] = [item for item in items if item in wanted]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """A test that cannot run fails; markers say where it is meant to."""
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
    if not (path := item.config.getoption("journal")):
        return
    if report.failed and journal.EMULATOR_FAULT in report.longreprtext:
        journal.write(path, item.nodeid, journal.UNJUDGED)
        oops = report.longreprtext.partition(journal.EMULATOR_FAULT)[2].splitlines()[:5]
        pytest.exit("\n".join([f"QEMU has crashed its guest in {item.nodeid}", *oops]))
    if report.failed or report.when == "teardown":
        journal.write(path, item.nodeid, report.outcome)


@pytest.fixture(scope="session")
def shared_machine(request):
    name = request.config.getoption("machine")
    with host() if name == "host" else guest(name) as machine:
        yield machine


@pytest.fixture
def own_guest(request):
    options = request.node.get_closest_marker("guest").kwargs
    with guest(request.config.getoption("machine"), **options) as machine:
        yield machine


@pytest.fixture
def machine(request):
    own = request.node.get_closest_marker("guest")
    machine = request.getfixturevalue("own_guest" if own else "shared_machine")
    with machine.workspace():
        yield machine
    if machine.is_guest:
        machine.assert_no_kernel_warning()


@pytest.fixture
def bpfpersist(machine):
    with tracer(machine) as runner:
        yield runner


@pytest.fixture
def perf(machine):
    return Perf(machine)


@pytest.fixture
def disk(machine):
    return make_disk(machine)


@pytest.fixture
def numbered(bpfpersist):
    return Numbered(bpfpersist)


@pytest.fixture
def tight_cgroup(machine):
    machine.write("/sys/fs/cgroup/cgroup.subtree_control", "+memory")
    cgroup = machine.mkdir("/sys/fs/cgroup/tight")
    machine.defer(["rmdir", cgroup])
    machine.write(f"{cgroup}/memory.max", "128M")
    return cgroup
