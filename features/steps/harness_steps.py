"""A program that holds a `Keeper` of its own."""

import shlex
import sys

from behave import given, when

from sandkeeper import Keeper

from support import impatient
from support.shell import run

_DAEMON = ("env", "--ignore-signal=CHLD")
_LANDING = """
from sandkeeper import Keeper, SandkeeperError

try:
    Keeper().get("box").land(check="false")
except SandkeeperError as error:
    raise SystemExit(f"{error} {error.hint}")
"""


@given("a harness that keeps {count:d} checkpoints")
def keeps_checkpoints(context, count):
    """By a keyword of its `Keeper`."""
    context.harness = Keeper(auto_purge=True, keep_checkpoints=count)


@given("a harness whose adapter lets no checkpoint be deleted")
def guards_checkpoints(context):
    def wrap(port, adapter):
        if port == "history":
            adapter.delete = lambda workspace, refs: None
        return adapter

    context.harness = Keeper(auto_purge=True, wrap=wrap)


@when("the harness starts a purge that is due")
def starts_a_purge(context):
    assert context.harness.purge_if_due(context.story.source), "Expected a purge to start, but none did."


@when("a program that is making a sandbox gets Ctrl-C at the worst instant, and goes on")
def is_interrupted(context):
    context.story.result = run([sys.executable, "-P", impatient.__file__], context.story.source)


@when("a daemon that ignores SIGCHLD runs `{line}`")
def a_daemon_runs(context, line):
    context.story.result = run([*_DAEMON, *shlex.split(line)], context.story.source)


@when("a daemon that ignores SIGCHLD has the library land the sandbox, with a check that fails")
def a_daemon_lands(context):
    context.story.result = run([*_DAEMON, sys.executable, "-c", _LANDING], context.story.source)
