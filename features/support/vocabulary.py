"""The typed parameters of steps."""

import re

from behave import register_type
from parse import with_pattern
from parse_type import TypeBuilder

from sandkeeper.domain.settings import parse_duration

from support import scenes, sweeps
from support.catalogues import (
    bystanders,
    commit_hooks,
    defects,
    events,
    habits,
    hosts,
    mishaps,
    programs,
    repositories,
    work,
)


def _typed(pattern, convert=str):
    return with_pattern(pattern, regex_group_count=re.compile(pattern).groups)(lambda text: convert(text))


def _entry_of(catalogue):
    entry = TypeBuilder.make_enum(catalogue)
    # parse-type would read each phrase as a regular expression.
    entry.pattern = "|".join(map(re.escape, sorted(catalogue, key=len, reverse=True)))
    return entry


def _one_of(phrases):
    return _entry_of({phrase: phrase for phrase in phrases})


_ENDINGS = {"succeeds": 0, "fails": 1, "is a usage error": 2, "is refused": 3}
_EXIT_CODE = _typed(r"exits with \d+", lambda text: int(text.split()[-1]))

register_type(
    Text=_typed(r'"[^"]*"', lambda quoted: quoted[1:-1]),
    Texts=_typed(r'"[^"]*"(?:(?:, | and | or )"[^"]*")*', lambda listed: re.findall(r'"([^"]*)"', listed)),
    Command=_typed(r"`sandkeeper [^`]*`", lambda quoted: quoted[1:-1]),
    Count=TypeBuilder.make_variant([_typed(r"\d+", int), _entry_of({"no": 0})]),
    Duration=_typed(r"\d+ [a-z]+", lambda text: parse_duration(text, "The step's duration")),
    Who=_entry_of({"the user": "user", "the agent": "agent"}),
    Where=_entry_of({"the source": "user", "the sandbox": "agent"}),
    Kind=_entry_of({"worktree": "", "copy": "--copy", "isolated": "--isolate"}),
    Ending=TypeBuilder.make_variant([_entry_of(_ENDINGS), _EXIT_CODE]),
    Variety=_entry_of(repositories.REPOSITORIES),
    Work=_one_of(work.WORK),
    Behaviour=_typed("|".join(programs.BEHAVIOURS)),
    Deed=_entry_of(events.DEEDS),
    Habit=_entry_of(habits.HABITS),
    Errand=_entry_of(habits.ERRANDS),
    Event=_entry_of(events.EVENTS),
    Mishap=_entry_of(mishaps.MISHAPS),
    Bystander=_entry_of(bystanders.BYSTANDERS),
    Tool=_entry_of(defects.TOOLS),
    Hook=_entry_of(commit_hooks.HOOKS),
    Host=_one_of(hosts.HOSTS),
    Act=_entry_of(scenes.ACTS),
    Fault=_one_of(sweeps.FAULTS),
    Blow=_one_of(sweeps.BLOWS),
)
