"""Proof that a side did the whole job."""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.shell import git, git_paths


class WrongResultError(Exception):
    pass


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise WrongResultError(complaint)


def statuses(root: Path) -> Iterator[tuple[str, os.stat_result]]:
    pending = [""]
    for folder in pending:
        for entry in os.scandir(root / folder):
            if entry.name == ".git":
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append(f"{folder}{entry.name}/")
            else:
                yield folder + entry.name, entry.stat(follow_symlinks=False)


class Files:
    """A repository's files, noted before any side has run. `five` and `other_five` are spread over the tree."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._sizes = {path: status.st_size for path, status in statuses(root)}
        # A tool that starts from an empty index leaves out tracked files that match an ignore rule.
        self._wanted = self._sizes.keys() - git_paths(root, "ls-files", "--cached", "--ignored", "--exclude-standard")
        plain = sorted(path for path in self._wanted if "/." not in f"/{path}" and not os.path.islink(f"{root}/{path}"))
        require(len(plain) >= 10, "the repository has fewer than ten ordinary files")
        ten = plain[:: len(plain) // 10][:10]
        self.five, self.other_five = ten[::2], ten[1::2]

    def check_copy(self, copy: Path, *, thorough: bool) -> None:
        for path in (*self.five, *self.other_five):
            require((copy / path).read_bytes() == (self.root / path).read_bytes(), f"{path} differs in the sandbox")
        if thorough:
            sizes = {path: status.st_size for path, status in statuses(copy)}
            require(sizes == self._sizes, "the sandbox does not have the source's files")

    def check_commit(self, commit: str, mark: str | None, *, thorough: bool) -> None:
        require(git(self.root, "for-each-ref", "--points-at", commit), "no ref holds the checkpoint")
        for path in self.five if mark else ():
            blob = git(self.root, "cat-file", "--filters", f"{commit}:{path}")
            require(blob.rstrip().endswith(str(mark)), f"the checkpoint lacks the edit to {path}")
        missing = self._wanted - git_paths(self.root, "ls-tree", "-r", "--name-only", commit)
        require(not missing, f"the checkpoint lacks {len(missing)} files")
        if thorough:
            # This fails if a tree names an object that was never stored.
            git(self.root, "rev-list", "--objects", "--quiet", f"{commit}^{{tree}}")


def edit(root: Path, paths: Sequence[str]) -> str:
    """Add a line that no object store has seen, and return it."""
    mark = f"# {uuid.uuid4().hex}"
    for path in paths:
        with (root / path).open("a") as stream:
            stream.write(f"{mark}\n")
    return mark


def contents(root: Path, paths: Sequence[str]) -> dict[str, bytes]:
    return {path: (root / path).read_bytes() for path in paths}


@contextmanager
def rewriting_only(root: Path, expected: dict[str, bytes]) -> Iterator[None]:
    """The block must give these files these bytes, and leave every other file's inode and change time alone."""

    def identities() -> set[tuple[str, int, int]]:
        return {(path, status.st_ino, status.st_ctime_ns) for path, status in statuses(root)}

    before = identities()
    yield
    touched = {path for path, _, _ in before ^ identities()}
    require(touched == expected.keys(), f"{len(touched)} files were rewritten, not just the {len(expected)} edited")
    require(contents(root, list(expected)) == expected, "a rewritten file has the wrong bytes")
