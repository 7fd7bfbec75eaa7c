"""A checkout's files as its own `git add -A` would see them, where that differs from what is on the disk."""

import os

from sandkeeper.adapters.capture.objects import PrivateObjects
from sandkeeper.adapters.capture.plumbing import Plumbing, parse_edit
from sandkeeper.adapters.git.inspector import in_git_dir
from sandkeeper.adapters.git.layout import common_dir_of, git_dir_of, is_git_dir
from sandkeeper.adapters.git.runner import fields
from sandkeeper.adapters.merging.respelling import IndexSpelling, renamed
from sandkeeper.adapters.spelling import ignores_case
from sandkeeper.checkpoints.changes import GITLINK, Edit, Entry
from sandkeeper.checkpoints.checkpoint import SkipReason, Snapshot
from sandkeeper.checkpoints.merging import Seen, trusts_modes
from sandkeeper.domain.workspace import OpenWorkspace, WorkspaceLocation, to_bytes, to_text
from sandkeeper.ports import Git

_MOST_PATHSPECS = 100


class GitsView:
    def __init__(self, git: Git, objects: PrivateObjects, plumbing: Plumbing) -> None:
        self._git = git
        self._objects = objects
        self._plumbing = plumbing

    def of(self, checkout: OpenWorkspace, snapshot: Snapshot, tree: str) -> Seen:
        """`tree` is the snapshot, cleaned."""
        head = checkout.head or self._plumbing.empty
        staged = self._staged(checkout, head)
        seen = self._spelled(checkout, head, tree, staged) if ignores_case(checkout.location.root) else Seen(tree)
        tree = seen.tree
        changed = {edit.path: edit for edit in self._plumbing.edits(head, tree)}
        entries: dict[str, Entry | None] = {}
        untracked = []
        for path, edit in staged.items():
            entry = changed[path].new if path in changed else edit.old
            if entry and not edit.new:
                untracked.append(path)
            elif entry and edit.new and entry.is_regular and edit.new.is_regular and not trusts_modes(checkout):
                entries[path] = entry._replace(mode=edit.new.mode)

        unstaged = {path for path, edit in changed.items() if edit.old and path not in staged} - {*seen.shadowed}
        # Git would wait for ever on a FIFO that has the name of its rules.
        can_ask = not any(each.path.endswith(".gitattributes") for each in snapshot.skipped)
        # With this setting git marks every file as unchanged, so a mark says nothing of what anybody meant.
        can_ask = can_ask and not checkout.enabled("core.ignorestat")
        hidden = unstaged - self._modified(checkout, unstaged) if unstaged and can_ask else set()

        behind = []
        submodules = (each.path for each in snapshot.skipped if each.reason == SkipReason.SUBMODULE)
        for path in (seen.respelled.get(path, path) for path in submodules):
            pinned, checked_out, is_newer = self._submodule(checkout, tree, path)
            if is_newer:
                entries[path] = Entry(GITLINK, checked_out)
            elif checked_out != pinned:
                behind.append(path)
        tree = self._plumbing.change(tree, entries)
        return seen._replace(
            tree=tree,
            hidden=tuple(sorted(hidden)),
            untracked=tuple(untracked),
            behind=tuple(behind),
            added=tuple(path for path, edit in staged.items() if not edit.old),
        )

    def _spelled(self, checkout: OpenWorkspace, head: str, tree: str, staged: dict[str, Edit]) -> Seen:
        """Give the files the names that the index has for them."""
        edits = self._plumbing.edits(head, tree)
        gone = {edit.path for edit in edits if not edit.new}
        strangers = [edit.path for edit in edits if not edit.old]
        strangers += [path for path, edit in staged.items() if not edit.new and path not in gone]
        if not (gone or strangers):
            return Seen(tree)
        tracked = list(map(to_text, fields(self._git.run(in_git_dir(checkout), "ls-files", "-z"))))
        index = IndexSpelling(tracked, compose=checkout.enabled("core.precomposeunicode"))
        names = index.changes(strangers)
        twins = filter(index.has_twin, gone.intersection(tracked).difference(names.values()))
        return Seen(
            renamed(self._plumbing, tree, names),
            respelled=names,
            recased=tuple(sorted(filter(None, set(map(index.unseen_rename, names))))),
            shadowed=tuple(path for path in twins if os.path.lexists(checkout.location.root / path)),
        )

    def _staged(self, checkout: OpenWorkspace, head: str) -> dict[str, Edit]:
        args = ("diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index", "--diff-filter=ADMT")
        rows = fields(self._git.run(in_git_dir(checkout), *args, "--ignore-submodules=none", head, "--"))
        return {edit.path: edit for edit in map(parse_edit, rows[::2], rows[1::2])}

    def _modified(self, checkout: OpenWorkspace, paths: set[str]) -> set[str]:
        only = [f":(literal){os.fsdecode(to_bytes(path))}" for path in paths] if len(paths) <= _MOST_PATHSPECS else []
        args = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
        return {to_text(row[3:]) for row in fields(self._git.run(checkout, *args, "--", *only))}

    def _submodule(self, checkout: OpenWorkspace, tree: str, path: str) -> tuple[str, str, bool]:
        """Give the commit that the index has, the one that is checked out, and whether that one builds on the other."""
        name = os.fsdecode(to_bytes(path))
        root = checkout.location.root / name
        git_dir = git_dir_of(root)
        if not git_dir or not is_git_dir(common_dir_of(git_dir)):
            return "", "", False
        inside = checkout.at(WorkspaceLocation(root, git_dir, common_dir_of(git_dir)))
        pinned = self._objects.run("rev-parse", f"{tree}:{name}").decode().strip()
        head = self._git.run(inside, "rev-parse", "--verify", "-q", "HEAD", ok=(0, 1)).decode().strip() or pinned
        fork = self._git.run(inside, "merge-base", pinned, head, ok=(0, 1, 128)) if head != pinned else b""
        return pinned, head, fork.decode().strip() == pinned
