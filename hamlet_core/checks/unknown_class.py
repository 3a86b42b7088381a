"""`unknown-class`: a `positive` that names no class of the target."""

from collections.abc import Iterator

from hamlet_core.checks.misnaming import one_of, unknown, use_of
from hamlet_core.checks.subject import Subject
from hamlet_core.checks.wording import code
from hamlet_core.syntax.diagnostic import Diagnostic


def check(subject: Subject) -> Iterator[Diagnostic]:
    """A run knows more spellings of a label, such as `1.0` for `1`, and has the last word; so this only warns."""
    compilation = subject.compilation
    name, profile = compilation.settings.positive, compilation.profile
    if name is None or profile is None:
        return
    classes = [label for label, _ in profile.classes]
    if _plain(name) not in map(_plain, classes):
        uses = [use_of(name, compilation.values.chosen["positive",].rule, 0)]
        message = f"{code(profile.target)} has no class {code(name)}"
        advice = one_of(classes, "classes") if classes else "the task is regression, so remove this"
        yield unknown("unknown-class", "warning", message, uses, subject.speller.closest(name, classes), advice)


def _plain(label: str) -> str:
    return label.strip().casefold().removesuffix(".0")
