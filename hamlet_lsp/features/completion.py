"""Completion, by what the argument under the cursor may be."""

import asyncio
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.metrics import METRICS
from hamlet_core.knowledge.profile import TASKS
from hamlet_core.knowledge.program import SHIPPED_PREFIX, shipped_names
from hamlet_core.knowledge.rules import ALIASES, Origin
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import quote, show
from hamlet_lsp import preconditions, relations
from hamlet_lsp.descriptions import DOMAIN_KINDS, SCHEMES, spelled
from hamlet_lsp.features.snippets import Item, literals, plain
from hamlet_lsp.includes import SUFFIX, target_of
from hamlet_lsp.markup import render
from hamlet_lsp.protocol import Json
from hamlet_lsp.symbols import fuzzy
from hamlet_lsp.view import View
from hamlet_lsp.words import COMMENT, CONSTANT, LABEL, LITERAL, PATHS, SIGN, VARIABLE, Call, Scan

OPTIONS = types.CompletionOptions(trigger_characters=["(", "[", '"', "/", " "])
_MOST_ITEMS = 300
_TABLE_PATIENCE = 3.0
_TABLES = (".csv", ".tsv", ".txt", ".parquet", ".pq", ".arff", ".gz")
_REST_OF_WORD = re.compile(r"\w*")
# Up to the closing quote. One that does not end an argument opens the next string.
_REST_OF_STRING = {mark: re.compile(rf"(?:[^{mark}\\\r\n]|\\.)*(?={mark}\s*(?:[,)\]⟩]|$))", re.M) for mark in "\"'"}


async def complete(view: View, params: types.CompletionParams) -> Json | None:
    """Between quotes only strings are offered, and they replace what is there."""
    offset, text = view.offset(params.position), view.source.text
    start, before = view.outline.before(offset)
    scan, typed, quoted, span = Scan(before), "", "", Span(view.source, offset, offset)
    if scan.words and (word := scan.words[-1]).end == len(before) and word.role != SIGN:
        if word.role == COMMENT or word.token in ("STRING", "NUMBER"):
            return None
        scan, typed, quoted = Scan(before[: word.start]), word.name, before[word.start] * (word.token == "UNCLOSED")
        rest = _REST_OF_STRING[quoted].match(text, offset) if quoted else None
        span = Span(view.source, start + word.start + len(quoted), rest.end() if rest else offset)
    if params.context and params.context.trigger_character and scan.role in (LITERAL, CONSTANT):
        return None  # a space or a bracket asks for arguments only
    call = scan.calls[-1] if scan.calls else Call("")
    whole = True
    items: Iterable[Item]
    if scan.role == LITERAL:
        after = text[offset : offset + 200]
        items = literals(view, scan, typed, after[len(_REST_OF_WORD.findall(after)[0]) :])
    elif scan.role == "column" and call.name == "dataset":
        items, whole = await _columns(view, target_of(call.first(0), view.source))
    elif scan.role == "table column":
        items, whole = await _columns(view, relations.path_of(view, call.first(0)))
    else:
        items = _arguments(view, scan.role, call, typed)
    variables = dict.fromkeys(word.name for word in scan.words if word.role == VARIABLE and word.name != "_")
    listed = call.arguments.get(call.index, []) if call.lists else []
    fits = fuzzy(typed)
    fitting = (
        item
        for group in (items, (Item(name, Kind.Variable) for name in variables))
        for item in group
        if item.label not in listed and fits(item.label) and (not quoted or item.text.startswith('"'))
    )
    shown = list({item.label: item for item in islice(fitting, _MOST_ITEMS)}.values())
    place = view.session.positions.plain_range(span)
    # The list is narrowed here, so the editor must ask again where it may lack what a shorter word would match.
    incomplete = not whole or bool(typed) or len(shown) >= _MOST_ITEMS or scan.role in PATHS
    return {"isIncomplete": incomplete, "items": [_as_json(view, *pair, place, quoted) for pair in enumerate(shown)]}


def _as_json(view: View, rank: int, item: Item, place: Json, quoted: str) -> Json:
    """`quoted` is the quotation mark that is open, if any."""
    abilities = view.session.abilities
    text = item.text[1:-1] if quoted else item.text or item.label
    if quoted == "'":
        text = text.replace("'", "\\'")
    found: Json = {"label": item.label, "kind": item.kind.value, "sortText": f"{rank:03}"}
    if item.snippet and abilities.snippets:
        found["insertTextFormat"] = types.InsertTextFormat.Snippet.value
    elif item.snippet:
        text = plain(text)
    if item.detail:
        found["detail"] = item.detail
    if item.about:
        found["documentation"] = render([item.about], abilities.completion_markdown)
    return found | {"textEdit": {"range": place, "newText": text}}


