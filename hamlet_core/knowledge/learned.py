"""The learned file: rules that `run --rounds` verified, kept beside the rule file and read along with it."""

import os
from pathlib import Path

from hamlet_core.errors import HamletError
from hamlet_core.knowledge.metrics import DEFAULT_METRICS
from hamlet_core.knowledge.program import Program
from hamlet_core.knowledge.rules import Origin
from hamlet_core.knowledge.settings import data_request
from hamlet_core.knowledge.values import Values
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.source import Reader, Source, Span
from hamlet_core.syntax.terms import name_of, quote
from hamlet_core.syntax.tree import Kind

_SUFFIX = ".learned.hamlet"
_OPENING = "% Learned for "


def learned_path(rule_file: Path) -> Path:
    """`churn.learned.hamlet` for `churn.hamlet`, and `kb.txt.learned.hamlet` for `kb.txt`."""
    return rule_file.with_name(rule_file.name.removesuffix(".hamlet") + _SUFFIX)


def add_learned(program: Program, root: Source, values: Values, reader: Reader) -> bool:
    """Take in the root's learned file, if there is one and it is about today's table. Says whether it did."""
    if root.path is None:
        return False
    path = learned_path(root.path)
    if not os.path.isfile(path):
        program.missing.append(path)  # so that an editor notices when it comes
        return False
    try:
        source = reader(path, os.path.join(os.path.dirname(root.name), path.name))
        first, subject = source.line(0).strip(), _subject(values)
        if subject and first.startswith(_OPENING) and first != subject:
            raise HamletError(f"{source.name} is about another table, target or metric")
    except HamletError as error:
        message, advice = f"the learned rules are not in force: {error}", "delete that file, or move it away"
        program.diagnostics.append(Diagnostic("include", "warning", message, Span(root, 0, 0), help=advice))
        return False
    program.add(source, Origin.LEARNED)
    return True


def heading(values: Values) -> str:
    """The start of a new learned file."""
    advice = "% These rules rank below yours. Copy one to your own file to adopt it. Delete any, or this file, at will."
    return f"{_subject(values)}\n{advice}\n"


def _subject(values: Values) -> str | None:
    data, stated = data_request(values, ()), values.chosen.get(("metric",))
    if data is None:
        return None
    # Only facts are known by the time that the learned file is read.
    metric = name_of(stated.term.args[0]) if stated and stated.rule.logic.kind is Kind.FACT else None
    by = f", by {quote(metric)}" if metric and metric not in DEFAULT_METRICS.values() else ""
    return f"{_OPENING}{quote(data.target)} in {quote(data.path.name)}{by}."
