"""A removal's outcome says whether the sandbox went, and whether a fault kept it. So does a dry run's."""

import shutil

import pytest

from tables import cases


def verdict(outcome):
    return outcome.removed, outcome.failed, bool(outcome.reason)


WENT, REFUSED, FAILED = (True, False, False), (False, False, True), (False, True, True)


@pytest.mark.parametrize("discard", [False, True])
@cases("work", {"no work": "true", "work": "touch a", "a deleted directory": None})
def test_a_preview_foretells_a_removal(repo, work, discard):
    box = repo.create()
    if work:
        repo.agent(f"{work}; echo kept > x.log")
    else:
        shutil.rmtree(box.path)
    preview = box.remove(discard=discard, dry_run=True)
    outcome = box.remove(discard=discard)
    assert verdict(preview) == verdict(outcome) == WENT
    assert preview.lost == outcome.lost == (("x.log",) if work and not discard else ())
    assert verdict(box.remove()) == WENT


def test_a_refusal_is_no_fault(repo):
    box = repo.create()
    repo.agent("touch ../beside")
    assert verdict(box.remove(dry_run=True)) == verdict(box.remove()) == REFUSED
    assert verdict(box.remove(discard=True, dry_run=True)) == verdict(box.remove(discard=True)) == WENT


def test_a_fault_keeps_the_sandbox(repo):
    box = repo.create()
    repo.faults.fail("records.put")
    assert verdict(box.remove()) == FAILED
    assert box.path.is_dir()


@pytest.fixture
def merged(repo):
    box = repo.create(branch="work")
    repo.agent("touch a; git add a; git commit -qm a")
    repo.user("git merge -q work")
    return box


def test_a_merged_sandbox_whose_record_cannot_be_written_is_reported(repo, merged):
    def fail_once_it_is_owned(call):
        if call.args[0] == merged._record.id:
            repo.faults.fail("records.put")

    repo.faults.before("leases.take", fail_once_it_is_owned, lasting=True)
    (outcome,) = repo.keeper().remove_merged(repo.source)
    assert verdict(outcome) == FAILED
    assert merged.path.is_dir()


def test_a_merged_sandbox_that_is_refused_keeps_its_branch_at_a_later_removal(repo, merged):
    repo.agent("touch ../beside")
    assert list(map(verdict, repo.keeper().remove_merged(repo.source))) == [REFUSED]
    assert merged.remove(discard=True).branches == ("work",)


def test_a_sandbox_that_cannot_be_read_is_not_called_merged(repo, merged):
    repo.faults.fail("stage.snapshot")
    (status,) = repo.keeper().status(source=repo.source)
    assert status.problem
    assert (status.merged, status.pushed, status.running, status.behind) == (False, False, False, 0)
