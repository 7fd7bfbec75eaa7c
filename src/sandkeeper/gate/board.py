"""The directory through which the gate and its behave processes share out work and report on it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Board:
    directory: Path

    def claim(self, scenario_id: str) -> bool:
        """True for exactly one of the processes that ask."""
        try:
            (self.directory / hashlib.sha256(scenario_id.encode()).hexdigest()).touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def stop(self) -> None:
        (self.directory / "stop").touch()

    @property
    def stopped(self) -> bool:
        return (self.directory / "stop").exists()

    def post(self, worker: str, event: str, **details: Any) -> None:
        """`details` may hold dataclasses."""
        # Opened each time, so nothing waits in a buffer when a step ends the process.
        with (self.directory / f"{worker}.events").open("a") as events:
            events.write(json.dumps({"event": event, **details}, default=vars) + "\n")

    def events(self, worker: str) -> list[dict[str, Any]]:
        path = self.directory / f"{worker}.events"
        # What follows the last newline is empty, or was cut short by the worker's death.
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    def log(self, worker: str) -> Path:
        return self.directory / f"{worker}.log"
