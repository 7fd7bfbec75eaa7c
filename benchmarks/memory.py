"""Peak memory of a fresh process and its children.

On Linux the whole tree is sampled, and a page that several processes share counts once. The kernel's high-water mark
for the largest single process is a floor, since sampling can miss a spike. Other systems give only that floor.
"""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from benchmarks.shell import CommandError

_PROGRAM = """\
import pathlib, resource, sys
from sandkeeper import Keeper
path = pathlib.Path(sys.argv[1])
{code}
own, children = (resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
if sys.platform == "linux":
    # There, ru_maxrss survives exec, so it would be the benchmark's own.
    own = int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
print(max(own, children) * (1 if sys.platform == "darwin" else 1024))
"""


def peak(code: str, path: Path) -> int:
    """The most bytes in use while `code` runs. It can use the names `Keeper` and `path`."""
    command = [sys.executable, "-c", _PROGRAM.format(code=code), str(path)]
    highest = last = 0
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen(command, stdout=output, stderr=output) as child:
            while child.poll() is None:
                now = sum(map(_share, _family(child.pid)))
                # Between vfork and exec a child shows its parent's memory, so a level must be seen twice.
                highest, last = max(highest, min(last, now)), now
                time.sleep(0.005)
        output.seek(0)
        answer = output.read().strip().rpartition("\n")[2]
    if child.returncode:
        raise CommandError(f"The process measured for memory failed: {answer}")
    return max(highest, int(answer))


def _family(pid: int) -> list[int]:
    children = defaultdict(list)
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            children[int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1])].append(int(folder.name))
    family = [pid]
    for member in family:
        family += children[member]
    return family


def _share(pid: int) -> int:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[0]) * 1024
    return 0
