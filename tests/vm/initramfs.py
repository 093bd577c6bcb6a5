# SPDX-License-Identifier: GPL-2.0
"""A guest's only file system. The host's programs and the build keep their paths in it."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import IO, Iterable

from harness import BUILD, ROOT
from harness.machine import PATH

from .kernels import Kernel

HERE = Path(__file__).parent
# perf prints some events through libtraceevent's plugins, and pthread_exit() loads libgcc.
UNLINKED_LIBRARIES = ["*/traceevent/plugins/*.so", "*-linux-gnu/libgcc_s.so.1"]


def listed(name: str) -> list[str]:
    return re.sub("#.*", "", (HERE / name).read_text()).split()


def host_files() -> list[Path]:
    programs = [BUILD / "bpfpersist", BUILD / "agent", *BUILD.glob("workloads/*")]
    for name in listed("programs"):
        path = shutil.which(name, path=PATH)
        assert path, f"{name} is not installed"
        programs.append(Path(path))
    programs += [path for glob in UNLINKED_LIBRARIES for path in Path("/usr/lib").glob(glob)]
    linked = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    libraries = [Path(path) for path in re.findall(r"(/\S+) \(0x", linked)]
    others = [ROOT / "tests/harness/enter", Path("/etc/mke2fs.conf"), Path("/etc/ld.so.cache")]
    others += Path("/usr/lib/locale/C.utf8").rglob("*")
    # /bin and /lib are links here and in the guest.
    return [path.parent.resolve() / path.name for path in programs + libraries + others]


def module_files(kernel: Kernel) -> list[Path]:
    modprobe = ["/sbin/modprobe", "-d", str(kernel.root), "-S", kernel.release, "--show-depends"]
    steps = subprocess.check_output([*modprobe, "-a", *listed("modules")], text=True)
    modules = [Path(path) for path in re.findall(r"^insmod (\S+)", steps, re.MULTILINE)]
    return modules + list(kernel.root.glob("lib/modules/*/modules.*.bin"))


def lay_out(root: Path) -> None:
    for name in "dev etc proc root run scratch sys tmp var/tmp".split():
        (root / name).mkdir(parents=True)
    for name in "bin sbin lib lib64".split():
        (root / "usr" / name).mkdir(parents=True)
        (root / name).symlink_to(f"usr/{name}")
    (root / "usr/lib/modules").symlink_to("/kernel/lib/modules")
    (root / "etc/passwd").write_text("root:x:0:0::/root:\nnobody:x:65534:65534::/:\n")
    (root / "etc/group").write_text("root:x:0:\nnogroup:x:65534:\n")
    shutil.copy(HERE / "init", root)


def append(archive: IO[bytes], root: Path, paths: Iterable[Path], *options: str) -> None:
    relative = [path.relative_to(root) for path in paths]
    with_parents = {parent for path in relative for parent in (path, *path.parents[:-1])}
    names = b"\0".join(os.fsencode(path) for path in sorted(with_parents))
    command = ["cpio", "--quiet", "-o", "-0", "-H", "newc", "-R", "0:0", *options]
    subprocess.run(command, cwd=root, input=names, stdout=archive, check=True)


def write(archive: IO[bytes], kernel: Kernel) -> None:
    """Uncompressed: an emulated CPU copies far faster than it inflates."""
    with tempfile.TemporaryDirectory() as work:
        root = Path(work)
        lay_out(root)
        append(archive, root, root.rglob("*"))
        (root / "kernel").symlink_to(kernel.root)
        modules = [root / "kernel" / path.relative_to(kernel.root) for path in module_files(kernel)]
        append(archive, root, modules, "--dereference")
    append(archive, Path("/"), host_files(), "--dereference")
