"""`make mutate`: how many of a sample of faults do the tests and the scenarios notice? See reports/mutation.md."""

import argparse
import json
import os
import re
import sys
import tempfile
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from functools import partial
from itertools import islice
from pathlib import Path

from cases import ADAPTERS, CORE
from harness import Harness
from mutants import choose_cases, draw, note_oddness, places
from traces import trace_all

HERE = Path(__file__).resolve().parent
REPORTS = HERE.parents[1] / "reports"
EQUIVALENT = tomllib.loads((HERE / "equivalent.toml").read_text())["mutant"]
# Most mutants die in the first few cases, so those of both kinds run before the rest of either.
FIRST = 6
# Cases that take under this many seconds are all run. Many check values, and so run no line that a mutant is on.
QUICK = 0.04


def is_equivalent(mutant):
    old, new = map(squeezed, mutant.change())
    for each in EQUIVALENT:
        if fnmatch(mutant.file, f"*/{each['file']}"):
            for found in re.finditer(re.escape(squeezed(each["was"])), old):
                if new == old[: found.start()] + squeezed(each["now"]) + old[found.end() :]:
                    return True
    return False


def squeezed(text):
    return "".join(text.split())


def runs(harness, traces, cases, mutant=None):
    """One run for the tests and one for the scenarios, beginning with the first case's kind."""
    for kind in dict.fromkeys(case.partition("/")[0] for case in cases):
        batch = [case for case in cases if case.startswith(kind)]
        yield harness.run("judge", batch, sum(traces[case]["seconds"] for case in batch), mutant)


def judge(harness, traces, mutant, cap):
    """The verdict, and the case that gave it. A mutant that breaks an import is killed before any case starts."""
    if is_equivalent(mutant):
        return "equivalent", None
    cases = choose_cases(mutant, traces, cap)
    quick = [case for case, row in traces.items() if row["seconds"] < QUICK and case not in cases]
    for some in (cases[:FIRST], cases[FIRST : 4 * FIRST] + quick, cases[4 * FIRST :]):
        for run in runs(harness, traces, some, mutant):
            if run.code is None:
                return "undecided", run.culprit
            if run.code and not run.culprit and "Error" not in run.output:
                sys.exit(f"{run.output}\nThe cases could not be run.")
            if run.code:
                return "killed", run.culprit
    return "survived", None


def row_for(harness, traces, cap, dead, mutant):
    """Judge a mutant, unless it is among the `dead` of an earlier run."""
    was, now = mutant.change()
    if row := dead.get((mutant.file, mutant.line, now)):
        return row
    verdict, case = judge(harness, traces, mutant, cap)
    change = f"\n    - {was}\n    + {now}" if verdict in ("survived", "undecided") else ""
    print(f"{verdict} {mutant.file}:{mutant.line} {case or ''}{change}", flush=True)
    return {"file": mutant.file, "line": mutant.line, "was": was, "now": now, "verdict": verdict, "by": case}


def main():
    parser = argparse.ArgumentParser(prog="make mutate", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="another sample (default: 1)")
    parser.add_argument("--size", type=int, default=200, help="mutants to draw (default: 200)")
    parser.add_argument("--cap", type=int, default=100, help="the most cases to run for a mutant (default: 100)")
    parser.add_argument("--again", action="store_true", help="run only those that this seed's last run did not kill")
    parser.add_argument("--adapters", action="store_true", help="mutate capture/ and transaction/, and not the core")
    parser.add_argument("--workers", type=int, default=len(os.sched_getaffinity(0)), help="default: one for each core")
    options = parser.parse_args()
    report = REPORTS / f"mutation-{options.seed}.json"
    if options.again and not report.exists():
        parser.error(f"There is no {report} to go by.")
    earlier = json.loads(report.read_text()) if options.again else []
    dead = {(row["file"], row["line"], row["now"]): row for row in earlier if row["verdict"] == "killed"}

    with (
        tempfile.TemporaryDirectory(prefix="sandkeeper-mutation-") as work,
        ThreadPoolExecutor(options.workers) as pool,
    ):
        harness = Harness(HERE.parents[1], Path(work))
        traces = trace_all(harness, REPORTS / "mutation-traces", pool)
        found = places(harness.copy, ADAPTERS if options.adapters else CORE)
        print(f"{len(traces)} cases pass without a mutant. There are {len(found)} places to mutate.", flush=True)
        note_oddness(traces)
        mutants = islice(draw(harness.copy, found, options.seed), options.size)
        rows = list(pool.map(partial(row_for, harness, traces, options.cap, dead), mutants))
        killers = {row["by"] for row in rows if row not in earlier} & traces.keys()
        report.write_text(json.dumps(rows, indent=1) + "\n")
        for run in runs(harness, traces, sorted(killers)):
            if run.code != 0:
                sys.exit(f"{run.output}\n{run.culprit} fails without a mutant too, so there is no score.")

    counts = Counter(row["verdict"] for row in rows)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    if judged := len(rows) - counts["equivalent"]:
        print(f"Score: {counts['killed']} of {judged}, {counts['killed'] / judged:.1%}")


main()
