"""Work that was applied is still to land, and is not applied twice, however a later sync is taken back."""

import pytest

from tables import cases


@pytest.mark.parametrize("way_back", ["undo", "restore"])
@pytest.mark.parametrize("meanwhile", ["echo mine > mine", "echo mine > mine; git add mine; git commit -qm mine"])
@cases(
    "users, agents, landed",
    {
        "nothing more": ("true", "true", {"a": "a", "b": "b"}),
        "the agent goes on": ("true", "echo again > a", {"a": "again", "b": "b"}),
        "the agent takes it back": ("true", "rm a", {"b": "b"}),
        "the user commits it": ("git add a; git commit -qm a", "echo again > a", {"a": "again", "b": "b"}),
        "it is committed, and taken back": ("git add a; git commit -qm a", "rm a", {"b": "b"}),
    },
)
def test_a_land_after_an_apply_and_a_sync_that_was_taken_back(repo, way_back, meanwhile, users, agents, landed):
    box = repo.create()
    repo.agent("echo a > a; echo b > b")
    box.apply(["a"])
    repo.user(meanwhile)
    undo = box.sync().undo
    getattr(box, way_back)(undo)
    repo.user(users)
    repo.agent(agents)

    box.land()

    committed = repo.in_source("git ls-tree --name-only HEAD a b").split()
    assert {name: repo.in_source(f"git show HEAD:{name}") for name in committed} == landed
    assert repo.in_source("git status -s a b") == ""
    assert repo.in_source("cat mine") == "mine"


def test_two_syncs_that_are_restored_away_leave_the_users_commits_alone(repo):
    box = repo.create()
    repo.agent("echo a > a")
    box.apply()
    undos = []
    for name in ("one", "two"):
        repo.user(f"echo {name} > {name}; git add {name}; git commit -qm {name}")
        undos.append(box.sync().undo)
    box.restore(undos[0])

    assert not box.apply().changes
    assert [change.path for change in box.land().changes] == ["a"]
