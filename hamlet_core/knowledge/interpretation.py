"""From a clause to its meaning in one spelling, and to what is wrong with it alone."""

from collections.abc import Iterator

from hamlet_core.knowledge.rules import ALIASES, Logic
from hamlet_core.knowledge.vocabulary import DATA_COUNTS, VOCABULARY, Sort, misfit
from hamlet_core.syntax.spelling import Speller
from hamlet_core.syntax.terms import (
    ASSUMPTION,
    COMPARISONS,
    NEGATION,
    Compound,
    Items,
    Term,
    Text,
    Variable,
    negate,
    parts,
    predicate,
    quote,
    show,
    unsigned,
    variables,
)
from hamlet_core.syntax.tree import Clause, Flaw, Kind, Node

_OPERATOR_SORTS = frozenset({"operator", "algorithm", "scope", "step or operator", "kin"})
_NAME_SORTS = _OPERATOR_SORTS | {"step", "label", "metric", "task", "table name", "primitive", "column kind"}


def interpret(clause: Clause) -> Logic:
    """Sort a clause's premises, settle its spelling, and find what is wrong with it alone."""
    premises, assumed, tests = [], [], []
    flaws = [*_literal_flaws(clause.head), *_head_flaws(clause)]
    for node in clause.body:
        term = node.term
        if type(term) is Compound and term.name in COMPARISONS:
            tests.append(term)
            flaws += _test_flaws(node, term.name)
            continue
        if type(term) is Compound and term.name == ASSUMPTION:
            node = node.children[0]
            assumed.append(canonical(node.term))
        else:
            premises.append(canonical(term))
        flaws += _literal_flaws(node)
    bound = {variable for premise in premises for variable in variables(premise)}
    flaws += _unbound(clause, bound)
    head = canonical(clause.head.term)
    label = str(clause.label.term) if clause.label else None
    body = tuple(premises), tuple(assumed), tuple(tests)
    predicates = unsigned(head), tuple(map(unsigned, (*premises, *assumed)))
    return Logic(clause, clause.kind, label, head, predicate(head)[0], *body, not bound, tuple(flaws), *predicates)


def canonical(literal: Term) -> Term:
    """The one spelling of a literal: `operator` for `algorithm`, `only` for an empty `mandatory`, bare names."""
    if type(literal) is not Compound:
        return literal
    if literal.name == NEGATION:
        return negate(canonical(literal.args[0]))
    literal = _unquote_names(literal)
    if literal.name == "algorithm":
        return Compound("operator", literal.args)
    if literal.name == "mandatory" and len(literal.args) == 2 and literal.args[0] == Items(()):
        return Compound("only", (Items(literal.args[1:]),))
    return literal


def _unquote_names(literal: Compound) -> Compound:
    signature = VOCABULARY.get(literal.name)
    if signature is None or len(signature.parameters) != len(literal.args):
        return literal
    pairs = zip(signature.parameters, literal.args, strict=True)
    return Compound(literal.name, tuple([_bare(sort, arg) for (_, sort), arg in pairs]))


def _bare(sort: Sort, term: Term) -> Term:
    if sort.item and type(term) is Items:
        return Items(tuple([_bare(sort.item, item) for item in term.items]))
    if type(term) is Text and (sort.name in _NAME_SORTS or sort.name in ("hyperparameter", "domain kind")):
        term = term.value
    if type(term) is str and sort.name in _OPERATOR_SORTS:
        return ALIASES.get(term, term)
    return canonical(term) if sort.name == "literal" else term


def _literal_flaws(node: Node) -> Iterator[Flaw]:
    term = node.term
    name, arity = predicate(term)
    if not name:
        label = "expected a name, as in `small` or `step(features)`"
        yield Flaw("malformed", f"`{show(term)[:60]}` states nothing", node.start, node.end, label)
    elif name.startswith(NEGATION):
        yield from _literal_flaws(node.children[0])
    elif name == "pipeline":
        advice = "state what pipelines need with `mandatory`, `forbidden` or `mandatory_order`"
        yield Flaw("malformed", "`pipeline` cannot be a premise or a conclusion", node.start, node.end, help=advice)
    elif signature := VOCABULARY.get(name):
        if arity != (wanted := len(signature.parameters)):
            message = f"`{name}` takes {wanted or 'no'} argument{'s' * (wanted != 1)}, not {arity}"
            form = f"{name}({', '.join(title for title, _ in signature.parameters)})" if wanted else name
            yield Flaw(
                "arity", message, node.start, node.end, f"expected `{form}`", f"for example `{signature.example}`"
            )
        elif type(term) is Compound and (wrong := misfit(_unquote_names(term))):
            yield _misfit_flaw(term, node, *wrong)


