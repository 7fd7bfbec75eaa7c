"""Times, sizes, names and labels at their limits, and the values that the domain hands out."""

import pkgutil
import re
from dataclasses import FrozenInstanceError, fields, is_dataclass
from datetime import timedelta
from importlib import import_module
from pathlib import Path

import pytest

from sandkeeper import NotFoundError, UsageError
from sandkeeper.adapters.git.settings import parse_size
from sandkeeper.adapters.hosts.known import HOSTS
from sandkeeper.checkpoints import steps, turns
from sandkeeper.checkpoints.changes import Entry
from sandkeeper.checkpoints.checkpoint import Checkpoint, CheckpointKind, Skipped, check_label, choose
from sandkeeper.checkpoints.permissions import mask_at
from sandkeeper.domain.errors import some
from sandkeeper.domain.rules import ProcessUse
from sandkeeper.domain.sandbox import RunOptions, SandboxOptions
from sandkeeper.domain.settings import Settings, format_duration, format_size, parse_duration
from sandkeeper.domain.workspace import OpenWorkspace, WorkspaceLocation
from sandkeeper.work.dropped import by_value
from sandkeeper.work.requests import LandRequest, check_options
from sandkeeper.work.results import SourceChange

from tables import cases

PARTS = [import_module(f"sandkeeper.{name}") for name in ("domain", "checkpoints", "work")]
NAMES = [f"{part.__name__}.{each.name}" for part in PARTS for each in pkgutil.iter_modules(part.__path__)]
MODULES = [import_module(name) for name in NAMES if name != "sandkeeper.domain.ports"]


def test_no_value_of_the_domain_can_be_changed_under_another_thread():
    classes = {each for module in MODULES for each in vars(module).values() if is_dataclass(each)}
    # A value is compared by its fields. A use case is not.
    kinds = {each for each in classes if each.__dataclass_params__.eq and not each.__name__.startswith("_")}
    assert Checkpoint in kinds
    # This one is handed out empty, and filled in when the watch ends.
    for kind in kinds - {SourceChange}:
        with pytest.raises(FrozenInstanceError):
            setattr(object.__new__(kind), fields(kind)[0].name, None)


def test_every_class_that_declares_fields_can_be_given_them():
    classes = {each for module in MODULES for each in vars(module).values() if isinstance(each, type)}
    ours = {each for each in classes if each.__module__ in NAMES and vars(each).get("__annotations__")}
    assert Checkpoint in ours
    assert not {each for each in ours if each.__bases__ == (object,) and not is_dataclass(each)}


def test_a_type_checker_lets_a_caller_leave_out_any_option():
    assert SandboxOptions.__required_keys__ == RunOptions.__required_keys__ == set()


def test_a_workspace_that_is_logged_does_not_show_the_users_config():
    location = WorkspaceLocation(Path("/r"), Path("/r/.git"), Path("/r/.git"))
    assert "secret" not in repr(OpenWorkspace(location, Settings(), {"http.extraheader": "secret"}))


def test_the_defaults_are_those_of_the_manual():
    page = (Path(__file__).parents[1] / "docs/reference.md").read_text()
    said = dict(re.findall(r"^\| `(\w+)` \| ([^|]+) \|", page, re.MULTILINE))
    assert Settings() == Settings(
        timeout=parse_duration(said["timeout"], ""),
        ttl=parse_duration(said["ttl"], ""),
        max_file_size=parse_size(said["maxFileSize"], ""),
        max_capture_size=parse_size(said["maxCaptureSize"], ""),
        keep_checkpoints=int(said["keepCheckpoints"]),
        keep_rescues=parse_duration(said["keepRescues"], ""),
        stored_filters=tuple(said["storedFilters"].split(", ")),
        spares=int(said["spares"]),
    )


@cases(
    "typed, meant",
    {
        "milliseconds": ("250ms", timedelta(milliseconds=250)),
        "seconds": ("3 secs", timedelta(seconds=3)),
        "a bare number": ("1.5", timedelta(seconds=1.5)),
        "a number": (2, timedelta(seconds=2)),
        "hours and minutes": ("1h30m", timedelta(hours=1, minutes=30)),
        "days": ("2 Days", timedelta(days=2)),
        "weeks": ("2w", timedelta(weeks=2)),
        "a timedelta": (timedelta(hours=5), timedelta(hours=5)),
    },
)
def test_a_time_means_what_it_says(typed, meant):
    assert parse_duration(typed, "--ttl") == meant.total_seconds()


@pytest.mark.parametrize("typed", [0, -1, "0s", "", "soon", "3 fortnights", float("inf"), float("nan")])
def test_what_is_not_a_time_above_zero_is_refused(typed):
    with pytest.raises(UsageError, match="--ttl cannot be"):
        parse_duration(typed, "--ttl")


def test_a_time_is_shown_in_its_largest_whole_unit():
    shown = {-5: "0s", 0: "0s", 59: "59s", 60: "1m", 3599: "59m", 3600: "1h", 86399: "23h", 86400: "1d", 900000: "10d"}
    assert {seconds: format_duration(seconds) for seconds in shown} == shown


def test_a_size_is_shown_in_its_largest_unit():
    shown = {0: "0 B", 1023: "1023 B", 1024: "1.0 KiB", 1536: "1.5 KiB", 1000 << 20: "1000.0 MiB", 3 << 40: "3.0 TiB"}
    assert {size: format_size(size) for size in shown} == shown


