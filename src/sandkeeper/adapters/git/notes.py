"""The format of a checkpoint's commit message.

A subject for people; a line of JSON about the files; and a trailer of JSON about the checkpoint, which git
can list without the line before it, however long that is.
"""

import json
from dataclasses import asdict
from typing import Any

from sandkeeper.domain.checkpoint import Checkpoint, CheckpointKind, Skipped, Snapshot
from sandkeeper.domain.errors import UnsupportedError

FORMAT = 1
TRAILER = "Sandkeeper"


def encode(snapshot: Snapshot, note: Checkpoint | None) -> bytes:
    skipped = [[each.path, each.reason] for each in snapshot.skipped]
    files = {"skipped": skipped, "ignored": snapshot.ignored, "filters": snapshot.filters, "facts": snapshot.facts}
    paragraphs = ["sandkeeper: files", json.dumps({"format": FORMAT, **files})]
    if note:
        label = "".join(letter if letter.isprintable() else " " for letter in note.label[:72])
        paragraphs[0] = f"sandkeeper {note.kind}: {label}".removesuffix(": ")
        about = {key: value for key, value in asdict(note).items() if key not in ("commit", "ref")}
        paragraphs.append(f"{TRAILER}: {json.dumps({'format': FORMAT, **about, 'skipped': skipped})}")
    return "\n\n".join(paragraphs).encode() + b"\n"


def trailer_of(commit: bytes) -> bytes:
    return commit.rpartition(f"\n\n{TRAILER}: ".encode())[2]


def decode_checkpoint(ref: str, commit: str, trailer: bytes) -> Checkpoint | None:
    """None for a ref that we did not write, or that a newer sandkeeper did. Such a ref is left alone."""
    try:
        about = json.loads(trailer)
        if about.pop("format") != FORMAT:
            return None
        about |= {"kind": CheckpointKind(about["kind"]), "commits": tuple(about["commits"])}
        return Checkpoint(**about | {"skipped": _skipped(about), "ref": ref, "commit": commit})
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def decode_snapshot(commit: bytes) -> Snapshot:
    """The files of a raw commit object."""
    header, _subject, body = commit.split(b"\n\n")[:3]
    files = json.loads(body)
    if files["format"] != FORMAT:
        raise UnsupportedError("A newer sandkeeper made that checkpoint.", "Upgrade sandkeeper.")
    tree = header.split()[1].decode()
    return Snapshot(tree, _skipped(files), tuple(files["ignored"]), files["filters"], files["facts"])


def _skipped(fields: dict[str, Any]) -> tuple[Skipped, ...]:
    return tuple(Skipped(*each) for each in fields["skipped"])
