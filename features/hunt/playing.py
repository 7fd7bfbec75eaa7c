"""Playing the specification's steps without behave's runner, and making up histories of them."""

import random
import re
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from behave.runner import the_step_registry as registry
from behave.runner_util import load_step_modules

from hunt import moves
from hunt.oracles import AFTER_EACH, AT_THE_END, ORACLES
from support import vocabulary  # noqa: F401
from support.story import Story

FEATURES = Path(__file__).parents[1]
KINDS = {"worktree": 8, "branch": 1, "dirty": 1, "copy": 1, "isolated": 3, "turns": 2, "target": 2, "checkout": 1}


class Unplayable(Exception):
    """A step cannot be done, as when there is nothing to commit."""


class Finding(NamedTuple):
    steps: tuple[str, ...]
    oracle: str
    message: str


class Player:
    """Stands in for behave's context."""

    def __init__(self):
        if not registry.steps["step"]:
            load_step_modules([str(FEATURES / "steps")])
        self.story, self.told = Story({}), []
        self.story.stop_tracing()
        self.scenario = SimpleNamespace(skip=self._skip)

    def _skip(self, reason):
        raise Unplayable(reason)

    @staticmethod
    def find(text):
        return registry.find_match(SimpleNamespace(step_type="given", name=text))

    def execute_steps(self, line):
        if not (match := self.find(line.removeprefix("Given "))):
            raise LookupError(f"The specification has no step {line!r}")
        match.func(self, **{each.name: each.value for each in match.arguments})

    def play(self, text):
        lacks_a_box = re.match("the agent|a process|another command|the sandbox's", text) and not self.story.witness.box
        if lacks_a_box or (text == moves.ISOLATED and moves.BUBBLEWRAP not in self.told):
            raise Unplayable(text)
        try:
            self.execute_steps(text)
        except (AssertionError, OSError) as error:
            raise Unplayable(f"{text}: {error}") from error
        self.told.append(text)

    def judge(self, wordings):
        for wording in wordings:
            try:
                ORACLES[wording](self.story.witness, self.told)
            except AssertionError as error:
                return Finding(tuple(self.told), wording, str(error).strip())
        return None


@contextmanager
def playing(steps):
    player = Player()
    try:
        for text in steps:
            player.play(text)
        yield player
    finally:
        player.story.close(finished=False)


def replay(steps, oracle):
    with suppress(Unplayable), playing(steps) as player:
        return player.judge([oracle]) if player.story.witness.acts else None
    return None


def _pick(chance, weights):
    return chance.choices(list(weights), list(weights.values()))[0]


def _opening(chance, kind):
    if kind in moves.TARGETED:
        return [moves.REMOTE, moves.WATCHED, *moves.TARGETED[kind]]
    steps = [_pick(chance, moves.REPOSITORIES)]
    is_plain = steps == [moves.PLAIN]
    steps += [moves.HOOK] * (chance.random() < 0.15)
    steps += [moves.LINKED] * (is_plain and chance.random() < 0.25)
    steps += [moves.BUILT] * (chance.random() < (0.8 if kind in ("isolated", "turns") else 0.1))
    steps += [chance.choice(moves.SHARES)] if kind == "isolated" else []
    steps += [moves.WATCHED]
    steps += ['the user writes "user 0" to "README.md"'] * (kind in ("dirty", "copy"))
    return steps + moves.SANDBOXES.get(kind, [moves.HOST])


def _is_open(move, player):
    witness, said = player.story.witness, " ".join(player.told)
    states = {"host": moves.HOST in said, "sandbox": witness.box, "rescue": witness.agent and not witness.box}
    states["companion"] = witness.companion
    return all(states.get(need, need in said) for need in move.needs.split(", "))


def _in_some_manner(chance, text):
    """A command may be previewed, undone, or stopped and tried again."""
    line = moves.command_in(text) or ""
    call = chance.choice(list(moves.CALLS))
    retried = moves.RETRIED.format(
        line, chance.choice(["dies", "dies", "fails"]), chance.randint(1, moves.CALLS[call]), call
    )
    manners = {text: 10}
    if re.match("sandkeeper (land|apply|sync|restore|revert|undo|remove --merged)", line):
        manners[moves.PREVIEWED.format(line)] = 1.5
    if re.match("sandkeeper (land|apply|sync|restore)", line) and " --" not in line.removesuffix(" --merge"):
        manners[moves.UNDONE.format(line)] = 1
    if re.match("sandkeeper (land|apply|sync|remove)", line):
        manners[retried] = 2
    return _pick(chance, manners)


def explore(seed, number, kinds=tuple(KINDS), without=()):
    """Play one history until an oracle fails. A move that cannot be done is left out."""
    chance = random.Random(f"{seed} {number}")
    kind = _pick(chance, {kind: KINDS[kind] for kind in kinds})
    chosen = moves.STAPLES + [move for move in moves.EXTRAS if chance.random() < 0.5 or ", " in move.needs]
    endings = ["land box", "land box", "remove box"]
    if kind in moves.TARGETED:
        chosen, endings = moves.PULL_REQUESTS, ["sync box --merge", "remove --merged", "remove box"]
    chosen = [move for move in chosen if move.name not in without]
    with suppress(Unplayable), playing(_opening(chance, kind)) as player:
        witness = player.story.witness

        def texts():
            for serial in range(1, chance.randint(8, 22)):
                move = _pick(chance, {move: move.weight for move in chosen if _is_open(move, player)})
                yield _in_some_manner(chance, chance.choice(move.wordings).replace("#", str(serial)))
            last = chance.choice(endings) if witness.box else "log"
            yield f"the user tries `sandkeeper {last}`"

        for text in texts():
            try:
                player.play(text)
            except Unplayable:
                if text.startswith("a turn"):
                    player.execute_steps("the turn ends")
                continue
            if "`" in text and (finding := player.judge(AFTER_EACH)):
                return finding
            # The markers of a conflict belong to nobody.
            if "sync" in text and witness.last.code == 4:
                return None
        return player.judge(AT_THE_END)
    return None
