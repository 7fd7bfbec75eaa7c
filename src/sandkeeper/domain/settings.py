"""Settings, and the forms in which people type them."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, TypedDict

from sandkeeper.domain.errors import UsageError

Duration = float | str | timedelta

DAY = 86400.0
_SECONDS = {
    unit: seconds
    for units, seconds in (
        ("ms", 0.001),
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hr hrs hour hours", 3600),
        ("d day days", DAY),
        ("w week weeks", 7 * DAY),
    )
    for unit in units.split()
}
_NUMBER = r"(\d{1,15}(?:\.\d{1,15})?|\.\d{1,15})"


def _bad(name: str, value: object, forms: str) -> UsageError:
    return UsageError(f"{name} cannot be {str(value)[:80]!r}.", f"Give {forms}.")


def parse_duration(value: Duration, name: str) -> float:
    """Seconds, from `7d`, `90 min`, `1h30m` or a bare number of seconds."""
    seconds = 0.0
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
    elif isinstance(value, int | float):
        seconds = value
    elif re.fullmatch(_NUMBER, text := str(value).strip().lower()):
        seconds = float(text)
    elif re.fullmatch(rf"(?:{_NUMBER}\s*[a-z]+\s*)+", text):
        parts = re.findall(rf"{_NUMBER}\s*([a-z]+)", text)
        seconds = sum(float(number) * _SECONDS.get(unit, math.nan) for number, unit in parts)
    if not 0 < seconds < math.inf:
        raise _bad(name, value, "a time above zero, such as 30s, 90 min, 1h30m, 7d or 2w")
    return seconds


def parse_size(value: int | str, name: str) -> int:
    """Bytes, from `100M` or `1.5GB`. As in git, k is 1024 however it is spelled."""
    match = re.fullmatch(rf"{_NUMBER}\s*(?:([kmgt])(?:i?b)?|b|bytes)?", str(value).strip().lower())
    if not match:
        raise _bad(name, value, "a size such as 4096, 500k, 100M or 1.5GB")
    return int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " "))


def format_size(size: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if size < 1024:
            return f"{size:.{0 if unit == 'B' else 1}f} {unit}"
        size /= 1024
    return f"{size:.1f} TiB"


def format_duration(seconds: float) -> str:
    unit = next((unit for unit in "dhm" if seconds >= _SECONDS[unit]), "s")
    return f"{max(0, int(seconds / _SECONDS[unit]))}{unit}"


def _count_from(least: int) -> Callable[[int | str, str], int]:
    def parse(value: int | str, name: str) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", str(value).strip()) or int(value) < least:
            raise _bad(name, value, f"a whole number, {least} or more")
        return int(value)

    return parse


def _words(value: str | tuple[str, ...], name: str) -> tuple[str, ...]:
    words = tuple(value.replace(",", " ").split() if isinstance(value, str) else value)
    if not all(re.fullmatch(r"[\w.-]+", word) for word in words):
        raise _bad(name, value, "filter names separated by commas, such as 'lfs, git-crypt'")
    return words


def _command(value: str, _name: str) -> str:
    return value.strip()


class SettingOverrides(TypedDict, total=False):
    """The settings that `Keeper` takes as keyword arguments. They win over `git config`."""

    timeout: Duration
    ttl: Duration
    max_file_size: int | str
    max_capture_size: int | str
    keep_checkpoints: int
    keep_rescues: Duration
    stored_filters: str | tuple[str, ...]
    spares: int
    setup: str
    teardown: str


_PARSERS: dict[str, Callable[[Any, str], Any]] = {
    "timeout": parse_duration,
    "ttl": parse_duration,
    "max_file_size": parse_size,
    "max_capture_size": parse_size,
    "keep_checkpoints": _count_from(1),
    "keep_rescues": parse_duration,
    "stored_filters": _words,
    "spares": _count_from(0),
    "setup": _command,
    "teardown": _command,
}


@dataclass(frozen=True)
class Settings:
    timeout: float = 600.0
    ttl: float = 7 * DAY
    max_file_size: int = 100 << 20
    max_capture_size: int = 4 << 30
    keep_checkpoints: int = 200
    keep_rescues: float = 90 * DAY
    stored_filters: tuple[str, ...] = ("lfs", "git-crypt")
    spares: int = 0
    setup: str = ""
    teardown: str = ""

    @classmethod
    def read(cls, config: Mapping[str, str], overrides: Mapping[str, object]) -> "Settings":
        """Settings from git's `config`, whose keys are in lower case, and from keyword `overrides`."""
        if unknown := overrides.keys() - _PARSERS.keys():
            raise UsageError(f"There is no setting {min(unknown)!r}.", f"Use one of: {', '.join(_PARSERS)}.")
        values = {}
        for name, parse in _PARSERS.items():
            key = "sandkeeper." + re.sub(r"_(.)", lambda match: match[1].upper(), name)
            if name in overrides:
                values[name] = parse(overrides[name], name)
            elif key.lower() in config:
                values[name] = parse(config[key.lower()], key)
        return replace(cls(), **values)
