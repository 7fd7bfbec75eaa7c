"""What is still work after the user has picked, or reverted, some of a sandbox's commits; and odd commits to land."""

import re

import pytest

from sandkeeper import RefusedError

from tables import cases

THREE = "for n in a b c; do echo $n > $n; git add $n; git commit -qm $n; done"
SUBMODULE = "git -c protocol.file.allow=always submodule -q"
LIBRARY = "git init -q $SCRATCH/lib; cd $SCRATCH/lib; echo one > f; git add f; git commit -qm one"


def paths(result):
    return [change.path for change in result.changes]


@pytest.mark.parametrize("bring", ["apply", "land"])
@cases(
    "user, agent, work",
    {
        "nothing more": ("true", "true", ["a", "c"]),
        "the user edits it": ("echo mine > b; git commit -qam mine", "true", ["a", "c"]),
        "the user deletes it": ("git rm -q b; git commit -qm gone", "true", ["a", "c"]),
        "the user reverts it": ("git revert --no-edit HEAD", "true", ["a", "b", "c"]),
        "the user amends it": ("git rm -q b; git commit -q --amend -C HEAD --allow-empty", "true", ["a", "b", "c"]),
        "the agent edits it": ("true", "echo more >> b; git commit -qam more", ["a", "b", "c"]),
        "the agent takes it back": ("true", "rm b", ["a", "b", "c"]),
    },
)
def test_a_commit_in_the_middle_is_picked(repo, bring, user, agent, work):
    box = repo.create()
    repo.agent(THREE)
    repo.user(f"git cherry-pick $(git -C {box.path} rev-parse HEAD~); {user}")
    repo.agent(agent)
    assert paths(box.diff()) == work
    with repo.users_doing():
        assert paths(getattr(box, bring)()) == work


def test_a_picked_commit_that_was_taken_back_and_made_again_is_work(repo):
    box = repo.create()
    repo.agent(THREE)
    repo.user(f"git cherry-pick $(git -C {box.path} rev-parse HEAD~)")
    repo.agent("rm b")
    box.apply(["b"])
    repo.user("git commit -qam gone")
    repo.agent("git checkout b")
    assert paths(box.land()) == ["a", "b", "c"]


@pytest.mark.parametrize("meanwhile", ["true", "git commit -q --allow-empty -m meanwhile"])
@pytest.mark.parametrize("after", ["true", "git commit -q --amend -m reworded"])
@cases("commit, name", {"the first": ("HEAD~2", "a"), "the middle": ("HEAD~", "b"), "the last": ("HEAD", "c")})
def test_one_of_a_lands_commits_is_reverted(repo, meanwhile, after, commit, name):
    box = repo.create()
    repo.agent(THREE)
    repo.user(f"{meanwhile}; sandkeeper land box; {after}; git revert --no-edit {commit}")
    assert paths(box.diff()) == [name]
    assert box.land().subjects == (name,)
    assert not box.land().commits


def test_a_revert_of_something_else_does_not_bring_back_what_the_user_deleted(repo):
    box = repo.create()
    repo.agent(THREE)
    repo.user("sandkeeper land box; git rm -q a b c; git commit -qm gone")
    repo.user("echo mine > README.md; git commit -qam mine; git revert --no-edit HEAD")
    assert not box.land().commits


def test_the_hint_to_revert_a_land_passes_over_an_empty_commit(repo):
    repo.create()
    repo.agent(f"git commit -q --allow-empty -m empty; {THREE}")
    repo.user("sandkeeper land box; git commit -q --allow-empty -m later")
    with pytest.raises(RefusedError) as caught:
        repo.keeper().workspace(repo.source).undo()
    repo.user(re.search("git -C .*", caught.value.hint)[0])
    assert repo.in_source("git ls-files a b c; git status -s") == ""


def test_work_that_is_only_in_a_merge_lands_with_the_merges_message(repo):
    box = repo.create()
    repo.user("touch mine; git add mine; git commit -qm mine")
    repo.agent("git merge -q --no-ff --no-commit main; touch a; git add a; git commit -qm 'Merge, and mend'")
    landing = box.land()
    assert (landing.subjects, paths(landing)) == (("Merge, and mend",), ["a"])


def test_a_commit_that_a_merge_discarded_does_not_land_empty(repo):
    box = repo.create()
    repo.agent("touch a; git add a; git commit -qm a; git tag kept; git switch -qd HEAD~")
    repo.agent("touch b; git add b; git commit -qm b; git tag side; git switch -qd kept; git merge -q -s ours side")
    assert box.land().subjects == ("a",)


def test_a_land_that_turned_a_folder_into_a_submodule_is_undone(repo):
    repo.user(f"({LIBRARY})")
    box = repo.create()
    repo.agent(f"git rm -qr src; {SUBMODULE} add $SCRATCH/lib src; git commit -qm submodule")
    repo.user("sandkeeper land box; sandkeeper undo")
    assert repo.in_source("git status -s; ls src").split() == ["app.py", "lib.py"]
    box.remove(discard=True)


def test_a_check_gets_the_submodules_commit_from_the_sandbox(repo):
    repo.user(f"({LIBRARY}); {SUBMODULE} add $SCRATCH/lib lib; git commit -qm lib")
    repo.user("cd $SCRATCH/lib; echo two > f; git commit -qam two")
    repo.create()
    repo.agent("git -C lib fetch -q; git -C lib merge -q origin/HEAD; git commit -qam newer")
    assert "warning" not in repo.user("sandkeeper land box --check 'grep two lib/f'").said
