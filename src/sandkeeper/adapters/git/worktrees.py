"""A sandbox's entry under `.git/worktrees/`.

`git worktree add` writes the entry file by file, and a half-written one breaks `git branch` for the whole
repository. We build it aside, already locked against `git worktree prune`, and move it in and out by one rename.
"""

import os
from pathlib import Path

from sandkeeper.adapters.git.branches import Branches
from sandkeeper.adapters.git.layout import git_dir_of, read_pointer, retry_in
from sandkeeper.adapters.git.readers import let_readers_pass
from sandkeeper.domain.ports import Disk, Git
from sandkeeper.domain.sandbox import SandboxRecord
from sandkeeper.domain.workspace import Address, Site


class GitWorktrees:
    def __init__(self, git: Git, disk: Disk) -> None:
        self._git = git
        self._disk = disk
        self._branches = Branches(git, disk)

    def check_branch(self, site: Site, branch: str) -> None:
        self._branches.check(site, branch)

    def register(self, site: Site, record: SandboxRecord) -> None:
        entry, aside = record.address.git_dir, _aside(record)
        self._disk.make_directory(aside, parents=True)
        self._write(aside / "locked", f"sandkeeper's sandbox {record.id}: use `sandkeeper remove`")
        self._write(aside / "commondir", "../..")
        self._write(aside / "gitdir", str(record.path / ".git"))
        self._write_head(site, record, aside)
        self._copy_worktree_settings(site, aside)
        if record.branch and record.base:
            self._branches.make(site, record, aside)
        self._write(record.path / ".git", f"gitdir: {entry}")
        # After a power cut, an entry whose files are empty would be as bad as a half-written one.
        self._disk.flush(aside / "commondir", aside / "HEAD", aside / "gitdir", aside / "locked")
        retry_in(self._disk, entry.parent, lambda: self._disk.rename(aside, entry))
        self._disk.delete_if_empty(aside.parent)

    def check_out(self, site: Site, commit: str) -> None:
        parallel = [] if "checkout.workers" in site.config else ["-c", "checkout.workers=0"]
        self._git.run(site, *parallel, "read-tree", "-u", "--reset", "--no-recurse-submodules", commit)

    def copy_index(self, source: Address, target: Address) -> None:
        for file in (*source.git_dir.glob("sharedindex.*"), *source.git_dir.glob("index")):
            self._disk.write(target.git_dir / "incoming", file.read_bytes())
            # An index that seems older than every file makes git compare contents instead of trusting it.
            os.utime(target.git_dir / "incoming", (1, 1))
            self._disk.rename(target.git_dir / "incoming", target.git_dir / file.name)

    def is_linked(self, address: Address) -> bool:
        return not address.plain and not address.root.is_symlink() and git_dir_of(address.root) == address.git_dir

    def moved_to(self, address: Address) -> Path | None:
        pointer = None if address.plain else read_pointer(address.git_dir / "gitdir")
        return pointer.parent if pointer and pointer.parent != address.root and pointer.exists() else None

    def hide(self, address: Address) -> None:
        # A git that has just listed the entry dies if it then vanishes. Without this file, none lists it.
        self._disk.delete(address.git_dir / "gitdir")

    def unregister(self, site: Site, record: SandboxRecord) -> None:
        entry, aside = record.address.git_dir, _aside(record)
        if entry.exists():
            self._disk.make_directory(aside.parent, parents=True)
            let_readers_pass()
            self._disk.rename(entry, aside)
        if record.branch and record.base and aside.exists():
            self._branches.delete(site, record, aside)
        self._disk.delete(aside.parent)
        self._disk.delete_if_empty(entry.parent)

    def _write(self, file: Path, line: str) -> None:
        self._disk.write(file, os.fsencode(line) + b"\n")

    def _write_head(self, site: Site, record: SandboxRecord, aside: Path) -> None:
        # With no commit there is nothing to detach at, so HEAD names a branch that does not exist yet.
        branch = record.branch or (None if record.base else f"sandkeeper/{record.id}")
        if not site.reftable:
            self._write(aside / "HEAD", f"ref: refs/heads/{branch}" if branch else str(record.base))
            return
        self._disk.make_directory(aside / "reftable")
        self._disk.make_directory(aside / "refs")
        self._write(aside / "refs/heads", "this repository uses the reftable format")
        self._write(aside / "HEAD", "ref: refs/heads/.invalid")
        there = site.at(Address(record.path, aside, site.address.common_dir))
        if branch:
            self._git.run(there, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
        else:
            self._git.run(there, "update-ref", "--no-deref", "HEAD", str(record.base))

    def _copy_worktree_settings(self, site: Site, aside: Path) -> None:
        """A sparse source gives a sparse sandbox."""
        for name in ("info/sparse-checkout", "config.worktree"):
            if (file := site.address.git_dir / name).is_file():
                self._disk.make_directory((aside / name).parent, parents=True)
                self._disk.write(aside / name, file.read_bytes())
        for key in ("core.worktree", "core.bare"):
            if key in site.config and (aside / "config.worktree").exists():
                self._git.run(site, "config", f"--file={aside}/config.worktree", "--unset-all", key, ok=(0, 5))


def _aside(record: SandboxRecord) -> Path:
    # As deep as the real entry, so that its `commondir` is right in both places.
    return record.source.common_dir / f"sandkeeper-{record.id}" / "entry"
