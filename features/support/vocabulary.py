"""The typed parameters of steps."""

import codecs
import os

import parse
from behave import register_type
from parse_type import TypeBuilder

from sandkeeper.domain.settings import parse_duration, parse_size


@parse.with_pattern(r'"[^"]*"')
def text(quoted):
    r"""Escapes such as \n and \xff stand for their bytes."""
    return os.fsdecode(codecs.escape_decode(quoted[1:-1].encode())[0])


@parse.with_pattern(r"`[^`]*`")
def _line(quoted):
    return quoted[1:-1]


@parse.with_pattern(r'the user|the source|the agent|the sandbox|(?:agent|sandbox) "[^"]+"')
def _place(words):
    """The user works in the source, and an agent in its sandbox."""
    if '"' in words:
        return lambda world: world.boxes[words.split('"')[1]]
    return lambda world: world.source if words in ("the user", "the source") else world.box


@parse.with_pattern(r"\d+ [a-z]+")
def _duration(words):
    return parse_duration(words, "The step's duration")


@parse.with_pattern(r"\d+ [kMG]?B")
def _size(words):
    return parse_size(words, "The step's size")


FAULTS = {
    "fails once": lambda faults, pattern, nth: faults.fail(pattern, nth=nth),
    "fails from then on": lambda faults, pattern, nth: faults.fail(pattern, nth=nth, lasting=True),
    "finds the disk full": lambda faults, pattern, nth: faults.fail(pattern, nth=nth, code=28),
    "times out": lambda faults, pattern, nth: faults.time_out(pattern, nth=nth),
    "is interrupted": lambda faults, pattern, nth: faults.interrupt(pattern, nth=nth),
    "dies": lambda faults, pattern, nth: faults.die(pattern, nth=nth),
}

register_type(
    Text=text,
    Line=_line,
    Place=_place,
    Duration=_duration,
    Size=_size,
    Kind=TypeBuilder.make_enum({"worktree": {}, "copy": {"copy": True}}),
    Fault=TypeBuilder.make_choice(list(FAULTS)),
)
