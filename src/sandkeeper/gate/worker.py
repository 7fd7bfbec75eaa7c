"""One behave process under the gate: `python -m sandkeeper.gate.worker BOARD NAME [behave's arguments]`.

Every worker walks the whole suite and runs the scenarios that it is first to claim. It wraps behave's
classes rather than supplying a runner or hooks, so the suite's own stay as they are.
"""

import faulthandler
import functools
import os
import re
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from behave import model
from behave.__main__ import run_behave
from behave.configuration import Configuration, setup_parser
from behave.runner import Context, ModelRunner

from sandkeeper.gate import catalog, judge, rules
from sandkeeper.gate.board import Board
from sandkeeper.gate.verdict import Scenario

HOOK = re.compile(r"(before|after)_(all|feature|rule|scenario|step|tag)")


class Worker:
    def __init__(self, board: Board, name: str, arguments: list[str]) -> None:
        self.board = board
        self.post = functools.partial(board.post, name)
        self.arguments = arguments
        self.described: dict[Any, Scenario] = {}
        self.left_out: set[str] = set()
        self.claimed: set[str] = set()
        self.mishaps: list[str] = []

    def run(self) -> None:
        try:
            config = Configuration(list(self.arguments), default_format="null")
        except Exception as error:  # Each bad pattern, tag expression or setting has a class of its own.
            setup_parser().error(str(error))
        config.under_gate = True
        # behave's summary and JUnit files know nothing of expected failures, or of the other workers.
        config.reporters = []
        rules.make_steps_strict()
        _wrap(ModelRunner, "run_model", self.run_suite)
        _wrap(model.Scenario, "run", self.run_scenario)
        Context._do_cleanups = self.watched("A cleanup", Context._do_cleanups)
        run_behave(config)

    def run_suite(self, run: Callable[..., bool], runner: Any, *features: Any) -> bool:
        config = runner.config
        for feature in runner.features:
            self.described.update(catalog.walk(feature))
        self.left_out = {ours.id for each, ours in self.described.items() if not each.should_run(config)}
        self.post(
            "plan",
            scenarios=[each for each in self.described.values() if each.id not in self.left_out],
            directory=os.path.relpath(config.base_dir),
            language=config.lang,
            options=self.options(),
        )
        runner.hooks = {
            name: self.watched(f"The {name} hook", hook) for name, hook in runner.hooks.items() if HOOK.fullmatch(name)
        }
        failed = run(runner, *features)
        # Checked last, because a hook may add rows to an Examples table, or take them out.
        remaining = {ours.id for feature in runner.features for _, ours in catalog.walk(feature)}
        withdrawn = [ours.id for ours in self.described.values() if ours.id not in remaining]
        empty = [
            f"{outline.location}: the outline has no examples."
            for feature in runner.features
            for outline in feature.iter_scenario_outlines()
            if not outline.scenarios and outline.should_run(config)
        ]
        self.post("done", failed=bool(failed), problems=self.mishaps + empty, withdrawn=withdrawn)
        return failed

    def run_scenario(self, run: Callable[..., bool], scenario: Any, runner: Any) -> bool:
        if scenario not in self.described:  # A hook has changed an Examples table.
            self.described.update(catalog.walk(scenario.feature))
        ours = self.described[scenario]
        if not self.is_mine(ours.id, scenario, runner.config):
            scenario.skip()
            return False
        self.post("start", scenario=ours)
        earlier, self.mishaps = self.mishaps, []
        started = time.monotonic()
        run(scenario, runner)
        outcome, message = judge.judge(scenario, runner.step_registry, self.mishaps)
        self.mishaps = earlier
        result = replace(
            ours,
            outcome=outcome,
            message=message,
            steps=catalog.steps_of(scenario),
            output=scenario.captured.make_output() if outcome.is_red else "",
            seconds=round(time.monotonic() - started, 3),
        )
        self.post("result", scenario=result)
        if outcome.is_red and runner.config.stop:
            self.board.stop()
        return outcome.is_red

    def is_mine(self, scenario_id: str, scenario: Any, config: Any) -> bool:
        wanted = (
            scenario_id not in self.left_out
            and scenario.should_run_with_tags(config.tag_expression)
            and scenario.should_run_with_name_select(config)
        )
        # A suite that retries runs a scenario more than once; the last result stands.
        if wanted and not self.board.stopped and self.board.claim(scenario_id):
            self.claimed.add(scenario_id)
        return scenario_id in self.claimed

    def watched(self, what: str, function: Callable[..., None]) -> Callable[..., None]:
        """behave prints what a hook or a cleanup raised, but does not always keep it."""

        @functools.wraps(function)
        def call(*arguments: Any) -> None:
            try:
                function(*arguments)
            except BaseException as error:
                self.mishaps.append(f"{what} failed:\n{judge.explain(error)}")
                raise

        return call

    def options(self) -> list[str]:
        """The arguments other than paths, which a rerun of one scenario needs too."""
        options = self.arguments[::-1]
        for path in setup_parser().parse_args(self.arguments).paths:
            options.remove(path)
        return options[::-1]


def _wrap(owner: type, method: str, wrapper: Callable[..., bool]) -> None:
    original = getattr(owner, method)
    setattr(owner, method, lambda *arguments: wrapper(original, *arguments))


if __name__ == "__main__":
    faulthandler.enable()
    Worker(Board(Path(sys.argv[1])), sys.argv[2], sys.argv[3:]).run()
