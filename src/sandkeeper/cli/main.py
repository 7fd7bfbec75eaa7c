"""From arguments to an exit code."""

import gc
import logging
import os
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from sandkeeper.cli import parser, pasting, terminal
from sandkeeper.cli.answer import Answer, failure
from sandkeeper.cli.grammar import COMMANDS
from sandkeeper.domain.errors import CommandError, InterruptError, SandkeeperError, UnsupportedError
from sandkeeper.domain.interruption import interruptible

_RUN_FAILED = 125
# What these print is only a report of their work. What another command prints is its work.
_REPORTING = ("apply", "init", "land", "purge", "remove", "restore", "revert", "sync", "undo", "warm")


def console() -> int:
    """`main`, for a process that does nothing else. Collecting garbage while importing and on exit is a waste."""
    gc.set_threshold(50_000)
    if hasattr(signal, "SIGCHLD"):
        # If our parent ignored it, so would we, and the system would keep no child's exit status.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        return main()
    finally:
        gc.freeze()


def main(argv: Sequence[str] | None = None, *, settings: Mapping[str, Any] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    ours = words[: words.index("--")] if "--" in words else words
    verb = "".join(ours[parser.command_index(ours) :][:1])
    received: list[int] = []
    # What a hook says is read in the host, and what a purge says may be read in a log.
    pasting.start(None if verb in ("hook", "purge") else ".")
    answer = None
    try:
        try:
            args = parser.parse(words)
            if not COMMANDS[args.command].module:
                return _hand_over(args)
            with _logging(args.verbose), _stopping_on_signals(received):
                answer = _dispatch(args, settings or {})
        except SandkeeperError as error:
            answer = failure(error)
            if verb == "hook":
                # To Gemini CLI every code above 1 means "refuse the prompt", as 2 does to the others.
                answer.code = 1
            elif isinstance(error, InterruptError) and received:
                answer.code = 128 + received[0]
            elif verb in ("run", "exec"):
                answer.code = error.exit_code if isinstance(error, CommandError) else _RUN_FAILED
        answer.show(as_json="--json" in ours)
    except OSError as error:
        # Or Python would complain on its way out, when it flushes again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError) and verb != "hook":
            return 128 + signal.SIGPIPE
        if not answer or verb not in _REPORTING or {"--json", "--dry-run"} & {*ours}:
            terminal.note(f"error: The answer could not be written: {error}")
            return 1
        for note in (f"warning: The command ran, but its report could not be written: {error}", *answer.notes):
            terminal.note(note)
    return answer.code


def _dispatch(args: Namespace, settings: Mapping[str, Any]) -> Answer:
    from sandkeeper.keeper import Keeper

    pasting.concerning(args.directory)
    command = getattr(import_module(f"sandkeeper.cli.{COMMANDS[args.command].module}"), f"do_{args.command}")
    with terminal.progress(
        None if args.command in ("run", "exec", "hook") or args.verbose else f"sandkeeper {args.command}"
    ):
        answer: Answer = command(Keeper(**settings), args)
    return answer


def _hand_over(args: Namespace) -> int:
    if args.command == "help":
        terminal.write(parser.help_on(args.topic).encode())
        return 0
    if args.command == "completion":
        from argcomplete.shell_integration import shellcode

        print(shellcode(["sandkeeper"], shell=args.shell))
        return 0
    try:
        os.chdir(os.path.expanduser(args.directory))
    except OSError as error:
        raise SandkeeperError(f"There is no directory {args.directory!r}.", "Check the path.") from error
    if args.command == "mcp":
        if not find_spec("mcp"):
            raise UnsupportedError("The MCP server needs the `mcp` extra.", "Install it: pip install 'mcp>=2.4,<3'")
        with _logging(args.verbose):
            return int(import_module("sandkeeper.cli.mcp.server").serve())
    module = import_module(f"sandkeeper.{args.command}.command")
    return int(module.main(["--json"] * args.json + args.rest))


@contextmanager
def _stopping_on_signals(received: list[int]) -> Iterator[None]:
    # Not at the top: on Windows, importing an adapter is refused, and `--help` should still work.
    from sandkeeper.adapters.process.signals import STOPPING, handling

    stop = threading.Event()

    def note(number: int, _frame: object) -> None:
        received.append(number)
        stop.set()

    with handling(STOPPING, note), interruptible(stop):
        yield


class _ToTerminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        terminal.note(f"warning: {pasting.pasteable(text)}" if record.levelno >= logging.WARNING else text)


@contextmanager
def _logging(verbose: bool) -> Iterator[None]:
    log, handler = logging.getLogger("sandkeeper"), _ToTerminal()
    log.addHandler(handler)
    log.setLevel(logging.DEBUG if verbose else logging.WARNING)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
