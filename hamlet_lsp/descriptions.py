"""What hover says of a keyword, a step, an operator, a hyperparameter or the data."""

from collections import Counter
from collections.abc import Iterable, Iterator

from hamlet_core.argumentation.status import Status
from hamlet_core.errors import LimitError
from hamlet_core.explanation.wording import counted
from hamlet_core.knowledge.catalog import OPERATORS, RESERVED
from hamlet_core.knowledge.headers import matching
from hamlet_core.knowledge.metrics import METRICS
from hamlet_core.knowledge.profile import TableProfile, as_fact, data_facts, used_columns
from hamlet_core.knowledge.vocabulary import VOCABULARY
from hamlet_core.search.wording import figure
from hamlet_core.space.configuration import Value
from hamlet_core.space.constraints import Constraint
from hamlet_core.space.space import Counts
from hamlet_core.syntax.terms import quote, show
from hamlet_lsp import relations
from hamlet_lsp.markup import Block, Bullets, Code, code, listing
from hamlet_lsp.view import View

DOMAIN_KINDS = {
    "choice": "One of the listed values.",
    "randint": "A whole number from `[low, high]`, each as likely as the next.",
    "uniform": "A number from `[low, high]`, evenly.",
    "loguniform": "A number from `[low, high]`, evenly in its logarithm. Both ends are above 0.",
    "lograndint": "A whole number from `[low, high]`, evenly in its logarithm. Both ends are above 0.",
}
SCHEMES = {
    "kfold": ("kfold(K)", "Scores each trial on K folds of shuffled rows."),
    "holdout": ("holdout(Share)", "Scores each trial on that share of the rows."),
    "group": ('group("column", K)', "K folds; rows with one value in the column stay in one fold."),
    "time": ('time("column", K)', "K folds, each of which learns from earlier rows and is scored on later ones."),
}


def signature(name: str) -> str:
    """Such as `sup(Winner, Loser)`."""
    parameters = ", ".join(parameter for parameter, _ in VOCABULARY[name].parameters)
    return f"{name}({parameters})" if parameters else name


def totals(counts: Counts) -> str:
    """Such as "10 pipelines: 5 accepted, 5 defeated"."""
    parts = ", ".join(f"{n:,} {status}" for status, n in counts._asdict().items() if n or status == "accepted")
    return f"{counted(sum(counts), 'pipeline')}: {parts}" if sum(counts) else "no pipelines"


