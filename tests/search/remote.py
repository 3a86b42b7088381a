"""What the tests have a cluster's workers call."""

import importlib.metadata
import os
import time


class Counted:
    """A shared value that adds a dot to a file each time that it is received."""

    def __init__(self, path):
        self.path = path

    def __setstate__(self, state):
        with state["path"].open("a") as file:
            file.write(".")


def threads(*_):
    from threadpoolctl import threadpool_info

    return {library["num_threads"] for library in threadpool_info()}


def clock(_, job):
    return time.time(), job.due


def parent(*_):
    return os.getppid()


def hang(_, flag):
    flag.touch()
    time.sleep(600)


def crash(*_):
    os._exit(3)


def wait_for(name):
    from distributed import Event

    return Event(name).wait(120)


def uninstall(package):
    """As far as this process can tell."""
    find = importlib.metadata.distribution
    importlib.metadata.distribution = lambda name: find(f"no-{name}" if name == package else name)
