"""Source-like files and repositories, the same on every run."""

import random
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.shell import CommandError, git

FILES_PER_FOLDER = 14
MEAN_SIZE = 4096
_IGNORE = b"*.o\n*.pyc\n*.log\n__pycache__/\n/build/\nnode_modules/\n.env\n"
_LINES = (
    "    {} = {}({}, {})\n",
    "    if {} and not {}.{}({}):\n",
    "        return {}.{}[{}] + {}\n",
    "\ndef {}_{}({}, {}):\n",
    "    # The {} of {} is {} by {}.\n",
)


@cache
def corpus() -> bytes:
    """Text to cut files from. A few words are common and most are rare, so it compresses about as code does."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlucmfp", k=chance.randint(3, 10))) for _ in range(2000)]
    chosen = iter(chance.choices(words, [rank**-1.3 for rank in range(1, len(words) + 1)], k=400_000))
    lines = (chance.choice(_LINES).format(*four) for four in zip(*[chosen] * 4, strict=True))
    return "".join(lines).encode()


def _files(count: int, *, varied: bool) -> Iterator[tuple[str, bytes]]:
    chance, text = random.Random(count), corpus()
    folders = [""]
    # Each folder goes under a random earlier one, which gives a few crowded levels and a long tail.
    while len(folders) < count / FILES_PER_FOLDER:
        if (parent := chance.choice(folders)).count("/") < 6:
            folders.append(f"{parent}package{len(folders)}/")
    for number in range(count):
        path = f"{chance.choice(folders)}module{number}.{chance.choice(('py', 'c', 'h', 'ts', 'md'))}"
        # This distribution has a mean of one.
        size = min(int(MEAN_SIZE * chance.lognormvariate(-0.5, 1)), 200_000) if varied else MEAN_SIZE
        start = chance.randrange(len(text) - size)
        # The heading makes every blob different, so that nobody can store one for many files.
        yield path, (f"# {number}\n".encode() + text[start : start + size])[: max(size, 16)]


def committed(target: Path, count: int) -> None:
    """A bare repository with one commit of `count` files, in one pack."""
    git(target.parent, "init", "--quiet", "--bare", target)
    command = ["git", "-C", str(target), "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", "--depth=0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        write, entry = importer.stdin.write, b"M 100644 inline %s\ndata %d\n%s\n"
        write(b"commit refs/heads/main\ncommitter Bench <bench@localhost> 1700000000 +0000\ndata 5\nStart\n")
        write(entry % (b".gitignore", len(_IGNORE), _IGNORE))
        for path, content in _files(count - 1, varied=True):
            write(entry % (path.encode(), len(content), content))
    if importer.returncode:
        raise CommandError("git fast-import failed")


def loose(target: Path, count: int) -> None:
    """A directory of `count` files of 4 KB."""
    for path, content in _files(count, varied=False):
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).write_bytes(content)


def large(file: Path, size: int) -> None:
    with file.open("wb") as stream:
        while missing := size - stream.tell():
            stream.write(corpus()[:missing])
