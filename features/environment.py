"""Every scenario gets a world of its own, and is checked for leaks afterwards."""

import gc
import os
import re
import signal

from coverage import Coverage
from hamcrest import assert_that, matches_regexp
from support.world import World

from sandkeeper.gate import hooks


def before_all(context):
    # Or every full collection would walk the parsed features again.
    gc.freeze()
    # Under nohup or `&`, children would inherit that these are ignored. A handler is not inherited.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
        if signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def before_scenario(context, scenario):
    context.world = World(context.config.userdata)
    context.scratch = context.world.scratch
    if {"portable", "untraced"} & set(scenario.effective_tags) and (tracer := Coverage.current()):
        # These go many times along paths that other scenarios measure, and a tracer nearly doubles their time.
        os.environ.pop("COVERAGE_PROCESS_CONFIG", None)
        tracer.stop()
        context.world.cleanups.callback(tracer.start)
    hooks.before_scenario(context, scenario)


def after_step(context, step):
    if step.status.has_failed():
        context.world.failure = str(step.exception)
    hooks.after_step(context, step)


def after_scenario(context, scenario):
    world = context.world
    try:
        if world.symptom and world.failure:
            symptom = matches_regexp(re.compile(world.symptom, re.DOTALL))
            assert_that(world.failure, symptom, "A re-created defect must fail for the reported reason")
    finally:
        # A defect leaks by design, and a scenario that has failed has said enough.
        world.close(check_disk=not (world.failure or "leaves_litter" in scenario.effective_tags))
    hooks.after_scenario(context, scenario)


def after_all(context):
    hooks.after_all(context)
