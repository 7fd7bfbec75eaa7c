"""Runs a behave suite in child processes and merges what they report.

A process is believed only for what it reports, never for its exit code: a step can make that anything.
"""

import itertools
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from sandkeeper.gate import tags
from sandkeeper.gate.board import Board
from sandkeeper.gate.errors import UsageError
from sandkeeper.gate.verdict import Outcome, Scenario, Verdict

# By this interpreter, so that a rerun works where its environment is not on the path.
_GATE = (sys.executable, "-m", "sandkeeper.gate")
_LOG_LINES = 40
_SECONDS_TO_CLEAN_UP = 5


class Stopped(KeyboardInterrupt):
    """Its arguments say where each of behave's processes was."""


def run_suite(
    directory: Path,
    arguments: Sequence[str] = (),
    *,
    workers: int = 1,
    env: Mapping[str, str] | None = None,
    show_output: bool = False,
    timeout: float | None = None,
) -> Verdict:
    """Run behave with `arguments` in `directory`. Writes no report, and prints only for `show_output`.

    `env` replaces the environment. Scenarios that the arguments leave out are not in the verdict. `timeout` is
    in seconds, for each scenario.
    """
    # With it, no `assert` could fail.
    env = {name: value for name, value in (os.environ if env is None else env).items() if name != "PYTHONOPTIMIZE"}
    with tempfile.TemporaryDirectory(prefix="sandkeeper-gate-") as scratch:
        board = Board(Path(scratch).absolute())
        names = map(str, itertools.count())
        running: deque[tuple[str, subprocess.Popen[bytes]]] = deque()
        results = _Results()

        def start() -> None:
            name = next(names)
            command = [
                sys.executable,
                "-P",
                "-m",
                "sandkeeper.gate.worker",
                str(board.directory),
                name,
                str(timeout or 0),
            ]
            with board.log(name).open("ab") as log:
                out = sys.stderr if show_output else log
                process = subprocess.Popen([*command, *arguments], cwd=directory, env=env, stdout=out, stderr=out)
            running.append((name, process))

        try:
            for _ in range(workers):
                start()
            while running:
                running.rotate()
                name, process = running[0]
                with suppress(subprocess.TimeoutExpired):
                    code = process.wait(0.05)
                    running.popleft()
                    if results.add(board.events(name), code, _tail(board.log(name))):
                        start()
        except KeyboardInterrupt:
            places = (_whereabouts(board.events(name)) for name, _ in running)
            raise Stopped(*(f"{each.location} {each.heading}{_in(step)}" for each, step in places if each)) from None
        finally:
            board.stop()
            for _, process in running:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_TO_CLEAN_UP)
                process.kill()
                # A Ctrl-C can leave Popen's lock taken, and a wait with no limit would then hang.
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_TO_CLEAN_UP)
        return results.verdict()


class _Results:
    def __init__(self) -> None:
        self.plan: dict[str, Any] = {}
        self.planned: dict[str, Scenario] = {}
        self.ran: dict[str, Scenario] = {}
        self.withdrawn: set[str] = set()
        self.problems: list[str] = []
        self.complaints: list[str] = []

    def add(self, events: list[dict[str, Any]], code: int, log: str) -> bool:
        """Take in an ended worker's report. True if a scenario ended it, so that another should go on."""
        if not events and code == 2:
            reason = log.partition("error: ")[2] or "see above"
            raise UsageError(f"behave refused its arguments: {reason}", "See `behave --help`.")
        for event in events:
            if event["event"] == "plan":
                self.plan = event
                self.planned = {each["id"]: Scenario.from_json(each) for each in event["scenarios"]}
            elif event["event"] == "result":
                self.ran[event["scenario"]["id"]] = Scenario.from_json(event["scenario"])
        last: dict[str, Any] = events[-1] if events else {"event": None}
        how = f"with exit code {code}" if code >= 0 else f"on signal {-code}"
        scenario, step = _whereabouts(events)
        if scenario and last["event"] in ("start", "step"):
            self.ran[scenario.id] = _judge_death(scenario, step, how, log)
            return True
        if last["event"] != "done":
            self.problems.append(f"behave did not get through the suite:\n{log}".rstrip())
            return False
        self.problems += last["problems"]
        self.withdrawn.update(last["withdrawn"])
        if code:
            self.problems.append(f"The behave process ended {how} after the suite.\n{log}".rstrip())
        if last["failed"]:
            self.complaints.append(f"behave failed outside any scenario:\n{log}")
        return False

    def verdict(self) -> Verdict:
        if not self.plan:
            return Verdict(problems=self.problems[:1])
        planned = {key: each for key, each in self.planned.items() if key not in self.withdrawn}
        scenarios = list((planned | self.ran).values())
        for scenario in scenarios:
            scenario.rerun = shlex.join([*_GATE, *self.plan["options"], scenario.location])
        problems = list(dict.fromkeys(self.problems))
        verdict = Verdict(scenarios, problems, [], self.plan["directory"], self.plan["language"], self.plan["options"])
        if verdict.ok:
            if self.complaints:
                problems.append(self.complaints[0])
            elif missed := len(planned.keys() - self.ran.keys()):
                problems.append(f"The run ended before {missed} of its scenarios.")
            elif not verdict.counts["passed"]:
                problems.append("No scenario ran.")
        return verdict


def _whereabouts(events: list[dict[str, Any]]) -> tuple[Scenario | None, dict[str, Any]]:
    """The last scenario that a worker began, and the step that it is in, if any."""
    started = [event["scenario"] for event in events if event["event"] == "start"]
    step = events[-1] if events and events[-1]["event"] == "step" else {}
    return Scenario.from_json(started[-1]) if started else None, step


def _in(step: dict[str, Any]) -> str:
    return f", in `{step['text']}`" if step.get("text") else ""


def _judge_death(scenario: Scenario, step: dict[str, Any], how: str, log: str) -> Scenario:
    if re.search(r"^Timeout \([\d:.]+\)!$", log, re.MULTILINE):
        message, foreseen = "This scenario hung, and its process was ended", bool(tags.time_limit(scenario.tags))
    else:
        message, foreseen = f"The behave process ended {how} during this scenario", tags.CRASHES in scenario.tags
    shows_bug = foreseen and bool(step.get("on_trial")) and not tags.misuse(scenario.tags)
    outcome = Outcome.EXPECTED_FAILURE if shows_bug and tags.EXPECTED_FAIL in scenario.tags else Outcome.ERROR
    return replace(scenario, outcome=outcome, message=f"{message}{_in(step)}.", output=log, shows_bug=shows_bug)


def _tail(log: Path) -> str:
    lines = log.read_text(errors="backslashreplace").splitlines()
    # A stack dump starts with its cause, however long it is.
    cause = [line for line in lines[:-_LOG_LINES] if line.startswith("Timeout (")]
    return "\n".join(line for line in cause + lines[-_LOG_LINES:] if not line.startswith("USING RUNNER")).strip()
