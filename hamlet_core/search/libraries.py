"""Which versions of the libraries are installed here."""

from collections.abc import Iterable


def installed_versions(distributions: Iterable[str]) -> dict[str, str]:
    """Those that are installed, in the order given."""
    from importlib.metadata import PackageNotFoundError, version  # slow, and most commands need no version

    found = {}
    for name in distributions:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            continue  # an extra, a module of the user's own, or one of the standard library
    return found
