"""The rules that both the gate and a bare behave apply to behave's scenarios and steps."""

import functools
import os
import traceback
from typing import Any

from behave.api.pending_step import StepNotImplementedError
from behave.matchers import Match
from behave.runner import Context

from sandkeeper.gate import tags

UNEXPECTED_PASS = f"It passes. If the bug is fixed, remove @{tags.EXPECTED_FAIL} and keep the other tags."


class StepNotFinished(Exception):
    """A step ended in a way that behave would take for success."""


@functools.cache
def make_steps_strict() -> None:
    """Turn `sys.exit` in a step, and a pending step under @wip, into errors."""
    run, pid = Match.run, os.getpid()

    def strict(match: Any, context: Any) -> None:
        try:
            run(match, context)
        except SystemExit as error:
            if os.getpid() != pid:  # A child that the step forked must be able to leave.
                raise
            raise StepNotFinished(f"the step raised SystemExit({error.code!r})") from error
        except StepNotImplementedError as error:
            raise StepNotFinished("the step is pending") from error

    Match.run = strict


def flaw(scenario: Any) -> str | None:
    """Say what is wrong with the way a scenario is written, if anything."""
    return tags.misuse(scenario.effective_tags) or (None if scenario.steps else "The scenario has no steps.")


def undefined_step(scenario: Any, registry: Any) -> str | None:
    """Name a step with no definition; one may hide behind an expected failure."""
    for step in scenario.all_steps:
        if registry.find_step_definition(step) is None:
            return f"Undefined step: {step.keyword} {step.name}"
    return None


def causes(step: Any) -> list[Any]:
    """A failed step, then the sub-steps that failed it: `execute_steps` reports them all as assertions."""
    for frame, _ in traceback.walk_tb(step.exc_traceback):
        if frame.f_code is Context.execute_steps.__code__ and "step" in frame.f_locals:
            return [step, *causes(frame.f_locals["step"])]
    return [step]


def caught_the_bug(scenario: Any, step: Any) -> bool:
    """Whether this step's failure is the one that the scenario's tag expects."""
    return (
        tags.EXPECTED_FAIL in scenario.effective_tags
        # By identity, as steps compare equal by text: a background's step or a sub-step does not count.
        and any(step is own for own in scenario.steps)
        and all(cause.status == "failed" and cause.step_type == "then" for cause in causes(step))
    )
