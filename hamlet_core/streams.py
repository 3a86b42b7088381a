"""Keeping the pipe from a parent process away from everything else in this one."""

import os


def take_stdin() -> int:
    """A descriptor for what has been standard input, which is empty from now on.

    No library can then steal from the pipe. And on Windows, loading a DLL can hang while a thread reads descriptor 0.
    """
    taken, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return taken
