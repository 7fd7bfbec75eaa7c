"""Where a land's hooks run from, and what they are told."""

import pytest

from sandkeeper import CheckError, RefusedError

from tables import cases

FROM_LINK = 'cd "$(dirname "$(readlink -f "$0")")/.."'
TRACKED = "git add .; git commit -qm hooks"


def write_hook(repo, path, line):
    file = repo.source / path
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{line}\n")
    file.chmod(0o755)


@pytest.mark.parametrize(
    "agent", ["true", "echo exit > hooks/pre-commit", "touch hooks/README", "rm -r hooks"], ids=str
)
@cases(
    "way_to_the_top, install",
    {
        "a link to the hook": (FROM_LINK, "ln -s ../../hooks/pre-commit .git/hooks/"),
        "an absolute link": (FROM_LINK, "ln -s $PWD/hooks/pre-commit .git/hooks/"),
        "a link to the folder": (FROM_LINK, "rm -rf .git/hooks; ln -s ../hooks .git/hooks"),
        "that link, not followed": ('cd "$(dirname "$0")/../.."', "rm -rf .git/hooks; ln -s ../hooks .git/hooks"),
        "core.hooksPath": (FROM_LINK, "git config core.hooksPath hooks"),
        "an absolute core.hooksPath": (FROM_LINK, "git config core.hooksPath $PWD/hooks"),
    },
)
def test_the_users_own_hook_finds_the_merged_result(repo, way_to_the_top, install, agent):
    write_hook(repo, "hooks/pre-commit", f"{way_to_the_top}; cat README.md; git status -s -uall | grep '^?'; false")
    repo.user(f"{TRACKED}; mkdir -p .git/hooks; {install}")
    box = repo.create()
    repo.agent(f"echo merged > README.md; {agent}")
    with pytest.raises(CheckError) as caught:
        box.land()
    assert caught.value.output.split() == ["merged"]


@cases("place", {"in the hook": "{source}", "in a variable": "$SOURCE"})
def test_a_hook_that_names_the_source_stages_none_of_the_users_edits(repo, place):
    with repo.users_doing():
        write_hook(repo, ".git/hooks/pre-commit", f"cd {place.format(source=repo.source)}; git add -u")
    box = repo.create()
    repo.agent("echo agent > src/lib.py")
    repo.user("echo mine > README.md")
    with repo.users_doing():
        assert [change.path for change in box.land().changes] == ["src/lib.py"]


def test_no_copy_of_a_hook_is_written_through_a_link_in_the_work(repo):
    repo.user("mkdir tools $SCRATCH/home/outside")
    write_hook(repo, "tools/hooks/pre-commit", "true")
    repo.user(f"{TRACKED}; git config core.hooksPath tools/hooks")
    box = repo.create()
    repo.agent("rm -r tools; ln -s $SCRATCH/home/outside tools")
    with pytest.raises(RefusedError, match="leads outside it"):
        box.land()
    assert not list((repo.scratch / "home/outside").iterdir())
    assert box.land(verify=False).commits


def test_the_check_meets_no_copy_of_a_hook(repo):
    with repo.users_doing():
        write_hook(repo, ".git/hooks/pre-commit", "true")
    box = repo.create()
    repo.agent("touch a")
    assert box.land(check="! ls -A | grep hooks").commits


def test_a_hook_is_told_the_commits_author(repo):
    box = repo.create()
    repo.agent("touch a; git add a; git commit -qm a --author 'Other <other@example.com>'")
    with repo.users_doing():
        write_hook(repo, ".git/hooks/commit-msg", "git var GIT_AUTHOR_IDENT; false")
    with pytest.raises(CheckError) as caught:
        box.land()
    assert caught.value.output.startswith("Other <other@example.com> ")


def test_a_hook_that_unstages_everything_lands_nothing(repo):
    box = repo.create()
    repo.agent("touch a")
    with repo.users_doing():
        write_hook(repo, ".git/hooks/pre-commit", "git reset -q")
    with pytest.raises(RefusedError, match="took all of the work out of the commit: 'a'"):
        box.land()
    assert [change.path for change in box.land(verify=False).changes] == ["a"]


def test_what_a_hook_added_to_one_commit_stays_in_the_next(repo):
    box = repo.create()
    repo.agent("for n in a b; do touch $n; git add $n; git commit -qm $n; done")
    with repo.users_doing():
        write_hook(repo, ".git/hooks/pre-commit", "git diff --cached --name-only >> seen; git add seen")
    box.land()
    assert repo.in_source("git show HEAD:seen").split() == ["a", "b"]
