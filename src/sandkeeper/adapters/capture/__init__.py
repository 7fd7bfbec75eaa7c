"""Turning working files into git objects and back, through a private object directory.

We read the files ourselves, because `git add` converts their bytes, trusts index flags and whole-second time
stamps, hangs on a FIFO, and leaves out what it cannot read without saying so.
"""
