"""How long a turn lasts, and in which checkout it is recorded."""

import asyncio

import pytest

from sandkeeper import AsyncKeeper, NotFoundError, RefusedError

from support.catalogues.hosts import Conversation
from tables import cases


@pytest.fixture
def talk(repo):
    return Conversation(repo)


def paths(result):
    return [change.path for change in result.changes]


def prompts(workspace):
    return [turn.prompt for turn in workspace.turns()]


def test_the_users_edit_after_a_subagent_has_been_reported_is_not_the_turns(repo, here, talk):
    talk.ask("go"), talk.start_subagent(), talk.stop()
    repo.user("touch theirs")
    talk.finish_subagent()
    repo.user("touch mine")
    assert paths(here.undo()) == ["theirs"]


def test_a_turn_waits_for_the_last_of_its_tasks(repo, here, talk):
    talk.ask("go"), talk.start_subagent(), talk.start_subagent(), talk.stop()
    talk.finish_subagent()
    repo.user("touch late")
    with pytest.raises(RefusedError, match="background"):
        here.undo()
    talk.finish_subagent()
    assert prompts(here) == ["go"] and paths(here.undo()) == ["late"]


def test_a_turn_during_anothers_background_work_is_taken_back_only_by_path(repo, here, talk):
    talk.ask("first"), talk.start_subagent(), talk.stop()
    talk.ask("second")
    repo.user("touch a b")
    talk.stop(), talk.finish_subagent()
    with pytest.raises(RefusedError, match="another turn"):
        here.undo()
    assert paths(here.undo(paths=["a"])) == ["a"]


def test_an_earlier_turn_can_be_named_while_work_runs(repo, here, talk):
    talk.ask("first"), repo.user("touch a"), talk.stop()
    talk.ask("second"), talk.start_subagent(), talk.stop()
    running, first = here.turns()
    assert not running.ended
    with pytest.raises(RefusedError, match="background"):
        here.undo(running)
    assert paths(here.undo(first)) == ["a"]


def test_a_task_that_is_no_longer_listed_has_ended(repo, here, talk):
    talk.ask("first"), talk.start_subagent(), talk.stop()
    repo.user("touch a")
    talk.tasks.clear()
    talk.ask("second"), talk.stop()
    assert here.undo().turn.prompt == "first"


def test_a_report_on_an_unknown_task_extends_the_newest_turn(repo, here, talk):
    talk.ask("go"), talk.stop()
    repo.user("touch a")
    talk.ask("<task-notification>\n<status>completed</status>\n</task-notification>"), talk.stop()
    assert here.undo().turn.prompt == "go"


def test_a_report_after_an_interruption_stops_no_undo_if_nothing_changed_in_between(repo, here, talk):
    talk.ask("go"), talk.start_subagent(), repo.user("touch a"), talk.quit()
    talk.finish_subagent()
    assert paths(here.undo()) == ["a"]


def test_a_report_on_a_task_that_no_end_had_listed_leaves_the_time_before_it_in_doubt(repo, here, talk):
    talk.ask("go"), talk.start_subagent(), talk.quit()
    repo.user("touch whose")
    talk.finish_subagent()
    with pytest.raises(RefusedError, match="interrupted"):
        here.undo()
    assert paths(here.undo(paths=["."])) == ["whose"]


def test_background_work_outlasts_a_later_turn_that_fails(repo, here, talk):
    talk.ask("first"), talk.start_subagent(), talk.stop()
    talk.ask("second"), talk.send("StopFailure").expect(0)
    repo.user("touch late")
    with pytest.raises(RefusedError, match="still has work running"):
        here.undo()
    talk.finish_subagent()
    assert paths(here.undo()) == ["late"]


def test_a_subagent_in_the_foreground_adds_no_checkpoint(here, talk):
    talk.ask("go")
    talk.send("SubagentStop", agent_id="a1").expect(0)
    assert len(here.log()) == 1


@cases(
    "tasks",
    {
        "not a list": "soon",
        "not objects": [7, None],
        "no id": [{"id": 7}],
        "over": [{"id": "a", "status": "completed"}],
    },
)
def test_what_names_no_running_task_keeps_no_turn_open(here, talk, tasks):
    talk.ask("go")
    talk.stop(background_tasks=tasks).expect(0)
    assert here.turns()[0].ended


@pytest.mark.parametrize("host", ["Claude Code", "Codex", "Gemini CLI", "Cursor"])
def test_each_hosts_events_may_arrive_twice(repo, here, host):
    talk = Conversation(repo, host)
    talk.copies = 2
    for name in "ab":
        talk.ask("the same words"), repo.user(f"touch {name}"), talk.stop()
    assert len(here.log()) == 4 and [paths(here.undo()) for _ in "ab"] == [["b"], ["a"]]


def test_an_end_that_is_repeated_late_does_not_claim_the_users_edit(repo, here, talk):
    talk.ask("go"), repo.user("touch a"), talk.stop()
    repo.user("touch mine")
    talk.stop()
    assert paths(here.undo()) == ["a"]


def test_a_turn_that_goes_to_a_worktree_and_back_has_only_what_it_did_in_each(repo, here, talk):
    talk.ask("go"), repo.user("touch early")
    talk.enter_worktree("box")
    box = repo.keeper().get("box", repo.source)
    talk.send("PostToolUse", tool_name="EnterWorktree").expect(0)
    repo.user(f"touch mine {box.path}/there")
    talk.cwd = repo.source
    talk.send("PostToolUse", tool_name="ExitWorktree", tool_response={"worktreePath": str(box.path)}).expect(0)
    repo.user(f"touch late {box.path}/also-mine")
    talk.stop()
    assert prompts(here) == prompts(box) == ["go"]
    assert paths(here.undo()) == ["early", "late"] and paths(box.undo()) == ["there"]


def test_a_worktree_that_was_there_already_is_entered(repo, here, talk):
    box = repo.create()
    talk.ask("go")
    talk.cwd = box.path
    talk.send("PostToolUse", tool_name="EnterWorktree").expect(0)
    repo.user("touch mine"), repo.agent("touch theirs")
    talk.stop()
    assert paths(box.undo()) == ["theirs"]
    with pytest.raises(NotFoundError):
        here.undo()


def test_a_move_that_no_event_told_of_leaves_the_turn_in_doubt(repo, here, talk):
    talk.ask("go")
    talk.cwd = repo.create().path
    repo.user("touch whose")
    talk.stop()
    with pytest.raises(RefusedError, match="moved to another checkout"):
        here.undo()
    assert paths(here.undo(paths=["."])) == ["whose"]


def test_a_subagents_own_worktree_does_not_take_the_turn_with_it(repo, here, talk):
    talk.ask("go")
    talk.send("WorktreeCreate", name="agent-a1b2c3d4").expect(0)
    repo.user("touch a")
    talk.stop()
    assert paths(here.undo()) == ["a"]


def test_another_tools_event_is_refused(talk):
    talk.send("PostToolUse", tool_name="Bash").expect(1, "Register the hook")


def test_a_harness_tells_of_its_own_tasks(repo):
    async def main():
        workspace = await AsyncKeeper().workspace(repo.source)
        await workspace.begin_turn("go")
        await workspace.end_turn(running="build")
        (repo.source / "a").touch()
        assert not await workspace.leave_turn()
        assert not await workspace.end_tasks(["other"])
        assert await workspace.end_tasks(["build"])
        return await workspace.undo()

    assert paths(asyncio.run(main())) == ["a"]