def _test_flaws(node: Node, sign: str) -> Iterator[Flaw]:
    """Only numbers have an order, so the rule would never apply, and say nothing of it."""
    for term, start, end, *_ in node.children if sign not in ("=", "\\=") else ():
        if type(term) not in (Variable, int, float):
            advice = f"give it a variable, as in `{term}(N), N {sign} 10`" if term in DATA_COUNTS else ""
            yield Flaw("malformed", f"`{sign}` compares numbers", start, end, "this is not a number", advice)


def _misfit_flaw(literal: Compound, node: Node, path: tuple[int, ...], expected: str) -> Flaw:
    signature = VOCABULARY[literal.name]
    at = node.descend(path)
    sort = signature.parameters[path[0]][1]
    fix = None
    if len(path) == 1 and sort.item and type(at.term) is not Items and sort.item.fits(at.term):
        fix = "Make it a list", f"[{show(at.term)}]"
    elif type(at.term) is str and sort.fits(Text(at.term)):
        fix = "Put it in quotes", quote(at.term)
    elif type(at.term) is str and sort.name != "condition":
        words = [word for word in sort.expected.replace(",", "").split() if sort.fits(word)]
        if meant := Speller().closest(at.term, words, likeness=0.6):
            fix = f"Change to `{meant}`", meant
    message = f"`{literal.name}` cannot take `{show(at.term)[:60]}` here"
    advice = f"write `{fix[1]}`" if fix else f"for example `{signature.example}`"
    return Flaw("malformed", message, at.start, at.end, f"expected {expected}", advice, fix)


def _head_flaws(clause: Clause) -> Iterator[Flaw]:
    head = clause.head
    name = predicate(head.term)[0]
    signature = VOCABULARY.get(name.lstrip(NEGATION))
    if signature is None or not signature.fact_only:
        return
    if name.startswith(NEGATION):
        yield Flaw("fact-only", f"`{name[1:]}` cannot be negated", head.start, head.end)
    elif clause.kind is not Kind.FACT:
        fix = None if clause.body else ("Make it a fact", f"{show(head.term)}.")
        advice = f"it is settled before any rule applies, so write `{show(head.term)}.` alone"
        yield Flaw("fact-only", f"`{name}` can only be a fact", 0, clause.end, help=advice, fix=fix)


def _unbound(clause: Clause, bound: set[Variable]) -> Iterator[Flaw]:
    seen = set(bound)
    for top in (*clause.body, clause.head):
        if not parts(top.term):
            continue
        for node in top.walk():
            if type(node.term) is Variable and node.term not in seen:
                seen.add(node.term)
                name, fix = node.term.name, None
                advice = "name it in a premise that is no comparison or assumption"
                if meant := _name_meant(name, predicate(top.term)[0]):
                    advice = f"a capital letter starts a variable; for a name, write `{meant}`"
                    fix = f"Change to `{meant}`", meant
                message = f"no premise gives `{name}` a value"
                yield Flaw("unbound-variable", message, node.start, node.end, help=advice, fix=fix)


def _name_meant(variable: str, within: str) -> str | None:
    """Columns, classes and values are spelled as the data or the estimator spells them; other names are small."""
    if within in ("dataset", "positive", "ignore", "categorical", "numeric", "validation", "use"):
        return quote(variable)
    if variable.startswith("_") or (within in COMPARISONS and within not in ("=", "\\=")):
        return None
    if len(variable) == 1:
        return quote(variable) if within in ("hyperparameter", "domain", "restrict") else None
    return variable.lower()
