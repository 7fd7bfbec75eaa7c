"""Whatever changes a workspace's files has them to itself. Whatever only reads them holds nobody up."""

import pytest

from tables import cases


@pytest.fixture
def box(repo):
    """A sandbox with work, whose source has two checkpoints and a later commit."""
    box = repo.create()
    repo.agent("echo work > work")
    repo.user("sandkeeper checkpoint -m one; touch mine; git add mine; git commit -qm mine")
    repo.user("sandkeeper checkpoint -m two")
    repo.faults.calls.clear()
    return box


def leases(repo, ending):
    taken = [call for call in repo.faults.calls if (call.port, call.method) == ("leases", "take")]
    return [call for call in taken if call.args[0].endswith(ending)]


@cases(
    "line, locked",
    {
        "checkpoint": ("checkpoint", ["source"]),
        "restore": ("restore one", ["source"]),
        "revert": ("revert two", ["source"]),
        "undo": ("undo", ["source"]),
        "apply": ("apply box", ["box", "source"]),
        "land": ("land box", ["source"]),
        "sync": ("sync box", ["box"]),
        "a dry run of land": ("land box --dry-run", []),
        "diff": ("diff box", []),
        "log": ("log", []),
        "show": ("show two", []),
        "status": ("status", []),
    },
)
def test_whose_files_a_command_has_exclusive_use_of(repo, box, line, locked):
    repo.user(f"sandkeeper {line}")
    taken = leases(repo, "-files")
    assert ["box" if call.args[0].startswith(box._record.id) else "source" for call in taken] == locked
    assert all(call.keywords == {"shared": False, "wait": 600} for call in taken)


def test_commands_share_a_sandbox_and_a_removal_barely_waits_for_them(repo, box):
    box.run(["true"])
    box.remove()
    assert [call.keywords for call in leases(repo, "-users")] == [
        {"shared": True, "wait": 600},
        {"shared": False, "wait": 0.5},
    ]
