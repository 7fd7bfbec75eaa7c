"""A seeded sample of Cosmic Ray's mutants, and the order in which to try cases on one."""

import ast
import random
import re
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    original: str
    source: str

    def change(self):
        """The first line that differs, as it was and as it is. These outlast edits to the rest of the file."""
        pairs = zip(self.original.splitlines(), self.source.splitlines(), strict=False)
        return next((old.strip(), new.strip()) for old, new in pairs if old != new)


def places(root, parts):
    """Each stretch of code that runs, with the mutations that Cosmic Ray has for it."""
    operators = [operator() for operator in map(get_operator, sorted(operator_names())) if not operator.arguments()]
    found = defaultdict(list)
    for path in sorted(path for part in parts for path in (root / part).rglob("*.py")):
        text = path.read_text()
        nodes, spared = list(ast_nodes(get_ast(text))), list(_only_for_type_checkers(ast.parse(text)))
        for operator in operators:
            spans = (span for node in nodes for span in operator.mutation_positions(node))
            for occurrence, (start, end) in enumerate(spans):
                if not any(first <= start < last for first, last in spared):
                    found[str(path.relative_to(root)), start, end].append((operator, occurrence))
    return found


def _only_for_type_checkers(tree):
    for node in ast.walk(tree):
        spared = [getattr(node, "annotation", None), getattr(node, "returns", None)]
        if isinstance(node, ast.ClassDef) and any(ast.unparse(base).startswith("Protocol") for base in node.bases):
            spared.append(node)
        for each in filter(None, spared):
            yield (each.lineno, each.col_offset), (each.end_lineno, each.end_col_offset)


def draw(root, found, seed):
    """One mutant for each place, or the eleven ways to break each `/` between paths would swamp the rest."""
    chance = random.Random(seed)
    for place in chance.sample(sorted(found), len(found)):
        file, (line, _), _ = place
        original = (root / file).read_text()
        source = mutate_code(original, *chance.choice(found[place]))
        if _is_another_program(original, source):
            yield Mutant(file, line, original, source)


def _is_another_program(original, source):
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "mutant", "exec")
    except SyntaxError:
        return False
    return source != original


@cache
def _functions(text):
    """The lines of each function, with its decorators, and those of its body. The innermost comes first."""
    nodes = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    return [
        (
            range(min(each.lineno for each in (node, *node.decorator_list)), node.end_lineno + 1),
            range(node.body[0].lineno, node.end_lineno + 1),
        )
        for node in reversed(nodes)
    ]


def _lines_that_tell(mutant):
    """Sets of lines, the nearest first. A line that runs on import stands for the code that uses it."""
    yield {mutant.line}
    yield from (set(body) for whole, body in _functions(mutant.original) if mutant.line in whole)
    lines = mutant.original.splitlines()
    if names := re.findall(r"\w+", re.match(r"[\w, ]*", lines[mutant.line - 1])[0]):
        yield {at for at, text in enumerate(lines, 1) if set(names) & set(re.findall(r"\w+", text))}
    yield set(range(len(lines) + 1))


def _def_above(mutant):
    above = "\n".join(mutant.original.splitlines()[: mutant.line])
    return "".join(re.findall(r"def( \w+)", above)[-1:])


def note_oddness(traces):
    """A case that runs lines that few others do, in any file, is likely to bring unusual values to the rest."""
    ran = {
        case: [(file, line) for file, lines in row.get("lines", {}).items() for line in lines]
        for case, row in traces.items()
    }
    counts = Counter(line for lines in ran.values() for line in lines)
    for case, lines in ran.items():
        traces[case]["oddness"] = sum(1 / counts[line] for line in lines)


def choose_cases(mutant, traces, cap):
    """Those that run the mutant's line: first the ones that run most of its file's rare lines for their time.

    A line counts for half as much after each chosen case that runs it, so that the choice is varied. A case whose
    name has a word of the line, or of its function's name, counts for more.
    """
    bodies = {line for _, body in _functions(mutant.original) for line in body}
    ran = {case: bodies.intersection(row.get("lines", {}).get(mutant.file, ())) for case, row in traces.items()}
    covering = ([case for case in ran if ran[case] & lines] for lines in _lines_that_tell(mutant))
    left = next(filter(None, covering), list(ran))
    counts = Counter(line for case in left for line in ran[case])
    worth = {line: 1 / count / (1 + abs(line - mutant.line) / 10) for line, count in counts.items()}

    words = set(re.findall(r"[a-z]{6,}", mutant.original.splitlines()[mutant.line - 1] + _def_above(mutant)))

    def promise(case):
        named = 5 if any(word in case for word in words) else 1
        lines = sum(map(worth.get, ran[case])) + traces[case]["oddness"] / 100
        return named * lines / (traces[case]["seconds"] + 0.05)

    chosen = []
    while left and len(chosen) < cap:
        left.remove(best := max(left, key=promise))
        chosen.append(best)
        worth |= {line: worth[line] / 2 for line in ran[best]}
    return chosen
