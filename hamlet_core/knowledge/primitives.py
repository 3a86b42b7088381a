"""The primitives of deep feature synthesis: the built-in ones, and those registered from Python."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable
from importlib import import_module
from typing import Any, NamedTuple, TypeVar, overload

from hamlet_core.errors import HamletError

KINDS = {
    "numeric": "Columns of numbers, and the features that other primitives make.",
    "categorical": "Columns of categories.",
    "date": "Columns of dates and times.",
    "text": "Columns of free text.",
    "key": "Columns that link to another table.",
    "rows": "A table's rows as such.",
}

Function = TypeVar("Function", bound=Callable[..., Any])


class Primitive(NamedTuple):
    """An aggregation makes one number of a row's related rows. Any other makes one of a row's own `inputs` cells."""

    summary: str
    kinds: tuple[str, ...]
    aggregates: bool = False
    inputs: int = 1
    function: Callable[..., Any] | None = None  # None for a built-in one


_NUMERIC, _DATE = ("numeric",), ("date",)

# Where features are capped, those of earlier primitives are kept.
PRIMITIVES: dict[str, Primitive] = {
    "identity": Primitive("The column itself; of categories, an indicator for each.", ("numeric", "categorical")),
    "count": Primitive("How many related rows there are.", ("rows",), True),
    "time_since_last": Primitive("The days from the latest related date to the row's time.", _DATE, True),
    "mean": Primitive("The mean over the related rows.", _NUMERIC, True),
    "share": Primitive("For each category, the share of the related rows that have it.", ("categorical",), True),
    "sum": Primitive("The total over the related rows; 0 if there is none.", _NUMERIC, True),
    "time_since": Primitive("The days from a date to the row's time.", _DATE),
    "time_since_first": Primitive("The days from the earliest related date to the row's time.", _DATE, True),
    "distinct": Primitive("How many different values the related rows have.", ("categorical", "key", "numeric"), True),
    "max": Primitive("The largest value among the related rows.", _NUMERIC, True),
    "min": Primitive("The smallest value among the related rows.", _NUMERIC, True),
    "last": Primitive("The value in the latest related row, by its table's time column.", _NUMERIC, True),
    "std": Primitive("The sample standard deviation over the related rows.", _NUMERIC, True),
    "median": Primitive("The median over the related rows.", _NUMERIC, True),
    "product": Primitive("The product of two columns.", _NUMERIC, inputs=2),
    "difference": Primitive("One column less a later one.", _NUMERIC, inputs=2),
    "ratio": Primitive("One column divided by a later one.", _NUMERIC, inputs=2),
    "absolute": Primitive("A number without its sign.", _NUMERIC),
    "length": Primitive("How many characters a text has.", ("text", "categorical")),
    "year": Primitive("A date's year, with a fraction.", _DATE),
    "month": Primitive("A date's month, from 1.", _DATE),
    "day": Primitive("A date's day of the month.", _DATE),
    "weekday": Primitive("A date's day of the week; Monday is 0.", _DATE),
    "hour": Primitive("The hour of the day, with a fraction.", _DATE),
}
BUILT_IN = frozenset(PRIMITIVES)


def require_primitives(stated: Iterable[tuple[str, str]], packages: Collection[str] = ()) -> None:
    """Raise HamletError unless each primitive exists and takes its kind. The packages may register some."""
    for name, kind in stated:
        for package in packages if name not in PRIMITIVES else ():
            try:
                import_module(package)
            except Exception as error:  # importing runs the package's own code
                raise HamletError(f"{package} cannot be imported: {error}") from error
        if name not in PRIMITIVES:
            advice = "if a module of yours registers it, import that first, or add `--allow-import MODULE`"
            raise HamletError(f"the primitive `{name}` is not known; {advice}")
        if kind not in PRIMITIVES[name].kinds:
            raise HamletError(f"the primitive `{name}` applies to {', '.join(PRIMITIVES[name].kinds)}, not to {kind}")


@overload
def register_primitive(function: Function, /) -> Function: ...
@overload
def register_primitive(
    *, name: str | None = None, kinds: Collection[str] = ..., aggregates: bool = False
) -> Callable[[Function], Function]: ...
def register_primitive(
    function: Any = None, /, *, name: str | None = None, kinds: Collection[str] = _NUMERIC, aggregates: bool = False
) -> Any:
    """A decorator that lets rule files name a function as a primitive. docs/deep-features.md has examples.

    An aggregation takes a pandas `SeriesGroupBy` and returns a Series with a number for each group. Any other
    primitive takes one NumPy array, or two, and returns a number for each row that depends on that row alone.
    """

    def register(function: Function) -> Function:
        called, takes = name or function.__name__, (kinds,) if isinstance(kinds, str) else tuple(kinds)
        if called in BUILT_IN:
            raise HamletError(f"`{called}` is a built-in primitive; choose another name")
        if not re.fullmatch(r"[a-z]\w*", called):
            raise HamletError(f"a rule file could not name `{called}`; give a name that starts with a small letter")
        inputs = sum(p.default is p.empty for p in inspect.signature(function).parameters.values())
        if inputs not in ((1,) if aggregates else (1, 2)):
            raise HamletError(f"`{called}` must take one argument{'' if aggregates else ' or two'}, not {inputs}")
        valid = ("numeric", "date", "categorical", "key" if aggregates else "text")
        if not takes or not set(takes) <= set(valid):
            raise HamletError(f"the kinds that `{called}` may take are {', '.join(valid)}")
        summary = (inspect.getdoc(function) or "Registered from Python.").splitlines()[0]
        PRIMITIVES[called] = Primitive(summary, takes, aggregates, inputs, function)
        return function

    return register(function) if function else register
