"""Which scenarios hold up which guarantee, and the Markdown page that says so."""

import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sandkeeper.gate import tags
from sandkeeper.gate.docs import markdown
from sandkeeper.gate.errors import GateError
from sandkeeper.gate.verdict import Outcome, Scenario

_FORMAT = "It lists [[guarantee]] tables, each with a name, a tag and a promise, all text."


@dataclass(frozen=True)
class Guarantee:
    name: str
    tag: str
    promise: str
    scenarios: list[Scenario]


def load(path: Path, scenarios: list[Scenario]) -> list[Guarantee]:
    try:
        tables = tomllib.loads(path.read_text("utf-8"))["guarantee"]
        return [
            Guarantee(
                table["name"].strip(),
                table["tag"].removeprefix("@"),
                table["promise"].strip(),
                [scenario for scenario in scenarios if table["tag"].removeprefix("@") in scenario.tags],
            )
            for table in tables
        ]
    except KeyError as error:
        raise GateError(f"{path} lacks the key {error}.", _FORMAT) from error
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise GateError(f"Cannot read {path}: {error}", _FORMAT) from error


def grouped(scenarios: Iterable[Scenario], key: Callable[[Scenario], str]) -> list[list[Scenario]]:
    groups: dict[str, list[Scenario]] = {}
    for scenario in scenarios:
        groups.setdefault(key(scenario), []).append(scenario)
    return list(groups.values())


def by_feature_and_rule(scenarios: Iterable[Scenario]) -> list[list[list[Scenario]]]:
    features = grouped(scenarios, lambda scenario: scenario.path)
    return [grouped(feature, lambda scenario: scenario.rule) for feature in features]


def state(scenarios: list[Scenario]) -> str:
    """How scenarios that were run stand as a whole. A re-created defect alone proves nothing of ours."""
    if any(scenario.outcome.is_red for scenario in scenarios):
        return "broken"
    if any(scenario.open_bug for scenario in scenarios):
        return "open bug"
    return "holds" if any(scenario.outcome is Outcome.PASSED for scenario in scenarios) else "not checked"


def render(guarantees: list[Guarantee]) -> str:
    if bare := [f"{each.name} (@{each.tag})" for each in guarantees if not each.scenarios]:
        hint = "Put its tag on a Feature, Rule, Scenario or Examples block."
        raise GateError(f"No scenario holds up: {', '.join(bare)}.", hint)
    rows = [[each.name, each.promise, str(len(each.scenarios)), ", ".join(_bugs(each))] for each in guarantees]
    return markdown.page(
        "# Guarantees",
        "Generated from the features by `python -m sandkeeper.gate.docs guarantees`. Do not edit.",
        markdown.table(["Guarantee", "Promise", "Scenarios", "Bugs"], rows),
        *(block for guarantee in guarantees for block in _section(guarantee)),
    )


def _section(guarantee: Guarantee) -> Iterator[str]:
    yield f"## {markdown.text(guarantee.name)}"
    yield markdown.text(guarantee.promise)
    if bugs := _bugs(guarantee):
        yield "Bugs behind it:"
        yield "\n".join(f"- `{issue}`: {_history(issue, guarantee)}" for issue in bugs)
    for rules in by_feature_and_rule(guarantee.scenarios):
        first = rules[0][0]
        yield f"### {markdown.text(first.feature)}"
        yield markdown.text(first.feature_prose)
        yield f"From `{first.path}`."
        for rule in rules:
            yield f"#### {markdown.text(rule[0].rule)}" if rule[0].rule else ""
            yield markdown.text(rule[0].rule_prose)
            yield "\n".join(map(_item, grouped(rule, lambda scenario: scenario.name)))


def _item(rows: list[Scenario]) -> str:
    notes = [f"{len(rows)} examples"] if len(rows) > 1 else []
    notes += sorted({f"bug `{issue}`" for row in rows for issue in row.issues})
    return f"- {markdown.text(rows[0].name)}" + (f" ({', '.join(notes)})" if notes else "")


def _bugs(guarantee: Guarantee) -> list[str]:
    return sorted({issue for scenario in guarantee.scenarios for issue in scenario.issues})


def _history(issue: str, guarantee: Guarantee) -> str:
    scenarios = [scenario for scenario in guarantee.scenarios if issue in scenario.issues]
    if any(scenario.open_bug for scenario in scenarios):
        return "open"
    if any(tags.EXPECTED_FAIL in scenario.tags for scenario in scenarios):
        return "fixed; every run re-creates the defect and catches it"
    return "fixed"
