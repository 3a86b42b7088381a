"""The values that an estimator's parameter takes, among those that a rule file can state."""

from math import inf
from typing import NamedTuple

from hamlet_core.space.configuration import Domain, Value


class Numbers(NamedTuple):
    """An interval. Estimators tell a count, `1`, from a share, `1.0`, so `types` does too."""

    types: tuple[type, ...]
    low: float
    high: float
    ends: str  # "[]", "[)", "(]" or "()"

    def holds(self, value: Value) -> bool:
        """Whether the value is a number of the right type within the ends."""
        if not isinstance(value, int | float) or type(value) not in self.types:
            return False
        above = value >= self.low if self.ends[0] == "[" else value > self.low
        return above and (value <= self.high if self.ends[1] == "]" else value < self.high)

    def describe(self) -> str:
        """Such as "a whole number from 1"."""
        words = ["a whole number" if self.types == (int,) else "a number" if int in self.types else "a fraction"]
        if self.low > -inf:
            words.append(f"{'from' if self.ends[0] == '[' else 'above'} {self.low:g}")
        if self.high < inf:
            words.append(f"{'up to' if self.ends[1] == ']' else 'and below'} {self.high:g}")
        return " ".join(words)


class ParameterSpec(NamedTuple):
    """The valid values of one parameter. `|` joins two."""

    numbers: tuple[Numbers, ...] = ()
    words: tuple[str, ...] = ()
    boolean: bool = False
    none: bool = False
    item: "ParameterSpec | None" = None  # a list of these is valid

    def __or__(self, other: "ParameterSpec") -> "ParameterSpec":
        return ParameterSpec(
            self.numbers + other.numbers,
            self.words + other.words,
            self.boolean or other.boolean,
            self.none or other.none,
            self.item or other.item,
        )

    def accepts(self, value: Value) -> bool:
        """Whether the estimator takes this value."""
        if value is None:
            return self.none
        if isinstance(value, bool):
            return self.boolean
        if isinstance(value, str):
            return value in self.words
        if isinstance(value, tuple):
            return self.item is not None and bool(value) and all(map(self.item.accepts, value))
        return any(interval.holds(value) for interval in self.numbers)

    def rejected(self, domain: Domain) -> tuple[Value, ...]:
        """The values of a choice, or the ends of a range, that the estimator refuses."""
        drawn = domain.values if domain.kind == "choice" or domain.integral else tuple(map(float, domain.bounds))
        return tuple(written for written, value in zip(domain.values, drawn, strict=True) if not self.accepts(value))

    def describe(self) -> str:
        """The valid values, in words."""
        kinds = [interval.describe() for interval in self.numbers] + [f'"{word}"' for word in self.words]
        kinds += ["true", "false"] * self.boolean + ["none"] * self.none
        if self.item:
            kinds.append(f"a list in which each is {self.item.describe()}")
        return " or ".join(filter(None, [", ".join(kinds[:-1]), kinds[-1]]))


def whole(low: float, high: float = inf) -> ParameterSpec:
    """Whole numbers, both ends included."""
    return ParameterSpec((Numbers((int,), low, high, "[]"),))


def real(low: float = -inf, high: float = inf, ends: str = "[]") -> ParameterSpec:
    """Numbers, whole or not."""
    return ParameterSpec((Numbers((int, float), low, high, ends),))


def fraction(ends: str, high: float = 1) -> ParameterSpec:
    """A share of something, written with a decimal point."""
    return ParameterSpec((Numbers((float,), 0, high, ends),))


def one_of(words: str) -> ParameterSpec:
    """Any of these words."""
    return ParameterSpec(words=tuple(words.split()))


def list_of(item: ParameterSpec) -> ParameterSpec:
    """A list of one or more."""
    return ParameterSpec(item=item)


FLAG = ParameterSpec(boolean=True)
NONE = ParameterSpec(none=True)
COUNT = whole(1)
NUMBER = real()
POSITIVE = real(0, ends="(]")
NON_NEGATIVE = real(0)
SHARE = real(0, 1, "(]")
