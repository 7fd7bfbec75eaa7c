"""Checks that a claimed fix is proved, and that a change has not removed the evidence of a bug.

Both read the feature files themselves, so that no filter on the run can hide a scenario from them.
"""

import os
import subprocess
from collections.abc import Iterator

from sandkeeper.gate import catalog, tags
from sandkeeper.gate.errors import GateError, UsageError
from sandkeeper.gate.verdict import Outcome, Scenario, Verdict


def check(verdict: Verdict, fixes: list[str], since: str | None) -> None:
    """Add to the verdict's problems and warnings. `since` is a commit from `resolve`."""
    try:
        written = catalog.read_directory(verdict.directory, verdict.language)
    except GateError as error:
        verdict.problems.append(str(error))
        return
    for scenario in written:
        scenario.message = "It was left out of this run."
    now = list({scenario.id: scenario for scenario in written + verdict.scenarios}.values())
    for issue in fixes:
        verdict.problems += (f"--fixes {issue}: {problem}" for problem in _unproved(issue, now))
    if since:
        before = [each for each in _scenarios_at(since, verdict) if tags.ISSUE in each.tags or each.issues]
        heirs = _heirs(before, now)
        for old in before:
            new = heirs.get(old.id)
            if problem := _hidden(old, new):
                verdict.problems.append(f"--since: {old.id} {problem}")
            elif new and _steps(old) != _steps(new):
                verdict.warnings.append(f"--since: the steps of {new.id} have changed.")


def resolve(revision: str) -> str:
    return _git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()


def _unproved(issue: str, now: list[Scenario]) -> Iterator[str]:
    tagged = [scenario for scenario in now if issue in scenario.issues]
    for scenario in tagged:
        if scenario.open_bug:
            yield f"{scenario.id} is still tagged @{tags.EXPECTED_FAIL}."
        elif scenario.outcome is Outcome.SKIPPED:
            yield f"{scenario.id} did not run. {scenario.message}"
    if not any(scenario.outcome is Outcome.PASSED for scenario in tagged):
        yield f"no scenario tagged @{tags.ISSUE_PREFIX}{issue} passes."


def _hidden(old: Scenario, new: Scenario | None) -> str | None:
    if new is None:
        return "has been deleted."
    if lost := [tag for tag in old.tags if tag.startswith(tags.ISSUE) and tag not in new.tags]:
        return f"has lost @{' @'.join(lost)}."
    if tags.EXPECTED_FAIL in new.tags and tags.EXPECTED_FAIL not in old.tags:
        return f"has gained @{tags.EXPECTED_FAIL}."
    if new.outcome is Outcome.SKIPPED:
        return f"did not run. {new.message}"
    return None


def _heirs(before: list[Scenario], now: list[Scenario]) -> dict[str, Scenario]:
    """Pair old scenarios with what they have become, the closest first, so that none stands in for two.

    A scenario may move, and may change its name or its steps but not both. A row keeps its values.
    """
    pairs = [
        (old, new)
        for old in before
        for new in now
        if (old.name == new.name and old.example.items() <= new.example.items())
        or (old.issues == new.issues and _steps(old) == _steps(new) and _values(old) <= _values(new))
    ]
    heirs: dict[str, Scenario] = {}
    taken = set()
    for old, new in sorted(pairs, key=lambda pair: _likeness(*pair), reverse=True):
        if old.id not in heirs and new.id not in taken:
            heirs[old.id] = new
            taken.add(new.id)
    return heirs


def _likeness(old: Scenario, new: Scenario) -> tuple[bool, ...]:
    return (
        old.issues == new.issues,
        old.title == new.title,
        _steps(old) == _steps(new),
        old.path == new.path,
        old.tags == new.tags,
    )


def _steps(scenario: Scenario) -> list[tuple[str, str]]:
    return [(step.text, step.argument) for step in scenario.steps]


def _values(scenario: Scenario) -> set[str]:
    return set(scenario.example.values())


def _scenarios_at(commit: str, verdict: Verdict) -> Iterator[Scenario]:
    listing = _git("ls-tree", "-r", "-z", "--name-only", commit, ".", verdict.directory).split(b"\0")
    paths = [os.fsdecode(path) for path in listing if path.endswith(b".feature")]
    # Feature files elsewhere belong to other suites, unless this one has moved since.
    homes = tuple(os.path.join(os.path.abspath(home), "") for home in (verdict.directory, "features"))
    for path in [path for path in paths if os.path.abspath(path).startswith(homes)] or paths:
        source = _git("cat-file", "blob", f"{commit}:./{path}")
        try:
            yield from catalog.read(source, path, verdict.language)
        except GateError:
            verdict.warnings.append(f"--since: {path} was not valid then, so it is not compared.")


def _git(*arguments: str) -> bytes:
    hint = "--since needs git, a repository, and a revision that has been fetched."
    try:
        return subprocess.run(["git", *arguments], capture_output=True, check=True).stdout
    except subprocess.CalledProcessError as error:
        reason = error.stderr.decode(errors="replace").strip()
        raise UsageError(f"git cannot read {arguments[-1].removesuffix('^{commit}')}: {reason}", hint) from error
    except OSError as error:
        raise UsageError(f"Cannot run git: {error.strerror}", hint) from error
