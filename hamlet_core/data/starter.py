"""The text of a first rule file for a table."""

from hamlet_core.data.cells import Parsed, one_line
from hamlet_core.data.dataset import Dataset
from hamlet_core.data.leaks import giveaways
from hamlet_core.data.remarks import group_key
from hamlet_core.data.survey import Survey
from hamlet_core.knowledge.metrics import DEFAULT_METRICS
from hamlet_core.knowledge.profile import TableProfile
from hamlet_core.knowledge.settings import Settings
from hamlet_core.syntax.formatter import format_source
from hamlet_core.syntax.source import Source
from hamlet_core.syntax.terms import quote

_MOST_LINES = 5  # of one sort


def starter_settings(survey: Survey) -> Settings:
    """What the starter file says about the data."""
    return Settings(survey.profile.task, DEFAULT_METRICS[survey.profile.task])


def target_summary(profile: TableProfile) -> str:
    """The task, and the commonest classes."""
    start = f'Target "{one_line(profile.target, 40)}": {profile.task}'
    if not profile.classes:
        return start
    classes = sorted(profile.classes, key=lambda pair: -pair[1])
    shown = ", ".join(f"{one_line(label, 24)} ({count:,})" for label, count in classes[:6])
    return f"{start}, {len(classes)} classes: {shown}{', …' if len(classes) > 6 else ''}"


def starter_rules(survey: Survey, dataset: Dataset, path: str) -> str:
    """Settings that run as they stand, and the likely next edits as comments."""
    profile = dataset.profile
    settings = [
        ('use("hamlet:standard").', "steps, operators and defaults: `hamletc show hamlet:standard`"),
        (f"dataset({quote(path)}, {quote(profile.target)}).", "relative to this file"),
        (f"task({profile.task}).", ""),
        (f"metric({DEFAULT_METRICS[profile.task]}).", "any scikit-learn scorer"),
        ("budget(60).", "seconds for each run"),
        ("ensemble(8).", "blend up to this many pipelines; 1 gives a single, readable one"),
    ]
    columns = [
        (f"ignore({quote(column.name)}).", "an identifier" if column.kind == "identifier" else "constant")
        for column in profile.columns
        if not column.usable
    ][:_MOST_LINES]
    used = [column for column in survey.columns if column.profile.usable]
    columns += [
        (f"% ignore({quote(name)}).", "it alone predicts the target: is it known beforehand?")
        for name in giveaways(used, survey.target)[:_MOST_LINES]
    ]
    columns += [
        (f"% validation(time({quote(column.profile.name)}, 5)).", "if the model is to predict later rows")
        for column in used
        if column.profile.kind == "date"
    ][:1]
    if key := group_key(survey):
        columns.append((f"% validation(group({quote(key)}, 5)).", "if the model is to predict for new ones"))
    columns += [
        (
            f"% categorical({quote(column.profile.name)}).",
            f"if its {column.profile.distinct} numbers are codes",
        )
        for column in used
        if column.profile.kind == "numeric" and isinstance(column.cells, Parsed)
        if 2 < column.profile.distinct <= min(8, profile.rows // 10) and column.cells.values[0] % 1 == 0
    ][:2]
    if dataset.positive is not None:
        label = quote(dataset.labels[dataset.positive])
        columns.append((f"% positive({label}).", "the class that recall and precision refer to"))
    rules = [
        ("% no_knn :=> forbidden([], knn).", "ban an algorithm"),
        (f"% scale :=> mandatory([normalization], {profile.task}).", "require a step"),
    ]
    blocks = [
        _block(f"% {target_summary(profile)}", settings),
        _block("% The columns", columns) if columns else "",
        _block("% What you know. `hamletc check` shows where rules conflict.", rules),
    ]
    return format_source(Source("starter", "\n".join(filter(None, blocks))))


def _block(title: str, statements: list[tuple[str, str]]) -> str:
    lines = [f"{statement}  % {why}" if why else statement for statement, why in statements]
    return "\n".join([title, *lines, ""])