def _arguments(view: View, sort: str, call: Call, typed: str) -> Iterator[Item]:
    analysis, space = view.analysis, view.analysis.space
    owner = ALIASES.get(call.first(0), call.first(0))
    if sort in PATHS:
        yield from _paths(view, sort, typed)
    elif sort == LABEL:
        rules = sorted(
            (rules[0] for rules in analysis.program.labels.values()), key=lambda r: r.origin is Origin.SHIPPED
        )
        others = (rule for rule in rules if call.index == 0 or rule.title != call.first(0))
        yield from (Item(rule.title, Kind.Function, show(rule.logic.head)[:80]) for rule in others)
    elif sort == "hyperparameter":
        yield from _hyperparameters(view, owner, declared=call.name != "hyperparameter")
    elif sort == "value":
        yield from _values(view, owner, call.first(1))
    elif sort == "domain kind":
        yield from (Item(name, Kind.Keyword, about=about) for name, about in DOMAIN_KINDS.items())
    elif sort in relations.SORTS:
        yield from (
            Item(name, Kind.Constant, about=about, text=show(name))
            for name, about in relations.offers(view, sort, call)
        )
    elif sort == "metric":
        yield from (Item(name, Kind.Constant, about=m.summary) for name, m in METRICS.items() if m.task == space.task)
    elif sort == "condition":
        yield from preconditions.conditions()
    elif sort == "kin":
        yield from preconditions.parents(view)
        yield from _parts(view, sort, call)
    elif sort == "task":
        yield from (Item(name, Kind.Class) for name in TASKS)
    elif sort == "validation":
        for name, (form, about) in SCHEMES.items():
            snippet = re.sub(r"K|Share", lambda m: "${2:5}" if m[0] == "K" else "${1:0.2}", form).replace(
                "column", "$1"
            )
            yield Item(name, Kind.Function, form, about, snippet, snippet=True)
    elif sort == "column" and analysis.profile:
        yield from (Item(c.name, Kind.Field, c.kind, text=quote(c.name)) for c in analysis.profile.columns)
    elif sort == "class label" and analysis.profile:
        yield from (Item(label, Kind.Value, f"{n:,} rows", text=quote(label)) for label, n in analysis.profile.classes)
    else:
        yield from _parts(view, sort, call)


def _parts(view: View, sort: str, call: Call) -> Iterator[Item]:
    """Steps and operators: those of the space, or in a declaration those of the catalog."""
    space = view.analysis.space
    declaring = call.name in ("operator", "algorithm")
    steps: Iterable[str] = ()
    operators: Iterable[str] = ()
    if call.name == "step":
        usual = dict.fromkeys([*(spec.step for spec in OPERATORS.values() if spec.step), *TASKS])
        steps = [*(step for step in usual if step not in space.operators), *(s for s in usual if s in space.operators)]
    elif sort == "step":
        steps = space.operators if declaring else space.steps
    elif sort == "operator" and declaring:
        step = call.first(0)
        operators = [
            name
            for name, spec in OPERATORS.items()
            if (step in spec.estimators if spec.is_learner else spec.step in (step, None))
        ]
        operators = operators if len(operators) > 1 else OPERATORS
    elif sort == "operator":
        operators = [name for name in space.domains if call.name != "implementation" or name not in OPERATORS]
    elif sort == "kin":
        steps, operators = space.operators, space.domains
    elif sort in ("scope", "algorithm"):
        steps, operators = [space.task] * (sort == "scope"), space.algorithms
    elif sort in ("step or operator", CONSTANT):
        steps = space.steps
        operators = [name for name in space.domains if sort == CONSTANT or name not in space.algorithms]
    for step in steps:
        yield Item(step, Kind.Class, "the task" if step in TASKS else "step", text=show(step))
    for name in operators:
        spec = OPERATORS.get(name)
        estimator = spec.estimators.get(space.task, "") if spec else space.implementations.get(name, "")
        yield Item(name, Kind.EnumMember, estimator or "operator", spec.summary if spec else "", show(name))


def _hyperparameters(view: View, owner: str, declared: bool) -> Iterator[Item]:
    """`domain` and `restrict` are about those that have a type; a declaration may name any that the estimator has."""
    specs = OPERATORS[owner].parameters(view.analysis.space.task) if owner in OPERATORS else {}
    typed = [key[2] for key in view.analysis.values.chosen if key[:2] == ("hyperparameter", owner)]
    for name in typed if declared and typed else specs:
        yield Item(name, Kind.Property, specs[name].describe() if name in specs else "", text=show(name))


def _values(view: View, owner: str, name: str) -> Iterator[Item]:
    space = view.analysis.space
    domain = space.domains.get(owner, {}).get(name)
    values = list(domain.values) if domain and domain.kind == "choice" else []
    if owner in OPERATORS and (spec := OPERATORS[owner].parameters(space.task).get(name)):
        values += [*spec.words, *[True, False] * spec.boolean, *[None] * spec.none]
    for value in values:
        text = repr(value) if isinstance(value, float) else spelled(value)
        yield Item(value if isinstance(value, str) else text, Kind.Value, text=text)


def _paths(view: View, sort: str, typed: str) -> Iterator[Item]:
    if sort == "rule file":
        yield from (Item(name, Kind.Module, "shipped", text=quote(name)) for name in shipped_names())
    lead = typed[: typed.rfind("/") + 1]
    folder = None if lead.startswith(("//", "\\\\", SHIPPED_PREFIX)) else target_of(lead or ".", view.source)
    with suppress(OSError, ValueError), os.scandir(folder or "") as listing:
        for entry in sorted(islice(listing, 10_000), key=lambda entry: (entry.is_dir(), entry.name)):
            name = lead + entry.name
            if entry.name.startswith(".") or Path(entry) == view.source.path:
                continue
            if entry.is_dir():
                yield Item(f"{name}/", Kind.Folder, text=quote(f"{name}/"))
            elif name.lower().endswith(SUFFIX if sort == "rule file" else _TABLES):
                yield Item(name, Kind.File, text=quote(name))


async def _columns(view: View, path: Path | None) -> tuple[Iterable[Item], bool]:
    """The table's columns, and whether they came in time."""
    request, profile = view.analysis.settings.data, view.analysis.profile
    names = []
    if profile and request and request.path == path:
        names = [profile.target, *(column.name for column in profile.columns)]
    elif path and os.path.isfile(path):
        header = view.session.tables.columns(path)
        await asyncio.wait([header], timeout=_TABLE_PATIENCE)
        if not header.done() or header.cancelled():
            return [], False
        names = header.result()
    return [Item(name, Kind.Field, text=quote(name)) for name in names], True
