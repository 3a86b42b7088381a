"""The built-in predicates: what each means, and what its arguments must look like."""

import re
from collections.abc import Callable
from typing import NamedTuple

from hamlet_core.knowledge.conditions import expected_condition, is_condition
from hamlet_core.knowledge.primitives import KINDS
from hamlet_core.knowledge.profile import TASKS
from hamlet_core.syntax.terms import Compound, Items, Term, Text, Variable, parts

DOMAIN_KINDS = ("choice", "randint", "uniform", "loguniform", "lograndint")
LIFTED = {"hc2": "mandatory", "hc3": "forbidden", "hc4": "mandatory_order"}
CONSTRAINTS = frozenset({*LIFTED.values(), "only", "restrict", "requires"})
DATA_FLAGS = {
    "missing_values": "Some column that reaches a model has a gap.",
    "categorical_features": "Some column that reaches a model holds categories.",
    "unbalanced_dataset": "The rarest class has under 0.666 / classes of the rows.",
    "high_dimensionality": "More than 25 columns reach a model.",
}
DATA_COUNTS = {
    "n_rows": "The number of rows that have a target.",
    "n_features": "The number of columns that reach a model.",
    "n_classes": "The number of classes.",
}
TIME_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_MAX_SEED = 2**32 - 1


class Sort(NamedTuple):
    """What may stand in an argument position. Editors complete by `name`; a list has an `item` sort."""

    name: str
    expected: str
    fits: Callable[[Term], bool]
    item: "Sort | None" = None


class Signature(NamedTuple):
    """One built-in predicate. `key` is how many leading arguments pick out one value, if it has only one."""

    parameters: tuple[tuple[str, Sort], ...]
    summary: str
    example: str
    fact_only: bool = False
    key: int | None = None


def _is_name(term: Term) -> bool:
    return type(term) is str


def _is_spelled(term: Term) -> bool:
    return type(term) in (str, Text, int, float)


def _is_value(term: Term) -> bool:
    return type(term) is not Compound and all(map(_is_value, parts(term)))


def _is_literal(term: Term) -> bool:
    return type(term) in (str, Compound)


def _is_path(term: Term) -> bool:
    return type(term) is Text and bool(term.value) and not re.match(r"\w\w+://|[\\/]{2}|.*\0", term.value)


def _is_class(term: Term) -> bool:
    return type(term) is Text and re.fullmatch(r"\w+(\.\w+)+", term.value) is not None


def _is_validation(term: Term) -> bool:
    if type(term) is not Compound:
        return False
    match term.name, term.args:
        case "kfold", (folds,):
            return type(folds) is Variable or (type(folds) is int and folds >= 2)
        case "holdout", (share,):
            return type(share) is Variable or (type(share) is float and 0 < share < 1)
        case "group" | "time", (column, folds):
            least = 2 if term.name == "group" else 1
            return _is_spelled(column) and (type(folds) is Variable or (type(folds) is int and folds >= least))
    return False


def _is_horizon(term: Term) -> bool:
    if type(term) is Compound and term.name in TIME_UNITS and len(term.args) == 1:
        term = term.args[0]
    return type(term) is Variable or (isinstance(term, int | float) and term >= 0)


def _list_of(item: Sort, expected: str, least: int = 0, most: float = float("inf")) -> Sort:
    return Sort("list", expected, lambda term: type(term) is Items and least <= len(term.items) <= most, item)


def _one_of(name: str, words: tuple[str, ...]) -> Sort:
    return Sort(name, ", ".join(words[:-1]) + " or " + words[-1], lambda term: term in words)


_STEP = Sort("step", "a step's name", _is_name)
_OPERATOR = Sort("operator", "an operator's name", _is_name)
_ALGORITHM = Sort("algorithm", "an operator of the task", _is_name)
_SCOPE = Sort("scope", "the task, or one of its operators", _is_name)
_PARTS = _list_of(Sort("step or operator", "a step or an operator", _is_name), "a list of steps or operators")
_KIN = Sort("kin", "a step, an operator or a parent of some", _is_name)
_CONDITION = Sort("condition", "a condition", is_condition)
_STEPS = _list_of(_STEP, "a list of steps")
_HYPERPARAMETER = Sort("hyperparameter", "a hyperparameter's name", lambda term: type(term) in (str, Text))
_VALUES = _list_of(Sort("value", "a value", _is_value), "a list of values, or `[low, high]`")
_LABEL = Sort("label", "a rule's label", _is_name)
_LITERAL = _list_of(Sort("literal", "a conclusion", _is_literal), "a list of one conclusion", 1, 1)
_COLUMN = Sort("column", "a column's name", _is_spelled)
_METRIC = Sort("metric", "a metric's name", _is_name)
_NUMBER = Sort("number", "a number", lambda term: type(term) in (int, float))
_COUNT = Sort("number", "a whole number from 1", lambda term: type(term) is int and term >= 1)
_SECONDS = Sort("number", "a number above 0", lambda term: isinstance(term, int | float) and term > 0)
_SEED = Sort(
    "number",
    f"a whole number from 0 to {_MAX_SEED}",
    lambda term: type(term) is int and 0 <= term <= _MAX_SEED,
)
_VALIDATION = Sort(
    "validation",
    '`kfold(K)` or `group("column", K)` with K from 2, `time("column", K)`, or `holdout(Share)` below 1',
    _is_validation,
)
_TABLE = Sort("table name", "a table's name, or `main`", _is_name)
_TABLE_COLUMN = Sort("table column", "a column's name", _is_spelled)
_PRIMITIVE = Sort("primitive", "a primitive's name", _is_name)
_HORIZON = Sort(
    "horizon",
    "`days(N)`, `weeks(N)`, `hours(N)`, `minutes(N)` or `seconds(N)`, or a number if the times are numbers; N from 0",
    _is_horizon,
)
_OPERATOR_SIGNATURE = Signature(
    (("Step", _STEP), ("Operator", _OPERATOR)), "One way to do a step.", "operator(normalization, minmax)"
)

