"""A scratch sandbox's own repository. It borrows the source's objects and settings, and has a copy of its refs.

So a hook can be on the user's branch, and yet cannot move or lock it.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from sandkeeper.adapters.git.runner import quote
from sandkeeper.adapters.scratch.hooks import SUFFIX
from sandkeeper.domain.workspace import OpenWorkspace, WorkspaceLocation
from sandkeeper.ports import Ports

_REFS = ("refs/heads", "refs/tags", "refs/remotes", "refs/notes", "refs/replace")
# Where filters keep their contents and keys, and hooks their helpers.
_LINKED = ("lfs", "git-crypt", "hooks")
_CONFIG = b"[core]\n\trepositoryFormatVersion = 1\n[extensions]\n\tobjectFormat = %s\n%s"
# Wherever a hook goes, its git works on the scratch.
_WORKTREE = b"[core]\n\tbare = false\n\tworktree = %s\n"


def make_repository(ports: Ports, box: OpenWorkspace, path: Path, ignored: Sequence[str]) -> OpenWorkspace:
    """Make it at `path`, and give `box` as seen through it. No commit's `.gitignore` can expose what is `ignored`."""
    disk = ports.disk
    common_dir = box.location.common_dir
    entry = box.location.git_dir
    for folder in ("objects/info", "refs", "info"):
        disk.make_directory(path / folder, parents=True)
    disk.write(path / "objects/info/alternates", quote(os.fsencode(common_dir / "objects")) + b"\n")
    disk.write(path / "HEAD", f"{box.head}\n".encode())
    disk.write(path / "packed-refs", ports.git.run(box, "for-each-ref", "--format=%(objectname) %(refname)", *_REFS))

    configs = (common_dir / "config", entry / "config.worktree")
    includes = b"".join(b"[include]\n\tpath = %s\n" % quote(os.fsencode(file)) for file in configs)
    worktree = _WORKTREE % quote(os.fsencode(box.location.root))
    disk.write(path / "config", _CONFIG % (box.hash_name.encode(), includes) + worktree)
    for origin, name in ((common_dir, "shallow"), (common_dir, "info/attributes"), (entry, "info/sparse-checkout")):
        if (origin / name).is_file():
            disk.write(path / name, (origin / name).read_bytes())
    for name in _LINKED:
        if (common_dir / name).exists():
            os.symlink(common_dir / name, path / name)

    exclude = common_dir / "info/exclude"
    patterns = [b"/" + re.sub(rb"[\\*?\[ ]", rb"\\\g<0>", os.fsencode(each)).replace(b"\n", b"?") for each in ignored]
    patterns.append(f"*{SUFFIX}".encode())
    disk.write(path / "info/exclude", b"\n".join([exclude.read_bytes() if exclude.is_file() else b"", *patterns, b""]))
    location = WorkspaceLocation(box.location.root, path, path)
    ports.worktrees.copy_index(box.location, location)
    return box.at(location)
