"""The hunt's moves and oracles. The other steps that it plays are listed in `hunt/moves.py`."""

import json
import re
import uuid

from behave import given, register_type, step, then
from parse_type import TypeBuilder

from sandkeeper.testing import Faults

from hunt.oracles import ORACLES
from hunt.witness import Witness
from support.actors import Agent, Background
from support.catalogues import habits
from support.driver import KILLED
from support.shell import sh

register_type(Oracle=TypeBuilder.make_enum(ORACLES))


@given("every command is watched")
def is_watched(context):
    """The oracles need to know how things stood before and after each one."""
    context.story.witness = Witness(context.story)


@given("the source is a linked worktree with an identity of its own")
def a_linked_source(context):
    story = context.story
    story.user("git switch -qd; git worktree add -q ../linked main; git config extensions.worktreeConfig true")
    story.move_source(story.scratch / "linked")
    story.user("git config --worktree user.email work@example.com")


@step("{who:Who} {line:Habit}")
def has_a_habit(context, who, line):
    """Such as `rewords the last commit`, from `habits.py`. It must succeed."""
    habits.perform(context.story, who, line)


@step("a teammate {line:Errand}")
def a_teammate(context, line):
    """From `habits.py`."""
    habits.perform(context.story, "user", line)


@step("a process keeps writing a log in the sandbox")
def keeps_writing(context):
    story = context.story
    assert not story.witness.writer, "The witness can stop only one writer."
    with (story.box / "out.log").open("a") as log:
        story.witness.writer = Background(story, ["sleep", "600"], story.scratch, stdout=log)


@step("another command keeps running in the sandbox")
def a_companion(context):
    """A real `sandkeeper exec box`. In an isolated sandbox, each later command joins it."""
    witness = context.story.witness
    assert not witness.companion, "One is running already"
    witness.companion = Agent(context.story, 'sandkeeper exec box -- sh -c "$WAIT"', uuid.uuid4().hex)


@step("that other command ends")
@step("that other command is {killed:w}")
def the_companion_ends(context, killed=None):
    witness = context.story.witness
    companion, witness.companion = witness.companion, None
    assert companion, "None is running"
    companion.kill() if killed else companion.let_finish()


@step("the user moves the source, and has git repair its worktrees")
def moves_the_source(context):
    """Git does not repair the submodules of a worktree, so no sandbox may have one."""
    story = context.story
    assert not any((box / ".gitmodules").exists() for box in story.boxes.values()), "A sandbox has a submodule"
    story.move_source(story.source.rename(story.source.with_name(f"{story.source.name}-moved")))
    sh("git worktree repair", story.source)
    story.user("sandkeeper checkpoint")


@step("the clock is put back {duration:Duration}")
def goes_back(context, duration):
    context.story.clock.rewind(duration)


@step("the host sends its last event again")
def repeats(context):
    context.story.conversation.stop().expect(0)


@step("a turn {prompt:Text} whose subagent {acts}")
def a_delegated_turn(context, prompt, acts):
    """It does so in the background, after the agent has stopped."""
    conversation = context.story.conversation
    context.execute_steps(f'Given a turn "{prompt}" that leaves a subagent at work')
    try:
        context.execute_steps(f"Given the agent {acts}")
    finally:
        conversation.finish_subagent().expect(0)


@step("a turn {prompt:Text} that is cut short after the agent {acts}")
def an_interrupted_turn(context, prompt, acts):
    context.execute_steps(f'Given an unfinished turn "{prompt}" in which the agent {acts}')
    context.story.conversation.quit().expect(0)


@step("a turn {prompt:Text} spent in a worktree, while the user {acts}")
def a_turn_elsewhere(context, prompt, acts):
    conversation = context.story.conversation
    conversation.ask(prompt).expect(0)
    conversation.enter_worktree("elsewhere")
    try:
        context.execute_steps(f"Given the user {acts}")
    finally:
        conversation.exit_worktree()
    conversation.stop().expect(0)


@step("the user previews and then tries {line:Command}")
def previews(context, line):
    """First with `--dry-run`."""
    story = context.story
    story.command(re.sub(r"( -- |$)", r" --dry-run\1", line, count=1))
    preview = story.witness.last
    story.command(line)
    story.witness.last.preview = preview


@step("the user tries {line:Command}, and undoes it")
def undoes(context, line):
    """If it names an undo."""
    story = context.story
    with story.witness.attending(line) as act:
        undo = json.loads(story.tries(f"{line} --json").out).get("undo")
        act.is_judged = False
        if undo:
            place = story.box if act.verb == "sync" else story.source
            act.is_undone = story.tries(f"sandkeeper -C {place} undo {undo}").returncode == 0


@step("the user purges and retries after {line:Command} {blow:w} at call {nth:d} to {call:Text}")
def retries(context, line, blow, nth, call):
    """It `dies` or `fails`, at a port or at one of its methods. If it never gets that far, it just runs."""
    story, faults = context.story, Faults()
    pattern = call.replace(" ", ".") if " " in call else f"{call}.*"
    {"dies": faults.die, "fails": faults.fail}[blow](pattern, nth=nth)
    box = story.box
    with story.witness.attending(line) as act:
        planned, story.faults = story.faults, faults
        try:
            code = story.tries(line).returncode
        finally:
            story.faults, story.crashed = planned, True
        if code in (1, KILLED):
            act.is_retried = True
            story.tries("sandkeeper purge")
            # A killed land leaves the sandbox that it ran hooks in, which was then the newest.
            story.attend_to(box)
            story.tries(line)


@then("{oracle:Oracle}")
def holds(context, oracle):
    """One of the oracles in `hunt/oracles.py`, about the last command."""
    told = [each.name for each in context.scenario.all_steps if each.step_type != "then"]
    oracle(context.story.witness, told)
