# SPDX-License-Identifier: GPL-2.0
"""A guest's only file system. Debian's programs and the build keep their paths in it."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import IO, Iterable

from harness import BUILD, ROOT

from .apt import merge_usr
from .architecture import TARGET
from .kernels import Kernel
from .sysroot import sysroot

HERE = Path(__file__).parent
# perf prints some events through libtraceevent's plugins, and pthread_exit() loads libgcc.
UNLINKED_LIBRARIES = ["traceevent/plugins/*.so", "libgcc_s.so.1"]


def listed(name: str) -> list[str]:
    return re.sub("#.*", "", (HERE / name).read_text()).split()


def libraries_of(programs: list[Path]) -> set[Path]:
    """ldd would have to run them."""
    folder, found = sysroot() / f"usr/lib/{TARGET.name}-linux-gnu", set[Path]()
    while programs:
        headers = subprocess.run(["readelf", "-dlW", *programs], capture_output=True, text=True)
        needed = {folder / name for name in re.findall(r"library: \[(.*)\]", headers.stdout)}
        needed |= {sysroot() / path for path in re.findall(r"preter: /(.*)\]", headers.stdout)}
        programs = [path for path in needed - found if path.exists()]
        found.update(programs)
    return found


def system_files(built: list[Path]) -> list[Path]:
    root, programs = sysroot(), []
    for name in listed("programs"):
        path = shutil.which(name, path=f"{root}/usr/sbin:{root}/usr/bin")
        assert path, f"{name} is not in {root}; add its package to mk/packages"
        programs.append(Path(path))
    for glob in UNLINKED_LIBRARIES:
        programs += root.glob(f"usr/lib/{TARGET.name}-linux-gnu/{glob}")
    others = [root / "etc/mke2fs.conf", *root.glob("usr/lib/locale/C.utf8/**/*")]
    files = [*programs, *libraries_of(programs + built), *others]
    # /bin and /lib are links here and in the guest.
    return [path.parent.resolve() / path.name for path in files]


def module_files(kernel: Kernel) -> list[Path]:
    modprobe = ["/sbin/modprobe", "-d", str(kernel.root), "-S", kernel.release, "--show-depends"]
    steps = subprocess.check_output([*modprobe, "-a", *listed("modules")], text=True)
    modules = [Path(path) for path in re.findall(r"^insmod (\S+)", steps, re.MULTILINE)]
    return modules + list(kernel.root.glob("lib/modules/*/modules.*.bin"))


def lay_out(root: Path) -> None:
    for name in "dev etc proc root run scratch sys tmp var/tmp".split():
        (root / name).mkdir(parents=True)
    merge_usr(root)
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
    built = [BUILD / "bpfpersist", BUILD / "agent", *BUILD.glob("workloads/*")]
    append(archive, sysroot(), system_files(built), "--dereference")
    append(archive, Path("/"), [*built, ROOT / "tests/harness/enter"], "--dereference")
