"""The `sandkeeper` command: argument parsing and presentation."""
