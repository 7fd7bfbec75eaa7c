"""The last run of the gate as one self-contained HTML page."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import jinja2

from sandkeeper.gate import tags
from sandkeeper.gate.docs import guarantees
from sandkeeper.gate.errors import GateError
from sandkeeper.gate.terminal import printable
from sandkeeper.gate.verdict import Scenario, Verdict

T = TypeVar("T")


@dataclass(frozen=True)
class Coverage:
    name: str
    percent: float
    missing_lines: int
    missing_branches: int


def render(guarantees_path: Path, reports: Path) -> str:
    verdict = _read(reports / "gate.json", Verdict.from_json, "Run `sandkeeper gate` first.")
    coverage_path = reports / "coverage.json"
    coverage = _read(coverage_path, _coverage, "Run `coverage json`.") if coverage_path.exists() else []
    promised = guarantees.load(guarantees_path, verdict.scenarios) if guarantees_path.exists() else []
    grid = _grid(verdict.scenarios)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sandkeeper.gate.docs", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        verdict=verdict,
        guarantees=promised,
        anchors={scenario.id: f"s{number}" for number, scenario in enumerate(verdict.scenarios)},
        grid=grid,
        operations=sorted({operation for operation, _ in grid}),
        faults=sorted({fault for _, fault in grid}),
        coverage=coverage,
        state=guarantees.state,
        by_feature_and_rule=guarantees.by_feature_and_rule,
    )
    return printable(page)


def _grid(scenarios: list[Scenario]) -> dict[tuple[str, str], list[Scenario]]:
    grid = defaultdict(list)
    for scenario in scenarios:
        for operation in tags.suffixes(scenario.tags, "op_"):
            for fault in tags.suffixes(scenario.tags, "fault_"):
                # behave writes the spaces of an Examples value as underscores in a tag.
                grid[operation.replace("_", " "), fault.replace("_", " ")].append(scenario)
    return dict(grid)


def _coverage(data: Any) -> list[Coverage]:
    """The total, then each file, the least covered first."""

    def row(name: str, summary: Any) -> Coverage:
        missing = summary["missing_lines"], summary.get("missing_branches", 0)
        return Coverage(name, float(summary["percent_covered"]), *missing)

    files = [row(name, file["summary"]) for name, file in data["files"].items()]
    return [row("Total", data["totals"]), *sorted(files, key=lambda file: file.percent)]


def _read(path: Path, parse: Callable[[Any], T], hint: str) -> T:
    try:
        return parse(json.loads(path.read_bytes()))
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise GateError(f"Cannot read {path}: {error}", hint) from error
