"""The conditions that `requires` may name: the built-in ones, and those that Python code registers."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, overload

from hamlet_core.errors import HamletError
from hamlet_core.syntax.terms import Compound, Items, Term, Text, Variable, parts, predicate, show

NOT = "not"
STRUCTURAL = ("previous", "contains")

Test = TypeVar("Test", bound=Callable[..., Any])


class ConditionSpec(NamedTuple):
    """`form` is the condition as the manual writes it. `fits` judges its argument, if it takes one."""

    form: str
    summary: str
    fits: Callable[[Term], bool] | None = None
    test: Callable[..., Any] | None = None  # of a registered one


def _is_part(term: Term) -> bool:
    return type(term) in (str, Text)


def _is_count(term: Term) -> bool:
    return type(term) is int and term >= 0


def _is_share(term: Term) -> bool:
    return isinstance(term, int | float) and 0 <= term <= 1


def _is_plain(term: Term) -> bool:
    return type(term) is not Compound and all(map(_is_plain, parts(term)))


def is_condition(term: Term) -> bool:
    """Whether the term has the form of a condition. Its name need not be known: code may yet register it."""
    if type(term) not in (str, Compound) or not predicate(term)[0].isidentifier():
        return False
    spec, args = BUILT_IN.get(predicate(term)[0]), parts(term)
    if spec is None:
        return all(map(_is_plain, args))
    if spec.fits is None:
        return not args
    return len(args) == 1 and (type(args[0]) is Variable or spec.fits(args[0]))


BUILT_IN = {
    "previous": ConditionSpec("previous(O)", "The operator just before is `O`, or one below it.", _is_part),
    "contains": ConditionSpec("contains(O)", "Some operator so far is `O`, or one below it.", _is_part),
    NOT: ConditionSpec("not(C)", "The condition `C` does not hold.", is_condition),
    "linearly_separable": ConditionSpec(
        "linearly_separable(Accuracy)",
        "LDA reaches this accuracy, from 0 to 1, on the training rows. In regression, least squares reaches this R².",
        _is_share,
    ),
    "min_features": ConditionSpec("min_features(N)", "The data has at least `N` columns.", _is_count),
    "max_features": ConditionSpec("max_features(N)", "The data has at most `N` columns.", _is_count),
    "min_rows": ConditionSpec("min_rows(N)", "There are at least `N` training rows.", _is_count),
    "max_rows": ConditionSpec("max_rows(N)", "There are at most `N` training rows.", _is_count),
    "numeric": ConditionSpec("numeric", "No column stands for a category or a word."),
    "non_negative": ConditionSpec("non_negative", "No value is below 0."),
    "missing_values": ConditionSpec("missing_values", "Some value is missing."),
}
CONDITIONS = dict(BUILT_IN)


def innermost(condition: Term) -> Term:
    """A condition without its `not`s."""
    while predicate(condition) == (NOT, 1):
        condition = parts(condition)[0]
    return condition


def expected_condition(term: Term) -> str:
    """What a malformed condition should have been."""
    if (spec := BUILT_IN.get(predicate(innermost(term))[0])) is None:
        return "a condition, such as `min_features(3)` or `not(previous(pca))`"
    wanted = {_is_part: "a step or an operator", _is_count: "a whole number", _is_share: "a number from 0 to 1"}
    return f"`{spec.form}`" + (f", with {wanted[spec.fits]}" if spec.fits in wanted else "")


class Condition(NamedTuple):
    """A condition with its `not`s counted out. `wanted` is false under an odd number of them."""

    name: str
    args: tuple[Any, ...] = ()
    wanted: bool = True

    def __str__(self) -> str:
        stated = show(Compound(self.name, tuple(map(_term, self.args))) if self.args else self.name)
        return stated if self.wanted else f"{NOT}({stated})"

    @property
    def on_data(self) -> bool:
        """Whether it takes the data to decide it."""
        return self.name not in STRUCTURAL


def _term(value: Any) -> Term:
    if isinstance(value, tuple):
        return Items(tuple(map(_term, value)))
    return str(value).lower() if value is None or isinstance(value, bool) else value


@overload
def register_condition(test: Test, /) -> Test: ...
@overload
def register_condition(*, name: str) -> Callable[[Test], Test]: ...
def register_condition(test: Any = None, /, *, name: str | None = None) -> Any:
    """A decorator that lets `requires` name a function of `(X, y, *arguments)`, which says whether it holds.

    It is given the training rows as they leave the pipeline so far. Registering a name again replaces the function.
    """
    if test is None:
        return lambda function: register_condition(function, name=name)  # type: ignore[call-overload]
    if not callable(test):
        raise HamletError('`register_condition` decorates a function; give another name as `name="…"`')
    name = name or getattr(test, "__name__", "")
    if name in BUILT_IN:
        raise HamletError(f"`{name}` is a built-in condition; choose another name")
    if not name or show(name) != name:
        raise HamletError(f'a rule file cannot spell the condition {name!r}; give `name="…"`, in small letters')
    arguments = ", ".join(word.title() for word in list(inspect.signature(test).parameters)[2:])
    summary = (inspect.getdoc(test) or "").partition("\n")[0]
    CONDITIONS[name] = ConditionSpec(f"{name}({arguments})" if arguments else name, summary, test=test)
    return test
