"""Writing recommendations into a rule file, as one edit that the command line and editors share."""

import codecs
import os
import re
from collections.abc import Iterable, Sequence
from itertools import count

from hamlet_core.analysis import Analysis, Options, analyze_source
from hamlet_core.errors import HamletError
from hamlet_core.files import write_bytes
from hamlet_core.recommend.records import Finding
from hamlet_core.space.constraints import Constraint
from hamlet_core.syntax.diagnostic import Edit, append_lines
from hamlet_core.syntax.formatter import format_source
from hamlet_core.syntax.source import MAX_FILE_BYTES, Source, overlay

_LONGEST_LABEL = 60


def insertion(analysis: Analysis, recommendations: Iterable[Finding], source: Source | None = None) -> Edit:
    """The edit that appends each rule, with a fresh label, under its evidence; by default to the root."""
    source = source or analysis.root
    last = len(source.line_starts) - 1
    lines = [""] if (source.line(last) or source.line(max(0, last - 1))).strip() else []  # one blank line before them
    # A word that is no label yet may be named by a `sup`, or wait in a comment, so every word is avoided.
    texts = [other.text for other in analysis.program.sources]
    for recommendation in recommendations:
        statement = f"{recommendation.conclusion}."
        if not recommendation.is_preference:
            stem = _label(recommendation.constraint)
            labels = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
            label = next(w for w in labels if not any(w in t and re.search(rf"\b{w}\b", t) for t in texts))
            texts.append(label)
            statement = f"{label} :=> {statement}"
        rule = format_source(Source(source.name, statement))
        lines += [f"% {' '.join(recommendation.evidence.split())}", *rule.rstrip("\n").split("\n")]
    return append_lines(source, lines)


def write_rules(analysis: Analysis, recommendations: Sequence[Finding]) -> None:
    """Append the rules to the file on disk. Raises HamletError, and changes nothing, unless the result is sound."""
    root, added = analysis.root, insertion(analysis, recommendations).text
    if root.path is None or not root.path.is_file() or not os.access(root.path, os.W_OK):
        raise HamletError(f"cannot add rules to {root.name}: it is not a file that may be written")
    amended(analysis, Source(root.name, root.text + added, root.path), analysis.options)
    content = root.path.read_bytes()
    if content.removeprefix(codecs.BOM_UTF8) != root.text.encode():
        raise HamletError(f"{root.name} was changed meanwhile, so no rule was added; try again")
    content += added.encode()
    if len(content) > MAX_FILE_BYTES:
        raise HamletError(f"{root.name} is unchanged, because the new rules would take it past the limit on its size")
    write_bytes(root.path, content)


def amended(analysis: Analysis, source: Source, options: Options) -> Analysis:
    """The analysis with another text for one file. Raises HamletError if it has an error or accepts nothing."""
    read = overlay({other.path: other.text for other in (*analysis.program.sources, source) if other.path})
    root = source if source.path == analysis.path else analysis.root
    result = analyze_source(root, options, lambda _: analysis.profile, reader=read, previous=analysis)
    try:
        result.require_no_error()
        result.require_pipelines()
    except HamletError as error:
        raise HamletError(f"{source.name} is unchanged, because with the new rules: {error}") from error
    return result


def _label(constraint: Constraint) -> str:
    """A name that says what the rule does, since messages and `sup` will show it."""
    kind, items, scope, _ = constraint
    if kind == "mandatory_order":
        words = [scope or "", "_before_".join(items)]
    elif kind == "restrict":
        words = [*items, "narrowed"]
    elif not items:
        words = ["no", scope or ""]
    else:
        verb = {"mandatory": "needs", "forbidden": "avoids"}.get(kind, kind)
        words = [scope or "", verb, *(items if len(items) <= 2 else [f"{len(items)}_steps"])]
    stem = re.sub(r"[^a-z0-9]+", "_", "_".join(words).lower())[:_LONGEST_LABEL].strip("_")
    return stem if stem[:1].isalpha() else f"rule_{stem}"
