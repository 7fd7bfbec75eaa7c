"""Giving a checkout the submodules that its source has, with no network."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from sandkeeper.adapters.git.layout import common_dir_of, git_dir_of
from sandkeeper.adapters.git.runner import fields
from sandkeeper.domain.interruption import log
from sandkeeper.domain.workspace import OpenWorkspace, WorkspaceLocation
from sandkeeper.ports import Git, Ports
from sandkeeper.work.requests import CreateRequest


def bring_submodules(git: Git, request: CreateRequest, *, linking: bool) -> bool:
    """Each is a clone that keeps its own `.git`, so it goes with the files. `linking` shares objects by hard link."""
    root = request.record.path
    lacking: set[Path] = set()
    brought = [_bring(git, each, root, lacking, linking=linking) for each in (request.source, request.lender) if each]
    for target in sorted(target for target in lacking if not any(target.iterdir())):
        above = next(folder for folder in target.parents if (folder / ".git").exists())
        path = str(target.relative_to(above))
        command = shlex.join(["git", "-C", str(above), "submodule", "update", "--init", "--", path])
        log.warning("The submodule %r is empty: the source lacks its commit. To fetch it: %s", path, command)
    return any(brought)


def _bring(git: Git, source: OpenWorkspace, root: Path, lacking: set[Path], *, linking: bool) -> bool:
    """Add to `lacking` each submodule whose commit `source` does not have."""
    brought = False
    for theirs, target, commit in _submodules(git, source, root):
        if any(target.iterdir()):
            continue
        if not git.run(theirs, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}", ok=(0, 1)):
            lacking.add(target)
            continue
        ours = _clone(git, theirs, target, linking=linking)
        git.run(ours, "checkout", "-q", "--detach", "--no-recurse-submodules", commit)
        _bring(git, theirs, target, lacking, linking=linking)
        brought = True
    return brought


def revive_submodules(ports: Ports, source: OpenWorkspace, root: Path) -> None:
    """Give each submodule whose files were copied a repository, with the HEAD and the index that the source's has."""
    git, disk = ports.git, ports.disk
    for theirs, target, _ in _submodules(git, source, root):
        head = ports.repositories.resolve(theirs, "HEAD")
        if head and not disk.exists(target / ".git"):
            # Git clones only into an empty directory.
            clone = _clone(git, theirs, target / f".sandkeeper-{head}", linking=False)
            git.run(clone, "update-ref", "--no-deref", "HEAD", head)
            ports.worktrees.copy_index(theirs.location, clone.location)
            disk.rename(clone.location.git_dir, target / ".git")
            disk.delete(clone.location.root)
        revive_submodules(ports, theirs, target)


def _submodules(git: Git, source: OpenWorkspace, root: Path) -> Iterator[tuple[OpenWorkspace, Path, str]]:
    """For each one in the index at `root` that the source has: the source's, its directory here, and its commit."""
    if not (root / ".gitmodules").is_file() or not (checkout := _at(source, root)):
        return
    for row in fields(git.run(checkout, "ls-files", "-z", "--stage")):
        if not row.startswith(b"160000"):
            continue
        commit, path = row.split()[1].decode(), os.fsdecode(row.partition(b"\t")[2])
        theirs, target = _at(source, source.location.root / path), root / path
        if theirs and target.resolve() == target and target.is_dir():
            yield theirs, target, commit


def _clone(git: Git, theirs: OpenWorkspace, target: Path, *, linking: bool) -> OpenWorkspace:
    # Not `--local`, with which git fails on another file system, where it would otherwise copy.
    options = ("-q", "--no-checkout", "--origin=origin", "--hardlinks" if linking else "--no-hardlinks")
    git.run(theirs, "clone", *options, "--", str(theirs.location.git_dir), str(target), discover=True)
    ours = theirs.at(WorkspaceLocation(target, target / ".git", target / ".git"))
    # Or a push would go to the source's copy.
    url = os.fsdecode(git.run(theirs, "config", "remote.origin.url", ok=(0, 1))).strip()
    git.run(ours, "config", *(("remote.origin.url", url) if url else ("--unset", "remote.origin.url")))
    return ours


def _at(workspace: OpenWorkspace, root: Path) -> OpenWorkspace | None:
    git_dir = git_dir_of(root)
    return (
        workspace.at(WorkspaceLocation(root, git_dir, common_dir_of(git_dir))) if git_dir and git_dir.is_dir() else None
    )