def spelled(value: Value) -> str:
    """A hyperparameter's value as a rule file would have it, to four digits."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, float):
        return repr(float(f"{value:.4g}"))
    return quote(value) if isinstance(value, str) else str(value).lower()


def keyword(view: View, name: str) -> Iterator[Block]:
    """A built-in predicate; for a fact of the data, also whether it holds."""
    entry, analysis = VOCABULARY[name], view.analysis
    yield Code([signature(name)])
    yield entry.summary
    facts = data_facts(analysis.profile, analysis.settings.left_out) if analysis.profile else {}
    if name in facts:
        yield f"For this table: {code(as_fact(name, facts[name]))}"
    elif entry.parameters:
        yield f"For example: {code(entry.example)}"


def step(view: View, name: str) -> Iterator[Block]:
    """A step of the space, or the task."""
    space = view.analysis.space
    yield Code([f"step({show(name)})"])
    operators = listing(space.operators[name]) or "none"
    if name == space.task:
        yield f"The task, which ends every pipeline. Algorithms: {operators}"
        yield totals(space.counts())
    else:
        yield f"A step before the task. Operators: {operators}"
        yield from _use(view, name)
    yield from _best(view, name)


def operator(view: View, name: str) -> Iterator[Block]:
    """An operator of the space, or one that only the catalog knows."""
    space, spec = view.analysis.space, OPERATORS.get(name)
    steps = [step for step, names in space.operators.items() if name in names]
    yield Code([f"operator({show(step)}, {show(name)})" for step in steps] or [show(name)])
    estimator = spec.estimators.get(space.task) if spec else space.implementations.get(name)
    yield " ".join(filter(None, [spec and spec.summary, estimator and f"Estimator: {code(estimator)}"]))
    if not steps:
        yield "It is not in the search space."
        return
    yield from [totals(space.counts(name))] if name in space.algorithms else _use(view, name)
    yield from _best(view, name)
    yield Bullets([f"{code(h)}: {d.kind} {code(spelled(d.values))}" for h, d in space.domains[name].items()])


def hyperparameter(view: View, owner: str, name: str) -> Iterator[Block]:
    """Its type and domain in force, and the values that the estimator takes."""
    analysis = view.analysis
    stated = (analysis.values.chosen.get((statement, owner, name)) for statement in ("hyperparameter", "domain"))
    narrowing = [
        f"{show(claim.conclusion)}  % {claim.status}"
        for claim, constraint in analysis.space.constraints.items()
        if constraint.kind == "restrict" and constraint.items == (owner, name)
    ]
    yield Code([*(show(one.term) for one in stated if one), *narrowing[:5]])
    spec = OPERATORS[owner].parameters(analysis.space.task).get(name) if owner in OPERATORS else None
    if spec:
        yield f"{code(name)} of {code(owner)} takes {spec.describe()}."
    elif name in RESERVED:
        yield f"A rule file cannot set {code(name)}: {RESERVED[name]}"
    results = view.session.results.get(view.project.key)
    if results and (best := results.best(owner)):
        values = {
            key: value for stage in best.configuration.stages if stage.operator == owner for key, value in stage.values
        }
        if name in values:
            yield f"In the best trial with {code(owner)}: {code(spelled(values[name]))}"


def argument(view: View, sort: str, name: str) -> Iterator[Block]:
    """Any other argument of a built-in predicate."""
    if sort == "table":
        yield from table(view)
    elif sort == "column":
        yield from column(view, name)
    elif sort in relations.SORTS:
        yield from relations.describe(view, sort, name)
    elif sort == "domain kind":
        yield DOMAIN_KINDS.get(name, "")
    elif sort == "validation" and name in SCHEMES:
        yield Code([SCHEMES[name][0]])
        yield SCHEMES[name][1]
    elif sort == "metric" and (metric := METRICS.get(name)):
        yield f"{metric.summary} For {metric.task}{' with two classes' * metric.binary}; higher is better."


def table(view: View) -> Iterator[Block]:
    """The data set and the facts that it yields."""
    analysis, profile = view.analysis, view.analysis.profile
    if profile is None:
        yield "The table is being read." if view.project.awaited else ""
        return
    left_out = analysis.settings.left_out
    unused = _named(profile, left_out)
    kinds = Counter("left out" if column.name in unused else column.kind for column in profile.columns)
    yield f"{counted(profile.rows, 'row')}; columns: {', '.join(f'{n:,} {kind}' for kind, n in kinds.most_common())}"
    yield from column(view, profile.target)
    yield "Facts that rules can use:"
    yield Code([f"{as_fact(name, value)}." for name, value in data_facts(profile, left_out).items()])


def column(view: View, name: str) -> Iterator[Block]:
    """The target, or another column."""
    if (profile := view.analysis.profile) is None:
        return
    names = _named(profile, [name])
    if profile.target in names:
        classes = [f"{code(label)} ({rows:,})" for label, rows in profile.classes[:10]]
        more = ", …" * (len(profile.classes) > len(classes))
        yield f"{code(name)} is the target, for {profile.task}{': ' * bool(classes)}{', '.join(classes)}{more}"
    elif found := next((column for column in profile.columns if column.name in names), None):
        yield f"{code(name)}: {found.kind}, {counted(found.distinct, 'distinct value')}, {found.missing:,} missing"
        if found not in used_columns(profile, view.analysis.settings.left_out):
            yield "It never reaches a model."


def _named(profile: TableProfile, written: Iterable[str]) -> set[str]:
    names = dict.fromkeys([profile.target, *(column.name for column in profile.columns)])
    return {column for name in written for column in matching(name, names)}


def _use(view: View, name: str) -> Iterator[Block]:
    """How many of the pipelines that may be tried can have a step or an operator."""
    space = view.analysis.space
    left = {}
    for algorithm in space.algorithms:
        standing = space.bearing_on(algorithm, Status.ACCEPTED)
        try:
            left[algorithm] = space.region(algorithm, standing, [Constraint("mandatory", (name,))]).count
        except LimitError:
            return
    never = [algorithm for algorithm, pipelines in left.items() if not pipelines and space.allowed(algorithm).count]
    yield f"Left in {counted(sum(left.values()), 'pipeline')}" + (f"; never with {listing(never)}" if never else "")


def _best(view: View, name: str) -> Iterator[Block]:
    results = view.session.results.get(view.project.key)
    if results and (best := results.best(name)):
        yield f"Best so far: {results.metric} {figure(best.score)}, by {code(best.configuration.pipeline)}"
