"""What completion and hover say of conditions, and of the parents that `isa` makes."""

import re
from collections.abc import Iterator

from lsprotocol.types import CompletionItemKind as Kind

from hamlet_core.knowledge.conditions import CONDITIONS
from hamlet_core.space.configuration import Stage
from hamlet_core.space.requirements import binds, condition_in
from hamlet_core.syntax.terms import show
from hamlet_lsp.features.snippets import Item
from hamlet_lsp.markup import Block, Bullets, Code, code, listing
from hamlet_lsp.view import View

_MOST_SHOWN = 12


def conditions() -> Iterator[Item]:
    """Each with the cursor between its brackets."""
    for name, spec in CONDITIONS.items():
        yield Item(name, Kind.Function, spec.form, spec.summary, re.sub(r"\(.*", "($1)", spec.form), snippet=True)


def parents(view: View) -> Iterator[Item]:
    """Those that are neither a step nor an operator."""
    space = view.analysis.space
    for name, children in space.hierarchy.children.items():
        if name not in space.operators and name not in space.domains:
            yield Item(name, Kind.Interface, f"parent of {', '.join(children)}"[:80], text=show(name))


def condition(name: str) -> Iterator[Block]:
    """A built-in condition."""
    if spec := CONDITIONS.get(name):
        yield Code([spec.form])
        yield spec.summary


def parent(view: View, name: str) -> Iterator[Block]:
    """What a parent stands for."""
    hierarchy = view.analysis.space.hierarchy
    yield Code([f"isa({show(child)}, {show(name)})" for child in hierarchy.children[name][:_MOST_SHOWN]])
    operators = list(dict.fromkeys(operator or step for step, operator in hierarchy.places(name)))
    yield f"Stands for {listing(operators) or 'no operator of this space'}."


def requirements(view: View, operator: str) -> Iterator[Block]:
    """The standing conditions on an operator, its parents' included."""
    space = view.analysis.space
    stages = [Stage(*place) for place in space.hierarchy.places(operator) if place[1] == operator]
    lines = [
        f"Requires {code(condition_in(space.constraints[claim]))} ({claim.status}, {claim.best.stated_by.span.place})"
        for claim in space.bearing_on("")
        if any(binds(space.hierarchy, space.constraints[claim], stage) for stage in stages)
    ]
    yield Bullets(lines[:_MOST_SHOWN])
