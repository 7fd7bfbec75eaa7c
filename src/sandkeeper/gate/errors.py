"""Errors that are shown as a message and a hint."""


class GateError(Exception):
    kind = "failed"
    exit_code = 1

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.hint = hint


class UsageError(GateError):
    kind = "usage"
    exit_code = 2
