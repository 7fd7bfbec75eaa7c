"""`checkpoint`, `log`, `diff`, `restore`, `revert` and `apply`."""

import os
import time
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sandkeeper.cli import terminal
from sandkeeper.cli.answer import Answer, timestamp
from sandkeeper.domain.changes import Rewrite
from sandkeeper.domain.checkpoint import Checkpoint, Skipped
from sandkeeper.domain.settings import format_duration
from sandkeeper.keeper import Keeper


def do_checkpoint(keeper: Keeper, args: Namespace) -> Answer:
    checkpoint = keeper.workspace(args.directory).checkpoint(args.label)
    return Answer(_describe(checkpoint), lambda: terminal.line(checkpoint.commit), _warn(checkpoint.skipped))


def do_log(keeper: Keeper, args: Namespace) -> Answer:
    found = keeper.workspace(args.directory).log()
    rows = [(each.commit[:12], format_duration(time.time() - each.created), each.kind, each.label) for each in found]
    data = {"checkpoints": [_describe(each) for each in found]}
    return Answer(data, lambda: terminal.table(("CHECKPOINT", "AGE", "KIND", "LABEL"), rows))


def do_diff(keeper: Keeper, args: Namespace) -> Answer:
    diff = keeper.workspace(args.directory).diff(args.old, args.new, stat=args.stat or args.json)
    data = {"changes": diff.changes, "skipped": diff.skipped}
    return Answer(data, lambda: terminal.patch(diff.patch), _warn(diff.skipped))


def do_restore(keeper: Keeper, args: Namespace) -> Answer:
    workspace = keeper.workspace(args.directory)
    here = os.path.realpath(os.path.expanduser(args.directory))
    paths = [
        path and _from_root(Path(os.path.normpath(os.path.join(here, path))), workspace.path) for path in args.rest
    ]
    return _rewritten(workspace.restore(args.checkpoint, paths or None, dry_run=args.dry_run))


def do_revert(keeper: Keeper, args: Namespace) -> Answer:
    return _rewritten(keeper.workspace(args.directory).revert(args.checkpoint, dry_run=args.dry_run), conflicts=[])


def do_apply(keeper: Keeper, args: Namespace) -> Answer:
    result = keeper.get(args.name, args.directory).apply(dry_run=args.dry_run)
    return _rewritten(
        result, " Only what changed since the sandbox's start, or its last apply, is merged.", conflicts=[]
    )


def _from_root(path: Path, root: Path) -> Path:
    """Links are followed on the way to the root, but not below it, where a link is itself a file to restore."""
    for parent in (*reversed(path.parents), path):
        if Path(os.path.realpath(parent)) == root:
            return path.relative_to(parent)
    return path


def _rewritten(result: Rewrite, why_not: str = "", **more: object) -> Answer:
    def present() -> None:
        for change in result.changes:
            terminal.line(f"{change.status:<9}{change.path}")

    notes = [f"To take this back: sandkeeper restore {result.undo[:12]}"] if result.undo else []
    return Answer({**vars(result), **more}, present, notes if result.changes else [f"Nothing to change.{why_not}"])


def _describe(checkpoint: Checkpoint) -> dict[str, Any]:
    keys = ("commit", "label", "kind", "head", "skipped", "sandbox", "staged", "commits")
    return {**{key: vars(checkpoint)[key] for key in keys}, "created": timestamp(checkpoint.created)}


def _warn(skipped: Iterable[Skipped]) -> list[str]:
    return [f"warning: skipped {each.path}: {each.reason}" for each in skipped]
