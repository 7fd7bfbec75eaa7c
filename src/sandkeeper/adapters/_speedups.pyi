def is_unchanged(root: int, path: bytes, stamp: bytes, names: bytes, stamps: bytes, /) -> bool:
    """Whether the directory still has its `stamp`, and its files, whose `names` are joined by slashes, theirs."""

def copy_small(source: bytes, folder: int, name: bytes, /) -> bytes | None:
    """Copy a small regular file with its mode and times, and give its contents. None if it was not copied."""
