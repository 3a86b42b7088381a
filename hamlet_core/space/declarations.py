"""The steps, operators and domains that the accepted statements declare."""

from collections.abc import Iterable
from typing import NamedTuple, cast

from hamlet_core.knowledge.profile import TASKS, Task
from hamlet_core.knowledge.values import Values
from hamlet_core.space.configuration import Domain, DomainKind
from hamlet_core.space.constraints import make_domain, values_of
from hamlet_core.space.hierarchy import Hierarchy
from hamlet_core.syntax.terms import Compound, name_of

MAX_OPERATORS = 1_000
DECLARING = ("step", "operator", "isa")


class Declarations(NamedTuple):
    """The space before any constraint. `operators` has each step, and the task; `steps` leaves the task out."""

    task: Task
    steps: tuple[str, ...]
    operators: dict[str, tuple[str, ...]]
    domains: dict[str, dict[str, Domain]]
    implementations: dict[str, str]
    hierarchy: Hierarchy


def declare(task: Task, accepted: Iterable[Compound], values: Values) -> Declarations:
    """Gather `step`, `operator` and `isa` conclusions, and the hyperparameters that have a type and a sound domain."""
    statements = [(term.name, *map(name_of, term.args)) for term in accepted]
    named = dict.fromkeys(words[1] for words in statements if words[0] == "step")
    steps = tuple(step for step in named if step not in TASKS)
    operators: dict[str, list[str]] = {step: [] for step in (*steps, task)}
    for words in statements:
        if words[0] == "operator" and words[1] in named and words[1] in operators:
            operators[words[1]].append(words[2])
    domains: dict[str, dict[str, Domain]] = {name: {} for names in operators.values() for name in names}
    implementations = {}
    for key, stated in values.chosen.items():
        if len(key) < 2 or key[1] not in domains:
            continue
        if key[0] == "implementation":
            implementations[key[1]] = name_of(stated.term.args[1])
        elif key[0] == "domain":
            kind = cast(DomainKind | None, values.get("hyperparameter", *key[1:]))
            if kind and (domain := make_domain(kind, values_of(stated.term.args[2]))):
                domains[key[1]][key[2]] = domain
    by_step = {step: tuple(names) for step, names in operators.items()}
    hierarchy = Hierarchy(by_step, ((words[1], words[2]) for words in statements if words[0] == "isa"))
    return Declarations(task, steps, by_step, domains, implementations, hierarchy)
