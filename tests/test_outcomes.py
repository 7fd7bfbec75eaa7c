"""What is said of a sandbox: its status, and the outcome of its removal or of a dry run."""

import shutil

import pytest

from sandkeeper import SandkeeperError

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


def test_a_fault_while_looking_is_not_taken_for_nothing_merged(repo, merged):
    repo.faults.fail("stage.snapshot")
    with pytest.raises(SandkeeperError, match="Could not remove"):
        repo.keeper().remove_merged(repo.source)


@cases(
    "story",
    {
        "a checkpoint after an apply": ["apply", "checkpoint"],
        "an apply after a checkpoint": ["checkpoint", "apply"],
        "a land after a checkpoint": ["checkpoint", "land"],
        "a sync after a checkpoint": ["checkpoint", "sync"],
    },
)
def test_a_deleted_sandbox_is_rescued_as_it_was_last_seen(repo, story):
    box = repo.create()
    for number, verb in enumerate(story, 1):
        repo.agent(f"echo {number} > a")
        getattr(box, verb)()
        repo.clock.advance("1m")
    repo.user("git reset -q --hard $(git rev-list --max-parents=0 HEAD)")
    shutil.rmtree(box.path)
    assert verdict(box.remove()) == WENT
    assert repo.rescued("a") == "2\n"


COMMIT = "git add -A; git commit -qm"
PUSH = "git update-ref refs/remotes/origin/work HEAD"


@cases(
    "agents, users, state",
    {
        "idle": (":", ":", (0, 0, False, False)),
        "idle, on a pushed commit": (PUSH, ":", (0, 0, False, False)),
        "behind": (":", f"touch u; {COMMIT} u; touch v; {COMMIT} v", (0, 2, False, False)),
        "ahead": (f"touch a; {COMMIT} a; touch b; {COMMIT} b", ":", (2, 0, False, False)),
        "pushed": (f"touch a; {COMMIT} a; {PUSH}", ":", (1, 0, True, False)),
        "pushed in part": (f"touch a; {COMMIT} a; {PUSH}; touch b; {COMMIT} b", ":", (2, 0, False, False)),
        "merged": (f"touch a; {COMMIT} a", "git merge -q work", (0, 0, False, True)),
        "pushed and merged": (f"touch a; {COMMIT} a; {PUSH}", "git merge -q work", (0, 0, True, True)),
        "merged, with a later edit": (f"touch a; {COMMIT} a; touch b", "git merge -q work", (0, 0, False, False)),
        "merged, with an edit that git overlooks": (
            f"touch a; {COMMIT} a; git update-index --skip-worktree a; echo 2 > a",
            "git merge -q work",
            (0, 0, False, False),
        ),
        "merged, with something only staged": (
            f"touch a; {COMMIT} a; touch b; git add b; rm b",
            "git merge -q work",
            (0, 0, False, False),
        ),
        "commits that cancel out": (f"touch a; {COMMIT} a; rm a; {COMMIT} b", ":", (2, 0, False, False)),
        "fast-forwarded": (
            ":",
            f'touch u; {COMMIT} u; git -C "$BOX" merge -q main',
            (0, 0, False, False),
        ),
    },
)
def test_a_status_counts_commits_and_says_pushed_or_merged(repo, agents, users, state):
    repo.create(branch="work")
    repo.agent(agents)
    repo.user(users)
    (status,) = repo.keeper().status(source=repo.source)
    assert (len(status.commits), status.behind, status.pushed, status.merged) == state
