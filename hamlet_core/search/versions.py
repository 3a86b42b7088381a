"""Whether another machine would give a trial the scores that this one would."""

import asyncio
import platform
from collections.abc import Awaitable, Callable
from importlib.metadata import PackageNotFoundError, version

_NEEDED = ("hamletc", "scikit-learn", "imbalanced-learn", "lightgbm", "numpy", "scipy")
_OPTIONAL = ("xgboost", "catboost")


async def difference(there: Callable[..., Awaitable[str]]) -> str | None:
    """Such as "lacks hamletc 0.1.0". `there(function, *args)` calls on the other machine.

    Only the standard library's functions are named to it: ours may be missing, and bytecode suits one Python alone.
    """

    async def theirs(package: str) -> str | None:
        try:
            return await there(version, package)
        except PackageNotFoundError:
            return None

    python, own = await there(platform.python_version), platform.python_version()
    if python.split(".")[:2] != own.split(".")[:2]:
        return f"has Python {python}, not {own}"
    packages = (*_NEEDED, *_OPTIONAL)
    found = dict(zip(packages, await asyncio.gather(*map(theirs, packages)), strict=True))
    faults = []
    for package in packages if found["hamletc"] else ["hamletc"]:
        other, ours = found[package], _ours(package)
        if ours and other and other != ours:
            faults.append(f"has {package} {other}, not {ours}")
        elif ours and not other and package in _NEEDED:
            faults.append(f"lacks {package} {ours}")
    return ", and ".join(faults) or None


def _ours(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None
