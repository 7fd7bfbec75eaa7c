"""The real world behind each port."""

import sys

from sandkeeper.domain.errors import UnsupportedError

if sys.platform == "win32":  # pragma: no cover
    raise UnsupportedError("sandkeeper does not run on native Windows.", "Run it under WSL.")
