"""Which lines each case runs. Tracing is slow, so a trace is kept, and follows edits to the source."""

import hashlib
import json
import sys
from difflib import SequenceMatcher
from functools import cache

# Those run other programs than the parts that are mutated, or repeat other cases at length.
LEFT_OUT = ("features/conform/", "features/gate/", "features/hunt/", "features/portable/", "features/sweeps/")


def trace_all(harness, folder, pool):
    """Each case that passes unmutated, with its seconds and its lines. A file is run again when it has changed."""
    folder.mkdir(parents=True, exist_ok=True)
    found = [*harness.copy.glob("tests/test_*.py"), *harness.copy.glob("features/**/*.feature")]
    files = sorted(str(path.relative_to(harness.copy)) for path in found)
    wanted = [file for file in files if not file.startswith(LEFT_OUT)]
    cases = {}
    for traced in pool.map(lambda file: _trace(harness, folder, file), wanted):
        cases |= traced
    return {case: row for case, row in cases.items() if row["outcome"] == "passed"}


def _trace(harness, folder, file):
    saved = folder / f"{_digest(harness.copy / file)}.json"
    if not saved.exists():
        print(f"Tracing {file}", flush=True)
        run = harness.run("trace", [file], 100)
        # pytest exits with 5 when a file holds only sweeps, and behave fails when this machine can run no scenario.
        all_skipped = {row["outcome"] for row in run.cases.values()} == {"skipped"}
        if run.code not in (0, 5) and not all_skipped:
            sys.exit(f"{run.output}\n{file} fails without a mutant.")
        ran = {source for row in run.cases.values() for source in row.get("lines", {})}
        sources = {source: _keep(harness.copy / source, folder) for source in ran}
        saved.write_text(json.dumps({"cases": run.cases, "sources": sources}))

    trace = json.loads(saved.read_text())
    for row in trace["cases"].values():
        for source, lines in row.get("lines", {}).items():
            moved = _moved(folder / trace["sources"][source], harness.copy / source)
            row["lines"][source] = sorted({new for old in lines for new in moved.get(old, ())})
    return trace["cases"]


def _keep(source, folder):
    name = f"{_digest(source)}.txt"
    (folder / name).write_bytes(source.read_bytes())
    return name


def _digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]


@cache
def _moved(then, now):
    """Give the lines that stand now where each line stood then."""
    old = then.read_text().splitlines()
    new = now.read_text().splitlines() if now.exists() else []
    moved = {}
    for verb, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        for at in range(old_start, old_end):
            same = [new_start + at - old_start + 1]
            moved[at + 1] = same if verb == "equal" else range(new_start + 1, new_end + 1)
    return moved
