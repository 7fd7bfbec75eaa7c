"""What the @tdd_* tags mean, and which of them need each other."""

import re
from collections.abc import Collection

ISSUE = "tdd_issue"
EXPECTED_FAIL = "tdd_expected_fail"
ISSUE_PREFIX = "tdd_issue_"
ISSUE_ID = re.compile(r"[^\W_][\w.-]*")


def suffixes(tags: Collection[str], prefix: str) -> list[str]:
    return sorted(tag.removeprefix(prefix) for tag in tags if tag.startswith(prefix))


def issues(tags: Collection[str]) -> list[str]:
    return suffixes(tags, ISSUE_PREFIX)


def misuse(tags: Collection[str]) -> str | None:
    """Say which rule a scenario's tags break, if any."""
    ids = issues(tags)
    for issue in ids:
        if not ISSUE_ID.fullmatch(issue):
            return f"@{ISSUE_PREFIX}{issue} must end in a number or a slug"
    if EXPECTED_FAIL in tags and not (ISSUE in tags and ids):
        return f"@{EXPECTED_FAIL} needs @{ISSUE} and a @{ISSUE_PREFIX}<id>"
    if ids and ISSUE not in tags:
        return f"@{ISSUE_PREFIX}{ids[0]} needs @{ISSUE}"
    return None
