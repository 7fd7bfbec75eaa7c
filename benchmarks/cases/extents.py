"""The space that a copy sandbox takes on a file system that can share extents."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks import baselines
from benchmarks.checks import Files
from benchmarks.rows import Row, megabytes
from benchmarks.scratch import Scratch
from benchmarks.shell import CommandError, git, run
from sandkeeper import Keeper

# An inode is never shared, so files must be well over a block for the sharing to show.
FILE_SIZE = 256 << 10
IMAGE_SIZE = 1 << 30


def shared(scratch: Scratch, count: int, _rounds: int | None) -> Iterator[Row]:
    image, volume = scratch.folder / "xfs.img", scratch.folder / "xfs"
    volume.mkdir()
    image.touch()
    os.truncate(image, IMAGE_SIZE)
    try:
        run("mkfs.xfs", "-q", "-m", "reflink=1", image)
        run("mount", "-o", "loop", image, volume)
    except (CommandError, FileNotFoundError) as error:
        yield Row(f"not run, because XFS cannot be mounted here: {error}")
        return
    try:
        ours, theirs = _growth(volume, count)
    finally:
        run("umount", volume)
    work, against = f"new space on XFS, {count} files", f"unshared copy {megabytes(theirs)}"
    yield Row(work, megabytes(ours), against, f"{ours / theirs:.1%}", "under 5%", ours < theirs * 0.05)


def _growth(volume: Path, count: int) -> tuple[int, int]:
    def used() -> int:
        os.sync()
        return shutil.disk_usage(volume).used

    git(volume, "init", "--quiet", repo := volume / "repo")
    for number in range(count):
        (repo / f"asset{number}.bin").write_bytes(os.urandom(FILE_SIZE))
    git(repo, "add", "-A")
    git(repo, "commit", "--quiet", "-m", "Start")
    files, empty = Files(repo), used()
    # XFS frees space in the background, so nothing is deleted until both are measured.
    with Keeper(home=volume / "state").sandbox(repo, copy=True) as box:
        with_ours = used()
        files.check_copy(box.path, thorough=True)
        with baselines.copy(repo, volume / "copy", "--reflink=never"):
            return with_ours - empty, used() - with_ours
