"""Where a sandbox starts and what it is aimed at, and what a sync says that it has followed."""

import pytest

from sandkeeper import RefusedError

from tables import cases

COMMIT = "git add -A; git commit -qm"


@pytest.fixture(autouse=True)
def _branches(repo):
    repo.user(f"git switch -qc dev; sed -i '$s/$/ dev/' src/app.py; {COMMIT} dev")
    repo.user(f"git switch -qc fix main; touch fix; {COMMIT} fix; git switch -q main")


@cases(
    "before, options, start, target",
    {
        "nothing": (":", {}, "first", None),
        "a target": (":", {"target": "dev"}, "dev", "dev"),
        "the setting": ("git config sandkeeper.target dev", {}, "dev", "dev"),
        "a target over the setting": ("git config sandkeeper.target dev", {"target": "fix"}, "fix", "fix"),
        "a target and dirty": (":", {"target": "dev", "dirty": True}, "first", "dev"),
        "a target and a copy": (":", {"target": "dev", "copy": True}, "first", "dev"),
        "a target and a revision": (":", {"target": "dev", "from_": "fix"}, "fix", "dev"),
        "a checkout": (":", {"checkout": "fix"}, "fix", "main"),
        "a checkout from an earlier name": ("git switch -q dev", {"checkout": "fix"}, "fix", "dev"),
        "a checkout and a target": (":", {"checkout": "fix", "target": "dev"}, "fix", "dev"),
        "a checkout from no branch": ("git switch -q --detach", {"checkout": "fix"}, "fix", None),
        "a checkout from an unborn branch": ("git switch -q --orphan new", {"checkout": "fix"}, "fix", None),
        "a branch whose name sorts after its target": (":", {"branch": "z", "target": "dev"}, "dev", "dev"),
    },
)
def test_the_start_and_the_target(repo, before, options, start, target):
    repo.user(before)
    box = repo.create(**options)
    assert (repo.in_box("git log -1 --format=%s"), box.target) == (start, target)


def test_of_several_remotes_the_first_is_suggested(repo):
    for name in "abc":
        repo.user(f"git remote add {name} ../{name}; git update-ref refs/remotes/{name}/theirs dev")
    with pytest.raises(RefusedError, match="Several remotes") as refusal:
        repo.create(checkout="theirs")
    assert refusal.value.hint.endswith("--from a/theirs --branch theirs")


@cases(
    "before, lacking, target",
    {"on a branch": (":", "main", "main"), "on none": ("git switch -q --detach", "the source", "BRANCH")},
)
def test_a_sync_that_would_drop_commits_names_what_lacks_them(repo, before, lacking, target):
    box = repo.create(from_="fix", branch="more")
    repo.user(before)
    with pytest.raises(RefusedError, match=f"commits that {lacking} lacks") as refusal:
        box.sync()
    assert refusal.value.hint.endswith(f"sync box --target {target}")


def test_a_sync_drops_the_commits_of_from_if_the_sandbox_is_on_no_branch(repo):
    repo.create(from_="fix").sync()
    assert repo.in_box("git log --format=%s") == "first"


def test_a_targets_commit_is_not_called_uncommitted(repo):
    repo.user("sed -i '1s/$/ mine/' src/app.py")
    synced = repo.create(target="dev", dirty=True).sync()
    assert ([each.path for each in synced.changes], synced.uncommitted, synced.followed) == (["src/app.py"], (), "dev")


def test_a_sync_with_no_target_says_which_changes_were_uncommitted(repo):
    box = repo.create()
    repo.user("git merge -q fix; touch mine")
    synced = box.sync()
    assert ([each.path for each in synced.changes], synced.uncommitted) == (["fix", "mine"], ("mine",))


@cases(
    "work, target, log",
    {
        "nothing new": (f"touch a; {COMMIT} a", "main", ["a", "first"]),
        "a fast-forward": (":", "dev", ["dev", "first"]),
        "both have moved": (f"touch a; {COMMIT} a", "dev", ["Merge dev", "a", "first"]),
    },
)
def test_a_merge_makes_a_commit_only_where_git_would(repo, work, target, log):
    box = repo.create(branch="topic")
    repo.agent(work)
    box.sync(merge=True, target=target)
    assert repo.in_box("git log --first-parent --format=%s; git status -s").splitlines() == log


def test_a_sandboxs_own_sandbox_comes_before_its_sibling_of_that_name(repo):
    keeper = repo.keeper()
    outer, sibling = (keeper.create(repo.source, name=name) for name in ("outer", "twin"))
    inner = keeper.create(outer.path, name="twin")
    assert [keeper.get("twin", each).path for each in (outer.path, inner.path)] == [inner.path] * 2
    assert [keeper.get("twin", each).path for each in (repo.source, sibling.path)] == [sibling.path] * 2
    inner.remove()


def test_what_dirty_cannot_bring_is_named(repo, caplog):
    repo.user("mkfifo pipe")
    repo.create(dirty=True)
    assert caplog.messages == ["'pipe' was not brought along: not a regular file."]
