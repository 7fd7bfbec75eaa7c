"""`run`: a command's whole life in a held sandbox."""

import os
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from sandkeeper.cli import terminal
from sandkeeper.cli.answer import Answer
from sandkeeper.cli.sandboxes import options_of, tell
from sandkeeper.domain.errors import InterruptError, SandkeeperError, UsageError
from sandkeeper.handles import Sandbox
from sandkeeper.keeper import Keeper


def do_run(keeper: Keeper, args: Namespace) -> Answer:
    if not args.rest:
        raise UsageError("No command was given to run.", "Put it after `--`: sandkeeper run -- make test")
    box = keeper.sandbox(args.directory, **options_of(args))
    try:
        with ExitStack() as stack:
            with terminal.progress("Making the sandbox"):
                stack.enter_context(box)
            code = box.run(args.rest, cwd=_matching_directory(box, args.directory), foreground=True).returncode
            with terminal.progress("Saving the work"):
                if args.keep:
                    box.keep()
                if args.apply and code == 0:
                    _apply(box)
                stack.close()
    finally:
        for text in tell(box.outcome) if box.outcome else ():
            terminal.note(text)
    if box.outcome and box.outcome.failed and code == 0:
        raise SandkeeperError("The command succeeded, but its sandbox could not be removed.")
    return Answer(code=128 - code if code < 0 else code)


def _matching_directory(box: Sandbox, directory: str) -> Path:
    """The sandbox's twin of `directory`. One that holds no tracked file has to be made."""
    relative = Path(os.path.realpath(os.path.expanduser(directory))).relative_to(box.source)
    if (box.path / relative).resolve() != box.path / relative:
        raise SandkeeperError(f"In the sandbox, {str(relative)!r} is a link.", "Run from the workspace's root.")
    try:
        (box.path / relative).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SandkeeperError(f"The sandbox has no directory {str(relative)!r}.", "Run from the root.") from error
    return relative


def _apply(box: Sandbox) -> None:
    try:
        result = box.apply()
    except SandkeeperError as error:
        if not isinstance(error, InterruptError):
            box.keep("Its work was not applied.")
        raise
    undo = f" To take that back: sandkeeper restore {str(result.undo)[:12]}" if result.changes else ""
    terminal.note(f"Applied {len(result.changes)} change{'s' * (len(result.changes) != 1)}.{undo}")
