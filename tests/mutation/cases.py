"""Runs tests or scenarios inside the confinement: `cases.py REPORT trace|judge CASE...`.

REPORT gets a line of JSON as each case starts, and another as it ends. `judge` stops at the first failure.
`trace` goes on, and ends with the lines that each case ran in this process.
"""

import json
import os
import sys
from collections import defaultdict
from contextlib import contextmanager

CORE = ("src/sandkeeper/domain", "src/sandkeeper/checkpoints", "src/sandkeeper/work")
ADAPTERS = ("src/sandkeeper/adapters/capture", "src/sandkeeper/adapters/transaction")


class Recorder:
    def __init__(self, report, tracer):
        self.report, self.tracer, self.outcome = report, tracer, None

    def post(self, **row):
        with open(self.report, "a") as file:
            print(json.dumps(row), file=file)

    @contextmanager
    def running(self, case):
        self.post(case=case, outcome="started")
        self.outcome, before = "passed", sum(os.times()[:4])
        if self.tracer:
            self.tracer.switch_context(case)
        yield
        self.post(case=case, outcome=self.outcome, seconds=sum(os.times()[:4]) - before)

    def post_lines(self):
        data, lines = self.tracer.get_data(), defaultdict(lambda: defaultdict(list))
        for file in data.measured_files():
            for line, cases in data.contexts_by_lineno(file).items():
                for case in filter(None, cases):
                    lines[case][os.path.relpath(file)].append(line)
        for case, ran in lines.items():
            self.post(case=case, lines=ran)


def run_tests(cases, recorder):
    import pytest

    class Plugin:
        @pytest.hookimpl(wrapper=True)
        def pytest_runtest_protocol(self, item):
            with recorder.running(item.nodeid):
                return (yield)

        def pytest_runtest_logreport(self, report):
            if not report.passed:
                recorder.outcome = report.outcome

    options = ["-q", "--assert=plain", "--tb=short", "-m", "not sweep", *([] if recorder.tracer else ["-x"])]
    return pytest.main([*options, *cases], [Plugin()])


def run_scenarios(cases, recorder):
    from behave.__main__ import main
    from behave.model import Scenario

    def run(scenario, runner, run=Scenario.run):
        if not scenario.should_run(runner.config):
            return run(scenario, runner)
        with recorder.running(str(scenario.location)):
            failed = run(scenario, runner)
            recorder.outcome = "failed" if failed else "skipped" if scenario.status == "skipped" else "passed"
        return failed

    Scenario.run = run
    return main([*([] if recorder.tracer else ["--stop"]), *cases])


def start_tracing():
    from coverage import Coverage

    # Imported first, so that no case is credited with the lines that run on import.
    import sandkeeper.cli.main
    import sandkeeper.wiring.ports  # noqa: F401

    tracer = Coverage(data_file=None, config_file=False, include=[f"{part}/*" for part in (*CORE, *ADAPTERS)])
    tracer.start()
    # The suite asks for the tracer only to stop it in `untraced` cases, whose lines are wanted here too.
    Coverage.current = lambda: None
    return tracer


def main(report, mode, *cases):
    recorder = Recorder(report, start_tracing() if mode == "trace" else None)
    code = (run_tests if cases[0].startswith("tests/") else run_scenarios)(cases, recorder)
    if recorder.tracer:
        recorder.tracer.stop()
        recorder.post_lines()
    return code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
