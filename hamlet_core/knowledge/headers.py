"""Finding a column by a name that was typed or saved a little otherwise.

Exported scripts embed this module (see `data.portable`).
"""

import unicodedata
from collections.abc import Collection

_AS_TYPED = str.maketrans("‘’“”–—−_", "''\"\"--- ", "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")


def name_key(name: str) -> str:
    """What stays of a column's name in another letter case, with spaces for underscores, or saved by a spreadsheet."""
    key = " ".join(unicodedata.normalize("NFKC", name).translate(_AS_TYPED).casefold().split())
    digits = key.removesuffix(".0")
    return digits.lstrip("0") or "0" if digits.isdecimal() else key.removesuffix(".") or key


def matching(name: str, names: Collection[str]) -> list[str]:
    """The name itself if it is among `names`, or else those that have its key."""
    if name in names:
        return [name]
    key = name_key(name)
    return [other for other in names if name_key(other) == key]
