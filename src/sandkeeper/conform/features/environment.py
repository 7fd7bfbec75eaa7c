"""For `sandkeeper conform`, which provides the temporary directory and deletes it afterwards."""

import tempfile
from pathlib import Path
from typing import Any


def before_scenario(context: Any, scenario: Any) -> None:
    context.scratch = Path(tempfile.mkdtemp(prefix="scenario-"))
