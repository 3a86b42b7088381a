"""`unknown-metric` and `unfit-metric`: a score that cannot be computed."""

from collections.abc import Iterator

from hamlet_core.checks.misnaming import renaming, unknown, use_of
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import code
from hamlet_core.knowledge.metrics import METRICS
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.terms import name_of

_ABBREVIATIONS = {
    "auc": "roc_auc",
    "mae": "neg_mean_absolute_error",
    "mape": "neg_mean_absolute_percentage_error",
    "mcc": "matthews_corrcoef",
    "mse": "neg_mean_squared_error",
    "rmse": "neg_root_mean_squared_error",
}
_USUAL = {
    "classification": "`balanced_accuracy`, `f1_macro` or `neg_log_loss`",
    "regression": "`r2` or `neg_mean_absolute_error`",
}


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Every metric must exist, and those in force must suit the task and the table."""
    task = subject.space.task
    advice = f"name a scikit-learn scorer for {task}, such as {_USUAL[task]}"
    for rule, (name, *_) in subject.written("metric", "at_least"):
        if type(name) is str and name not in METRICS:
            meant = _ABBREVIATIONS.get(name.casefold()) or subject.speller.closest(name, METRICS)
            uses = [use_of(name, rule, 0)]
            yield unknown("unknown-metric", "error", f"unknown metric {code(name)}", uses, meant, advice)
    settings, profile = subject.compilation.settings, subject.compilation.profile
    for key in ("metric",), *(("at_least", name) for name, _ in settings.floors):
        stated = subject.compilation.values.chosen.get(key)
        if not stated or not is_editable(stated.rule) or (name := name_of(stated.term.args[0])) not in METRICS:
            continue
        use, metric = use_of(name, stated.rule, 0), METRICS[name]
        if metric.task != task and subject.knows_task:
            message = f"`{name}` scores {metric.task}, but the task is {task}"
            yield Diagnostic("unfit-metric", "error", message, use.span, help=advice)
        elif metric.binary and profile and len(profile.classes) > 2 and settings.positive is None:
            message = f"`{name}` is about one class, and the target has {len(profile.classes)}"
            averaged = next((name + ending for ending in ("_macro", "_ovr") if name + ending in METRICS), None)
            choice = 'name the class with `positive("…").`' + (f", or use `{averaged}`" if averaged else "")
            fixes = renaming([use], averaged) if averaged else ()
            yield Diagnostic("unfit-metric", "error", message, use.span, help=choice, fixes=fixes)
