"""`hamletc compile`: the arguments, the pipeline counts and the search space."""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.arguments import Argument
from hamlet_core.argumentation.status import Status
from hamlet_core.cli.rulefile import add_rule_options, analyze_file, report
from hamlet_core.cli.tables import aligned
from hamlet_core.knowledge.rules import Origin
from hamlet_core.space.configuration import Domain
from hamlet_core.space.space import Counts
from hamlet_core.syntax.terms import show
from hamlet_core.syntax.tree import Kind

EXAMPLE = "hamletc compile churn.hamlet --json"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    parser.add_argument("--all", action="store_true", help="list every argument, and each domain")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")


def run(args: argparse.Namespace) -> int:
    """Print the result, even where there are errors or no pipeline is left."""
    analysis = analyze_file(args.file, args)
    report(analysis)
    if analysis.complete:
        print(json.dumps(_as_json(analysis), indent=1) if args.json else "\n".join(_as_text(analysis, args.all)))
    return 0 if analysis.ok else 1


def _arguments(analysis: Analysis) -> list[Argument]:
    """Two facts that state the same thing are one argument."""
    shown: dict[object, Argument] = {}
    for argument in analysis.framework.arguments:
        key = argument.claim, argument.rule if argument.rule.label else None, argument.last
        if key not in shown or argument.status > shown[key].status:
            shown[key] = argument
    return list(shown.values())


def _as_json(analysis: Analysis) -> dict[str, Any]:
    space = analysis.space
    return {
        "task": space.task,
        "pipelines": space.counts()._asdict(),
        "by_algorithm": {name: space.counts(name)._asdict() for name in space.algorithms},
        "arguments": [
            {"rules": argument.rules, "conclusion": show(argument.conclusion), "status": str(argument.status)}
            for argument in _arguments(analysis)
        ],
        "dormant": [{"rule": rule.title, "reason": reason} for rule, reason in analysis.dormant.items()],
        "space": {
            step: {
                operator: {name: {"type": d.kind, "domain": d.values} for name, d in space.domains[operator].items()}
                for operator in operators
            }
            for step, operators in space.operators.items()
        },
    }


def _as_text(analysis: Analysis, everything: bool) -> Iterator[str]:
    space = analysis.space
    arguments = [a for a in _arguments(analysis) if everything or _is_notable(a, analysis)]
    if arguments:
        yield "Arguments"
        rows = [[str(a.status), ", ".join(a.rules) or _kind(a), show(a.conclusion)] for a in arguments]
        yield from aligned(rows, "<<<", "  ")
        yield ""
    dormant = {r: why for r, why in analysis.dormant.items() if everything or r.origin is not Origin.SHIPPED}
    if dormant:
        yield "Dormant rules"
        yield from aligned([[rule.title, reason] for rule, reason in dormant.items()], "<<", "  ")
        yield ""
    yield "Search space"
    rows = [[step, ", ".join(names) or "(no operator)"] for step, names in space.operators.items()]
    yield from aligned(rows, "<<", "  ")
    if everything:
        yield "\nHyperparameters"
        rows = [[o, h, _domain(d)] for o, domains in space.domains.items() for h, d in domains.items()]
        yield from aligned(rows, "<<<", "  ")
    yield ""
    counts = [*((name, space.counts(name)) for name in space.algorithms), ("all", space.counts())]
    rows = [
        ["Pipelines", *Counts._fields],
        *([f"  {name}", *(f"{n:,}" for n in row)] for name, row in counts),
    ]
    yield from aligned(rows, "<>>>")


def _is_notable(argument: Argument, analysis: Analysis) -> bool:
    """All but declarations, and lifted or shipped constraints that simply stand."""
    if argument.status is not Status.ACCEPTED:
        return True
    rule = argument.rule
    if rule.logic.kind is Kind.LIFT or rule.origin is Origin.SHIPPED:
        return False
    return (
        bool(rule.label)
        or argument.claim in analysis.space.constraints
        or bool(argument.claim.users[:1] and rule.logic.name != "operator")
    )


def _kind(argument: Argument) -> str:
    return "(data)" if argument.rule.origin is Origin.BUILT_IN else "(fact)"


def _domain(domain: Domain) -> str:
    return f"{domain.kind} {json.dumps(domain.values, ensure_ascii=False)}"
