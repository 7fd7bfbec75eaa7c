"""The order in which the domain's services use their ports. The ports are stand-ins that only note the calls."""

from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import pytest

from sandkeeper import Finding, InterruptError, RefusedError, SandkeeperError
from sandkeeper.domain.abandoned import Usage
from sandkeeper.domain.cleanup import CleanupService
from sandkeeper.domain.inspection import Inspection
from sandkeeper.domain.journal import Journal
from sandkeeper.domain.leftovers import Leftover
from sandkeeper.domain.records import OperationRecord, UnreadableRecord
from sandkeeper.domain.rules import IN_USE, DirectoryFacts, ProcessUse, UsageFacts

from samples import KEPT, SOURCE
from tables import cases


@pytest.fixture
def journal():
    return Journal(clock=Mock(), ids=Mock(), leases=Mock(), records=Mock(), clear=Mock())


@pytest.mark.parametrize("fails", [False, True])
def test_clearing_up_is_told_whether_the_operation_ran_to_its_end(journal, fails):
    with suppress(OSError), journal.recorded(SOURCE) as (record, _):
        if fails:
            raise OSError
    journal.clear.assert_called_once_with(record, not fails)
    journal.records.delete.assert_called_once_with(record.id)


def test_an_abandoned_operation_is_cleared_thoroughly_and_an_unreadable_one_not_at_all(journal):
    record = OperationRecord("id", SOURCE, 0)
    journal.records.get.side_effect = [record, UnreadableRecord("id", Path("/x"), "It is empty.")]
    for _ in range(2):
        journal.clear_abandoned("id")
    journal.clear.assert_called_once_with(record, False)


def inspection_of(journal, facts, uses=()):
    return Inspection(
        directories=Mock(examine=lambda *_: facts),
        kinds={"worktree": Mock(examine=lambda _, directory: directory)},
        processes=Mock(of_sandboxes=lambda: uses),
        journal=journal,
    )


def test_a_busy_sandbox_is_refused_for_that_and_not_for_what_discard_would_pass(journal):
    journal.leases.take.return_value = None
    with pytest.raises(RefusedError, match=IN_USE), inspection_of(journal, DirectoryFacts(beside=("x",))).alone(KEPT):
        pass


@cases(
    "path, lease, is_in_it",
    {
        "its files": ("/s/id/box/src", "", True),
        "its claim": ("/s/id", "", True),
        "a claim with a longer name": ("/s/id2", "", False),
        "its lease": ("/elsewhere", "id-users", True),
        "an earlier lease": ("/elsewhere", "a-users", False),
        "a later lease": ("/elsewhere", "z-users", False),
    },
)
def test_whose_visitor_a_process_is(journal, path, lease, is_in_it):
    use = ProcessUse(7, "sh", Path(path), lease=lease)
    assert (inspection_of(journal, DirectoryFacts()).examine(KEPT, [use]).used_by == use) is is_in_it


def usage_at(now, *, changed=0, used=0, in_git=0, held=(), present=True):
    return Usage(
        clock=Mock(now=lambda: now),
        directories=Mock(measure=lambda _: (7, changed)),
        disk=Mock(exists=lambda _: present),
        kinds={"worktree": Mock(last_change=lambda _: in_git)},
        leases=Mock(is_held=held.__contains__),
        records=Mock(get=lambda _: KEPT, last_used=lambda _: used),
    )


@cases(
    "signs, facts",
    {
        "none": ({}, UsageFacts(idle=1000)),
        "a changed file": ({"changed": 950, "used": 10}, UsageFacts(idle=50)),
        "a command": ({"changed": 10, "used": 950}, UsageFacts(idle=50)),
        "git, asked once the time is up": ({"used": 900, "in_git": 990}, UsageFacts(idle=10)),
        "git, long after": ({"used": 10, "in_git": 990}, UsageFacts(idle=10)),
        "git, not asked before": ({"used": 901, "in_git": 990}, UsageFacts(idle=99)),
        "its owner": ({"held": ["id"]}, UsageFacts(owned=True)),
        "a user, once the time is up": ({"held": ["id-users"]}, UsageFacts(in_use=True, idle=1000)),
        "a user, before": ({"held": ["id-users"], "used": 950}, UsageFacts(idle=50)),
    },
)
def test_the_signs_of_use(signs, facts):
    usage = usage_at(1000, **signs)
    finding, changed = usage.measure(KEPT)
    assert (finding.bytes, finding.age) == (7, 1000)
    assert usage.of(KEPT, changed) == facts


def test_a_sandbox_that_was_used_since_it_was_judged_is_no_longer_due():
    with pytest.raises(RefusedError, match="idle for 50s"):
        usage_at(1000, changed=950).check_still_due("id")
    usage_at(1000, changed=950, present=False).check_still_due("id")
    usage_at(1000).check_still_due("id")


FOUND = Finding(Path("/x"), "sandbox", "It is due.")


def purge_of(*leftovers, **options):
    return CleanupService([Mock(find=lambda: iter(leftovers))], list).purge(**options)


@cases(
    "error, where",
    {
        "a refusal": (RefusedError("Why."), "kept"),
        "a fault of ours": (SandkeeperError("Why."), "failed"),
        "one of the disk": (OSError("Why."), "failed"),
    },
)
def test_a_purge_goes_on_past_what_it_cannot_reclaim(error, where):
    purge = purge_of(Leftover(FOUND, Mock(side_effect=error)), Leftover(FOUND, lambda: None))
    assert purge.purged == (FOUND,)
    assert [each.reason for each in getattr(purge, where)] == ["Why."]


def test_an_interruption_ends_a_purge():
    with pytest.raises(InterruptError):
        purge_of(Leftover(FOUND, Mock(side_effect=InterruptError("Interrupted."))))


def test_a_finding_with_nothing_to_measure_has_no_size_and_no_age():
    assert (FOUND.bytes, FOUND.age) == (0, 0)


def test_a_purge_logs_where_the_work_went(caplog):
    saved = Finding(Path("/x"), "sandbox", "", rescue="abc")
    with caplog.at_level("INFO", "sandkeeper"):
        purge_of(Leftover(FOUND, lambda: saved), Leftover(FOUND, lambda: None))
    assert caplog.messages == ["Purged sandbox '/x' (0 B); its work is in abc.", "Purged sandbox '/x' (0 B)."]
