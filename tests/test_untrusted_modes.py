"""With `core.fileMode` off, only git's index and commits say which files are executable."""

from tables import cases

_RESCUE = "sandkeeper remove box"


@cases(
    "route",
    {
        "landed": "sandkeeper land box",
        "rescued": f"{_RESCUE}; sandkeeper land 'rescue of box'",
        "synced": "sandkeeper sync box; sandkeeper land box",
        "synced and rescued": f"sandkeeper sync box; {_RESCUE}; sandkeeper land 'rescue of box'",
        "revived": f"{_RESCUE}; sandkeeper create again --from 'rescue of box'; sandkeeper land again",
    },
)
def test_a_committed_mode_lands_and_one_that_is_only_on_the_disk_does_not(repo, route):
    repo.user("git config core.fileMode false")
    repo.create()
    repo.agent("chmod +x README.md; git update-index --chmod=+x src/lib.py; git commit -qm mode")
    repo.user("touch mine; git add mine; git commit -qm mine")
    for line in route.split("; "):
        repo.user(line)
    assert repo.in_source("git ls-tree -r HEAD | grep ^100755 | cut -f2") == "src/lib.py"


@cases(
    "agent, user, left",
    {
        "nothing follows": ("true", "true", []),
        "the agent commits it": ("git commit -qm mode", "true", []),
        "the user edits the file": ("true", "echo mine > src/lib.py; git commit -qam mine", []),
        "the agent stages another": ("git update-index --chmod=+x README.md", "true", ["README.md"]),
        "the user drops it": ("true", "git reset -q --hard HEAD~", ["src/lib.py"]),
    },
)
def test_a_staged_mode_is_work_only_until_it_lands(repo, agent, user, left):
    repo.user("git config core.fileMode false")
    box = repo.create()
    repo.agent("git update-index --chmod=+x src/lib.py")
    box.land()
    repo.agent(agent)
    repo.user(user)
    assert [change.path for change in box.diff().changes] == left
    box.land()
    assert set(repo.in_source("git ls-tree -r HEAD | grep ^100755 | cut -f2").split()) == {"src/lib.py", *left}
