"""Diagnostics for programs: plain JSON, and SARIF 2.1.0 for code scanning. Columns count characters from 1."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hamlet_core.syntax.diagnostic import Diagnostic, Edit
from hamlet_core.syntax.source import Source, Span

_LEVELS = {"error": "error", "warning": "warning", "hint": "note"}


def as_json(diagnostics: Sequence[Diagnostic]) -> list[dict[str, Any]]:
    """One object for each diagnostic."""
    return [
        {
            **_place(found.span),
            "severity": found.severity,
            "code": found.code,
            "message": found.message,
            "label": found.label,
            "related": [{**_place(span), "message": message} for span, message in found.related],
            "notes": found.notes,
            "help": found.help,
            "fixes": [
                {"title": title, "edits": [{**_place(span), "text": text} for span, text in edits]}
                for title, edits in found.fixes
            ],
        }
        for found in diagnostics
    ]


def as_sarif(diagnostics: Sequence[Diagnostic]) -> dict[str, Any]:
    """One run, with a result for each diagnostic."""
    from importlib.metadata import version

    rules = [{"id": code} for code in sorted({found.code for found in diagnostics})]
    run = {
        "tool": {"driver": {"name": "hamletc", "version": version("hamletc"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(found) for found in diagnostics],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _place(span: Span) -> dict[str, Any]:
    return {"file": span.source.name, **_numbers(span, "line", "column", "end_line", "end_column")}


def _region(span: Span) -> dict[str, int]:
    return _numbers(span, "startLine", "startColumn", "endLine", "endColumn")


def _numbers(span: Span, *keys: str) -> dict[str, int]:
    numbers = *span.source.position(span.start), *span.source.position(span.end)
    return {key: number + 1 for key, number in zip(keys, numbers, strict=True)}


def _result(found: Diagnostic) -> dict[str, Any]:
    return {
        "ruleId": found.code,
        "level": _LEVELS[found.severity],
        "message": _message(found.message, found.label, *found.notes, found.help),
        "locations": [_location(found.span)],
        "relatedLocations": [
            {"id": index, **_location(span), "message": _message(message)}
            for index, (span, message) in enumerate(found.related)
        ],
        "fixes": [{"description": _message(title), "artifactChanges": _changes(edits)} for title, edits in found.fixes],
    }


def _message(*lines: str) -> dict[str, str]:
    """SARIF reads `[text](target)` as a link, and rule text must not become one."""
    return {"text": "\n".join(filter(None, lines)).replace("](", "] (")}


def _location(span: Span) -> dict[str, Any]:
    if span.source.path is None:
        return {"logicalLocations": [{"name": span.source.name}]}
    return {"physicalLocation": {"artifactLocation": _artifact(span.source), "region": _region(span)}}


def _artifact(source: Source) -> dict[str, str]:
    """Code scanning matches paths from the repository's root, which is where it runs."""
    path, here = source.path or Path(source.name), Path.cwd().resolve()
    return {"uri": quote(path.relative_to(here).as_posix()) if path.is_relative_to(here) else path.absolute().as_uri()}


def _changes(edits: Sequence[Edit]) -> list[dict[str, Any]]:
    by_source: dict[Source, list[dict[str, Any]]] = {}
    for span, text in edits:
        replacement = {"deletedRegion": _region(span), "insertedContent": {"text": text}}
        by_source.setdefault(span.source, []).append(replacement)
    return [{"artifactLocation": _artifact(source), "replacements": edits} for source, edits in by_source.items()]
