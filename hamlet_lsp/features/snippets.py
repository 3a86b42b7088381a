"""The completions for a place where a statement, a premise or a conclusion begins."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol.types import CompletionItemKind as Kind

from hamlet_core.knowledge.rules import Origin
from hamlet_core.knowledge.vocabulary import CONSTRAINTS, DATA_COUNTS, DATA_FLAGS, VOCABULARY, Sort
from hamlet_lsp.descriptions import signature
from hamlet_lsp.view import View
from hamlet_lsp.words import PATHS, Scan

_FACTS_OF_DATA = (*DATA_FLAGS, *DATA_COUNTS)
_PREMISES = (*_FACTS_OF_DATA, "task", "step", "operator")
_QUOTED = (*PATHS, "column", "table column", "class", "class label")
_STATEMENTS = {
    "rule": ("A defeasible rule.", "${1:label} :=> ${2:conclusion}."),
    "rule with premises": (
        "A defeasible rule that applies where they hold.",
        "${1:label} : ${2:premise} => ${3:conclusion}.",
    ),
    "rule, strict": ("A rule as firm as its premises.", "${1:label} : ${2:premise} -> ${3:conclusion}."),
    "rule: mandatory": ("Pipelines must have a step.", "${1:label} :=> mandatory([${2:step}], ${3:algorithm})."),
    "rule: forbidden": ("Pipelines must not have a step.", "${1:label} :=> forbidden([${2:step}], ${3:algorithm})."),
    "hyperparameter and domain": (
        "A hyperparameter to tune, with its values.",
        "hyperparameter(${1:operator}, ${2:name}, ${3:choice}).\ndomain(${1:operator}, ${2:name}, [${4:values}]).",
    ),
}


class Item(NamedTuple):
    """One completion. `text` is what is inserted, if not the label."""

    label: str
    kind: Kind
    detail: str = ""
    about: str = ""
    text: str = ""
    snippet: bool = False


def literals(view: View, scan: Scan, typed: str, after: str) -> Iterator[Item]:
    """`after` is the text that follows the word at the cursor."""
    program = view.analysis.program
    concluding, alone = scan.in_head and not scan.calls, not re.match(r"[ \t]*[^\s%#]", after)
    if concluding:
        names = [n for n, s in VOCABULARY.items() if n not in _FACTS_OF_DATA and not (s.fact_only and scan.in_rule)]
        if scan.in_rule:  # most rules conclude a constraint
            names.sort(key=lambda name: name not in CONSTRAINTS)
    else:
        names = list(_PREMISES)
    for name in names:
        text = name if after.startswith("(") else _call(name) + "." * (concluding and alone)
        yield Item(name, Kind.Keyword, signature(name), VOCABULARY[name].summary, text, snippet=True)
    if concluding and alone and not scan.in_rule:
        for label, (about, text) in _STATEMENTS.items():
            yield Item(
                label, Kind.Snippet, plain(text).split("\n")[0], about, text.replace("\n", view.source.newline), True
            )
    for name, rules in program.by_name.items():
        if (name := name.lstrip("-")) not in VOCABULARY and name != typed and rules[-1].origin is not Origin.SHIPPED:
            yield Item(name, Kind.Variable, "predicate")
    if scan.words and scan.words[-1].name == "-":
        yield from (Item(label, Kind.Function, "undercuts the rule") for label in program.labels)


def plain(snippet: str) -> str:
    """For an editor without snippets: the placeholders become their text."""
    return re.sub(r"\$\{\d:([^}]*)\}|\$\d", lambda match: match[1] or "", snippet)


def _call(name: str) -> str:
    slots = [_slot(number, *parameter) for number, parameter in enumerate(VOCABULARY[name].parameters, 1)]
    return f"{name}({', '.join(slots)})" if slots else name


def _slot(number: int, name: str, sort: Sort) -> str:
    if sort.item:
        return f"[${number}]"
    return f'"${number}"' if sort.name in _QUOTED else f"${{{number}:{name}}}"
