"""The checks that every analysis runs."""

from collections.abc import Iterator

from hamlet_core.checks import (
    catalog_name,
    conflict,
    contradiction,
    defeated,
    domains,
    empty_step,
    hierarchy,
    hyperparameters,
    implied,
    impossible,
    labels,
    metrics,
    misplaced,
    never_fires,
    no_column,
    no_effect,
    plan,
    policy,
    preconditions,
    relations,
    two_values,
    undecided,
    unfit_operator,
    unknown_class,
    unknown_column,
    unknown_part,
    unknown_predicate,
)
from hamlet_core.checks.subject import Subject
from hamlet_core.compilation import Compilation
from hamlet_core.syntax.diagnostic import Diagnostic

CHECKS = (
    unknown_part.check,
    misplaced.check,
    hierarchy.check,
    preconditions.check,
    plan.check,
    no_effect.check,
    unfit_operator.check,
    catalog_name.check,
    empty_step.check,
    hyperparameters.check,
    domains.check,
    metrics.check,
    unknown_column.check,
    unknown_class.check,
    no_column.check,
    relations.check,
    labels.check,
    unknown_predicate.check,
    never_fires.check,
    two_values.check,
    policy.check,
    contradiction.check,
    conflict.check,
    undecided.check,
    defeated.check,
    impossible.check,
    implied.check,
)


def run_checks(compilation: Compilation) -> Iterator[Diagnostic]:
    """What the checks find. After a limit was hit they would only report its echoes."""
    subject = Subject(compilation)
    for check in CHECKS if compilation.complete else ():
        yield from check(subject)
