"""The undo of a land or a sync after HEAD has been touched, and a land that is run again."""

import pytest

from sandkeeper import RefusedError

from tables import cases

COMMIT = "git add -A; git commit -qm"
PUSH = "git update-ref refs/remotes/origin/main HEAD"
LOG = "git log --format=%s; git status -s"


@pytest.fixture
def box(repo):
    box = repo.create()
    repo.agent(f"touch a; {COMMIT} a; touch b; {COMMIT} b")
    return box


@cases(
    "since, log",
    {
        "nothing": (":", "first"),
        "the commit before it was pushed": ("git update-ref refs/remotes/origin/main HEAD~2", "first"),
        "it was pushed, and the user has reset the branch": (f"{PUSH}; git reset -q --soft HEAD~2", "first"),
        "its commits were made again": ("GIT_COMMITTER_DATE=@1000000000 git rebase -qf HEAD~2", "first"),
        "the user has reset it, and gone on": (f"git reset -q --hard HEAD~2; touch u; {COMMIT} u", "u\nfirst"),
    },
)
def test_a_land_is_undone(repo, here, box, since, log):
    box.land()
    repo.user(since)
    here.undo()
    assert repo.in_source(LOG) == log


@cases(
    "since, said, hint",
    {
        "its first commit was pushed": ("git update-ref refs/remotes/origin/main HEAD~", "pushed", "{onto}..{tip}"),
        "it was squashed": ("git reset -q --soft HEAD~2; git commit -qm both", "main has moved on", "{onto}..{tip}"),
        "its last commit was dropped": ("git reset -q --hard HEAD~", "main has moved on", "{onto}..{tip}"),
        "HEAD was detached": ("git switch -q --detach", "moved main, which is not", "switch main"),
        "an older branch is checked out": ("git switch -qc a HEAD~2", "moved main, which is not", "switch main"),
    },
)
def test_a_land_is_not_undone(repo, here, box, since, said, hint):
    landing = box.land()
    repo.user(since)
    with pytest.raises(RefusedError, match=said) as refusal:
        here.undo()
    assert refusal.value.hint.endswith(hint.format(onto=landing.onto[:12], tip=landing.commits[-1][:12]))


def test_the_undo_of_a_land_is_undone_though_the_commit_before_it_was_pushed(repo, here, box):
    repo.user(PUSH)
    box.land()
    here.undo(here.undo().undo)
    assert repo.in_source(LOG) == "b\na\nfirst"


def test_undoing_a_path_of_a_land_leaves_the_branch_and_the_rest_to_undo(repo, here, box):
    box.land()
    assert not here.undo(paths=["a"]).turn.undone
    assert repo.in_source(LOG) == "b\na\nfirst\n D a"
    assert here.undo().turn.undone
    assert repo.in_source(LOG) == "first"


def test_a_branchs_first_commit_is_not_undone(world):
    world.make_plain_directory()
    world.user("git init -q")
    box = world.create(dirty=True)
    world.agent("touch a")
    box.land()
    with pytest.raises(RefusedError, match="first commit"):
        world.keeper().workspace(world.source).undo()


def test_a_sync_that_the_agent_has_built_on_is_undone_only_by_a_reset(repo, box):
    old = repo.in_box("git rev-parse HEAD")
    repo.user(f"touch u; {COMMIT} u")
    box.sync()
    repo.agent(f"touch c; {COMMIT} c")
    with pytest.raises(RefusedError, match="HEAD has moved on") as refusal:
        box.undo()
    assert refusal.value.hint.endswith(f"reset --keep {old[:12]}")


def test_a_sync_of_a_detached_head_is_not_undone_from_a_branch(repo, box):
    repo.user(f"touch u; {COMMIT} u")
    box.sync()
    repo.agent("git switch -qc topic")
    with pytest.raises(RefusedError, match="moved a detached HEAD") as refusal:
        box.undo()
    assert refusal.value.hint.endswith("switch --detach")


def test_a_land_that_died_at_its_very_end_gives_its_undo_once(repo, here, box):
    repo.faults.die("history.delete")
    with repo.dying():
        box.land()
    assert [box.land(dry_run=dry_run).undo for dry_run in (True, False, False)] == [None, here.log()[0].commit, None]


@pytest.mark.parametrize("other", ["a", "z"])
def test_a_land_on_a_branch_adds_only_to_its_own(repo, box, other):
    first = box.land(branch="m")
    assert box.land(branch="m").commits == first.commits
    repo.user(f"git branch {other}")
    repo.agent("touch c")
    with pytest.raises(RefusedError):
        box.land(branch=other)
    assert len(box.land(branch="m", dry_run=True).commits) == 1
    assert repo.in_source("git rev-parse m") == first.commits[-1]
    box.land("c", branch="m")
    assert repo.in_source("git log --format=%s m") == "c\nb\na\nfirst"


def test_a_conflict_that_the_agent_resolved_in_a_merge_is_resolved_in_the_commit_that_met_it(repo):
    box = repo.create()
    repo.agent(f"echo agent > README.md; {COMMIT} one; touch a; {COMMIT} two")
    repo.user(f"echo user > README.md; {COMMIT} user")
    repo.agent(f"git merge -q main || true; echo both > README.md; {COMMIT} merge")
    assert box.land().subjects == ("one", "two")
    assert repo.in_source("git show HEAD~:README.md HEAD:README.md") == "both\nboth"


@cases(
    "work, message, wanted",
    {
        "commits": (f"touch a; {COMMIT} a; touch b; {COMMIT} b", None, "a\n\nb"),
        "commits and a message": (f"touch a; {COMMIT} a", "mine", "mine"),
        "no commit": ("touch a", None, "Work from the sandbox box"),
    },
)
def test_a_squashs_message(repo, work, message, wanted):
    box = repo.create()
    repo.agent(work)
    box.land(message, squash=True)
    assert repo.in_source("git log -1 --format=%B").strip() == wanted


def test_commits_that_cancel_out_land_but_their_squash_does_not(repo):
    box = repo.create()
    repo.agent(f"touch a; {COMMIT} add; rm a; {COMMIT} remove")
    assert box.land(squash=True).commits == ()
    assert box.land().subjects == ("add", "remove")
