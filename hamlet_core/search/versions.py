"""Whether another machine would give a trial the scores that this one would."""

import asyncio
import platform
from collections.abc import Awaitable, Callable
from importlib.metadata import PackageNotFoundError, version

from hamlet_core.search.libraries import installed_versions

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
    wanted = installed_versions((*_NEEDED, *_OPTIONAL))
    faults = []
    for (package, ours), other in zip(wanted.items(), await asyncio.gather(*map(theirs, wanted)), strict=True):
        if other and other != ours:
            faults.append(f"has {package} {other}, not {ours}")
        elif not other and package in _NEEDED:
            faults.append(f"lacks {package} {ours}")
            if package == "hamletc":  # which brings the rest
                break
    return ", and ".join(faults) or None