def test_a_message_names_five_paths_and_counts_the_rest():
    assert some("ab") == "'a', 'b'"
    assert some("abcde") == "'a', 'b', 'c', 'd', 'e'"
    assert some("abcdef") == "'a', 'b', 'c', 'd', 'e' and 1 more"
    assert some("abcdefghijkl").endswith("'e' and 7 more")


@cases(
    "check, longest, too_long",
    {
        "a label": (check_label, "x" * 1000, "x" * 1001),
        "a name": (lambda name: check_options({"name": name}), "x" * 64, "x" * 65),
        "a name in bytes": (lambda name: check_options({"name": name}), "𠀀" * 49 + "xxx", "𠀀" * 50),
    },
)
def test_the_longest_is_taken_and_one_more_is_not(check, longest, too_long):
    check(longest)
    for text in (too_long, too_long + "x"):
        with pytest.raises(UsageError):
            check(text)


@cases(
    "refuse, shown",
    {
        "a name": (lambda text: check_options({"name": text}), 65),
        "a branch": (lambda text: check_options({"branch": text}), 80),
        "a time": (lambda text: parse_duration(text, "--ttl"), 80),
    },
)
def test_a_refusal_quotes_only_the_start_of_a_long_value(refuse, shown):
    with pytest.raises(UsageError, match=f"'z{{{shown}}}'"):
        refuse("z" * 5000)


@pytest.mark.parametrize("options", [{"message": " \n"}, {"message": "a\0b"}, {"check": " "}, {"check": []}])
def test_a_land_needs_text_in_its_message_and_its_check(options):
    with pytest.raises(UsageError):
        LandRequest(**options)


def test_what_is_dropped_is_named_data_first_and_build_output_last():
    ranked = ("z.db", "z/.env", "notes", "y", "b.log", "tmp", "a.pyc", "build")
    assert by_value(sorted(ranked)) == by_value(reversed(ranked)) == ranked


def test_skipped_paths_sort_by_path():
    assert sorted([Skipped("b", "x"), Skipped("a", "y")]) == [Skipped("a", "y"), Skipped("b", "x")]


@cases(
    "visitor, said",
    {
        "in a directory": (ProcessUse(7, "sh", Path("/r/src")), "working in it"),
        "with a lease": (ProcessUse(7, "sh", Path("/r"), lease="id-users"), "running in it"),
        "with a file open": (ProcessUse(7, "sh", Path("/r/src/a"), writing=True), "writing to 'src/a'"),
        "with one open beside it": (ProcessUse(7, "sh", Path("/a"), writing=True), "writing to '/a'"),
    },
)
def test_a_visitor_is_described_by_what_it_does(visitor, said):
    assert visitor.describe(Path("/r")) == f"Process 7 (sh) is {said}."


def test_where_turns_are_numbered_a_short_number_is_never_the_start_of_a_hash():
    turn = Checkpoint("123456789a", "1")
    assert [choose(turn.commit[:size], [turn], lambda: [turn]) for size in (2, 7, 8, 9)] == [None, None, turn, turn]


def test_a_rescues_label_finds_the_newest_rescue_and_nobody_elses_checkpoint():
    old, new = (Checkpoint(f"c{at}", "rescue of box", CheckpointKind.RESCUE, at) for at in (1, 2))
    others = [Checkpoint("c3", "rescue of box", kind, 3) for kind in CheckpointKind if kind != "rescue"]
    others += [Checkpoint("c4", f"rescue of {name}", CheckpointKind.RESCUE, 4) for name in ("a", "z")]
    assert choose("rescue of box", [], lambda: [old, new, *others]) is new
    assert choose("", [Checkpoint("c5")], list) is None
    with pytest.raises(NotFoundError, match="of 3 checkpoints"):
        choose("C", [old, new, others[0]], list)


def test_a_path_with_no_mask_above_it_lacks_no_permission():
    assert [mask_at({"a": 0o077}, path) for path in ("a/b", "b", "")] == [0o077, 0, 0]


def test_only_a_file_with_contents_of_its_own_is_regular():
    modes = ("100644", "100755", "120000", "160000")
    assert [Entry(mode, "blob").is_regular for mode in modes] == [True, True, False, False]


def test_each_host_waits_as_long_as_the_manual_says():
    """Gemini CLI counts in milliseconds."""
    for name, host in HOSTS.items():
        for event, (moment, timeout) in host.events.items():
            checkpoints = dict.fromkeys(("BEGIN", "END", "SUBAGENT_END", "MOVE"), 120)
            seconds = {**checkpoints, "CREATE": 600, "REMOVE": 600}.get(moment.name)
            seconds = seconds or (3 if name == "codex" else 120 if event == "StopFailure" else 30)
            assert timeout == seconds * (1000 if name == "gemini" else 1), (name, event)


def test_the_first_turn_to_lack_its_start_covers_all_that_came_before():
    entries = [Checkpoint(f"c{at}", label, previous=f"c{at - 1}") for at, label in enumerate(("", turns.AFTER_TURN))]
    (turn,) = (step for step in steps.read_steps(entries[::-1]) if step.kind == "turn")
    assert [span.new for span in turn.spans] == ["c0", "c1"]
