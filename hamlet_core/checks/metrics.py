"""`unknown-metric` and `unfit-metric`: a score that cannot be computed."""

from collections.abc import Iterator

from hamlet_core.checks.misnaming import renaming, unknown, use_of
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import code
from hamlet_core.knowledge.metrics import METRICS, ceiling, misfit, usual_metrics
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.diagnostic import Diagnostic, replacement
from hamlet_core.syntax.terms import name_of

_ABBREVIATIONS = {
    "auc": "roc_auc",
    "mae": "neg_mean_absolute_error",
    "mape": "neg_mean_absolute_percentage_error",
    "mcc": "matthews_corrcoef",
    "mse": "neg_mean_squared_error",
    "rmse": "neg_root_mean_squared_error",
}


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Every metric must exist, and those in force must suit the task and the table."""
    task = subject.space.task
    advice = usual_metrics(task)
    for rule, (written, *_) in subject.written("metric", "at_least"):
        if type(written) is str and written not in METRICS:
            meant = _ABBREVIATIONS.get(written.casefold()) or subject.speller.closest(written, METRICS)
            uses = [use_of(written, rule, 0)]
            yield unknown("unknown-metric", "error", f"unknown metric {code(written)}", uses, meant, advice)
    settings, profile = subject.compilation.settings, subject.compilation.profile
    names_a_class = settings.positive is not None or subject.may_be_unread("positive")
    for key in ("metric",), *(("at_least", name) for name, _ in settings.floors):
        stated = subject.compilation.values.chosen.get(key)
        if not stated or not is_editable(stated.rule) or (name := name_of(stated.term.args[0])) not in METRICS:
            continue
        assumed = task if subject.knows_task else METRICS[name].task
        if fault := misfit(name, assumed, len(profile.classes) if profile else 0, names_a_class):
            use = use_of(name, stated.rule, 0)
            fixes = renaming([use], fault.averaged) if fault.averaged else ()
            yield Diagnostic("unfit-metric", "error", fault.message, use.span, help=fault.advice, fixes=fixes)
        elif key[0] == "at_least" and (floor := dict(settings.floors)[name]) > ceiling(name):
            yield _out_of_reach(stated.rule, name, floor)


def _out_of_reach(rule: Rule, name: str, floor: float) -> Diagnostic:
    """The usual slips are a percentage, and an error without its minus."""
    best = ceiling(name)
    span, meant = rule.argument_span(1), f"{floor / 100 if best else -floor:g}"
    is_slip = rule.logic.ground and float(meant) <= best
    return Diagnostic(
        "unfit-metric",
        "error",
        f"no trial can reach this floor: `{name}` is at most {best}",
        span,
        help=f"did you mean `{meant}`?" if is_slip else "",
        fixes=(replacement(span, meant),) if is_slip else (),
    )