VOCABULARY: dict[str, Signature] = {
    "use": Signature(
        (("Path", Sort("rule file", "a local path or `hamlet:NAME`, in quotes", _is_path)),),
        "Includes another rule file, once.",
        'use("hamlet:standard")',
        fact_only=True,
    ),
    "sup": Signature(
        (("Winner", _LABEL), ("Loser", _LABEL)),
        "Where the two rules clash, the first wins.",
        "sup(trees, scale)",
        fact_only=True,
    ),
    "conflict": Signature(
        (("Attacker", _LITERAL), ("Attacked", _LITERAL)),
        "The first conclusion attacks the second.",
        "conflict([small], [large])",
        fact_only=True,
    ),
    "undercut": Signature((("Label", _LABEL),), "That defeasible rule does not apply.", "undercut(scale)"),
    "step": Signature((("Step", _STEP),), "A step that pipelines may have.", "step(normalization)"),
    "operator": _OPERATOR_SIGNATURE,
    "algorithm": _OPERATOR_SIGNATURE,
    "hyperparameter": Signature(
        (("Operator", _OPERATOR), ("Name", _HYPERPARAMETER), ("Type", _one_of("domain kind", DOMAIN_KINDS))),
        "A hyperparameter to tune, and how its values are drawn.",
        "hyperparameter(knn, n_neighbors, randint)",
        key=2,
    ),
    "domain": Signature(
        (("Operator", _OPERATOR), ("Name", _HYPERPARAMETER), ("Values", _VALUES)),
        "The values of a choice, or a range with both ends included.",
        "domain(knn, n_neighbors, [3, 20])",
        key=2,
    ),
    "implementation": Signature(
        (("Operator", _OPERATOR), ("Class", Sort("class", 'a class, as "package.module.Class"', _is_class))),
        "The estimator class behind an operator of your own.",
        'implementation(ridge, "sklearn.linear_model.RidgeClassifier")',
        key=1,
    ),
    "mandatory": Signature(
        (("Steps", _PARTS), ("For", _SCOPE)),
        "Pipelines must have all of these steps or operators.",
        "mandatory([normalization], knn)",
    ),
    "forbidden": Signature(
        (("Steps", _PARTS), ("For", _SCOPE)),
        "Pipelines must not have all of these at once. An empty list bans the algorithm.",
        "forbidden([normalization], dt)",
    ),
    "mandatory_order": Signature(
        (("Steps", _STEPS), ("For", _SCOPE)),
        "Those of these steps that a pipeline has come in this order.",
        "mandatory_order([imputation, normalization], classification)",
    ),
    "only": Signature(
        (("Algorithms", _list_of(_ALGORITHM, "a list of one or more algorithms", 1)),),
        "Bans every algorithm that is not listed.",
        "only([lr, dt])",
    ),
    "restrict": Signature(
        (("Operator", _OPERATOR), ("Name", _HYPERPARAMETER), ("Values", _VALUES)),
        "Narrows a hyperparameter's domain.",
        "restrict(dt, max_depth, [2, 4])",
    ),
    "requires": Signature(
        (("Operator", _KIN), ("Condition", _CONDITION)),
        "The operator, or each one below it, may be added only where the condition holds at that point.",
        "requires(pca, min_features(3))",
    ),
    "isa": Signature(
        (("Child", _KIN), ("Parent", _KIN)),
        "A plan or a `requires` that names the parent also means the child.",
        "isa(lr, linear)",
    ),
    "plan": Signature(
        (("Steps", _list_of(_KIN, "a list of steps, operators or parents", 1)),),
        "What `hamletc synth` builds: any feature steps in order, then a model.",
        "plan([normalization, features, classification])",
        key=0,
    ),
    "branch": Signature(
        (("Operator", _OPERATOR), ("Name", _HYPERPARAMETER)),
        "`hamletc synth` gives each value of this choice a branch of its own, in place of tuning it.",
        "branch(random_subset, draw)",
    ),
    "dataset": Signature(
        (("Path", Sort("table", "a local path, in quotes", _is_path)), ("Target", _COLUMN)),
        "The table to learn from, and the column to predict.",
        'dataset("churn.csv", "churn")',
        fact_only=True,
        key=0,
    ),
    "table": Signature(
        (("Name", _TABLE), ("Path", Sort("related table", "a local path, in quotes", _is_path))),
        "A related table, for deep features. The table of `dataset` is called `main`.",
        'table(orders, "orders.csv")',
        fact_only=True,
        key=1,
    ),
    "key": Signature(
        (("Table", _TABLE), ("Column", _TABLE_COLUMN)),
        "The column by which other tables refer to this one's rows.",
        'key(main, "customer_id")',
        fact_only=True,
        key=1,
    ),
    "link": Signature(
        (("Child", _TABLE), ("Column", _TABLE_COLUMN), ("Parent", _TABLE)),
        "The child table's column holds the parent table's key.",
        'link(orders, "customer_id", main)',
        fact_only=True,
    ),
    "time_column": Signature(
        (("Table", _TABLE), ("Column", _TABLE_COLUMN)),
        "When each row became known. Only rows before the main row's time, less the horizon, count.",
        'time_column(orders, "placed")',
        fact_only=True,
        key=1,
    ),
    "static": Signature(
        (("Table", _TABLE),),
        "The table has no times: a row is known as soon as the rows that it links to are.",
        "static(products)",
        fact_only=True,
    ),
    "horizon": Signature(
        (("Span", _HORIZON),),
        "Related rows count only if they are more than this much older than the main row.",
        "horizon(days(7))",
        key=0,
    ),
    "primitive": Signature(
        (("Primitive", _PRIMITIVE), ("Kind", _one_of("column kind", tuple(KINDS)))),
        "Deep features apply this primitive to this kind of column.",
        "primitive(median, numeric)",
    ),
    "forbidden_primitive": Signature(
        (("Primitive", _PRIMITIVE),), "No deep feature uses this primitive.", "forbidden_primitive(std)"
    ),
    "task": Signature(
        (("Task", _one_of("task", TASKS)),),
        "Chooses the task. As a premise, holds for the task in force.",
        "task(regression)",
        fact_only=True,
        key=0,
    ),
    "categorical": Signature(
        (("Column", _COLUMN),), "The column holds categories.", 'categorical("zip")', fact_only=True, key=1
    ),
    "numeric": Signature((("Column", _COLUMN),), "The column holds numbers.", 'numeric("age")', fact_only=True, key=1),
    "ignore": Signature((("Column", _COLUMN),), "The column never reaches a model.", 'ignore("phone")', fact_only=True),
    "metric": Signature((("Metric", _METRIC),), "The score to make high.", "metric(roc_auc)", key=0),
    "positive": Signature(
        (("Label", Sort("class label", "a class's label", _is_spelled)),),
        "The class that recall, precision and the like refer to.",
        'positive("yes")',
        key=0,
    ),
    "at_least": Signature(
        (("Metric", _METRIC), ("Value", _NUMBER)),
        "A floor on a second metric. A trial under it cannot win.",
        "at_least(precision, 0.5)",
        key=1,
    ),
    "budget": Signature((("Seconds", _SECONDS),), "The time that one run may take.", "budget(60)", key=0),
    "trials": Signature((("Count", _COUNT),), "The most trials in one run.", "trials(100)", key=0),
    "seed": Signature((("Seed", _SEED),), "The seed of a run.", "seed(7)", key=0),
    "validation": Signature((("Scheme", _VALIDATION),), "How trials are scored.", "validation(kfold(5))", key=0),
    "ensemble": Signature(
        (("Count", _COUNT),), "The model may blend up to this many accepted pipelines.", "ensemble(5)", key=0
    ),
    **{name: Signature((), summary, name) for name, summary in DATA_FLAGS.items()},
    **{name: Signature((("N", _NUMBER),), summary, f"{name}(N)") for name, summary in DATA_COUNTS.items()},
}


def misfit(literal: Term) -> tuple[tuple[int, ...], str] | None:
    """Where a built-in literal of the right arity is malformed, as a path of indices, and what belongs there."""
    if type(literal) is not Compound or literal.name not in VOCABULARY:
        return None
    for index, ((_, sort), arg) in enumerate(zip(VOCABULARY[literal.name].parameters, literal.args, strict=True)):
        if type(arg) is Variable:
            continue
        if not sort.fits(arg):
            return (index,), expected_condition(arg) if sort is _CONDITION else sort.expected
        for place, item in enumerate(parts(arg) if sort.item else ()):
            if sort.item and type(item) is not Variable and not sort.item.fits(item):
                return (index, place), sort.item.expected
    if literal.name in LIFTED.values():
        items = parts(literal.args[0])
        if literal.args[0] == Items(()) and literal.args[1] in TASKS:
            return (0,), "at least one step, where the task itself is named"
        if literal.name == "mandatory_order" and len(set(items)) < len(items):
            return (0,), "each step only once"
    return None
