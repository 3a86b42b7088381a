"""The tasks of the ICCMA competitions, and their answers as text."""

from collections.abc import Iterator

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.framework import Framework, Semantics
from hamlet_core.abstract.limits import Check
from hamlet_core.abstract.solver import Solver

SEMANTICS: dict[str, Semantics] = {"GR": "grounded", "CO": "complete", "PR": "preferred", "ST": "stable"}
TASKS = tuple(f"{problem}-{semantics}" for problem in ("DC", "DS", "SE", "EE", "CE") for semantics in SEMANTICS)


def needs_argument(task: str) -> bool:
    """Whether the task is about one argument."""
    return task.startswith("D")


def answer(
    framework: Framework[str], task: str, argument: str, configuration: Configuration | None, check: Check
) -> Iterator[str]:
    """The text, in pieces as they become known."""
    problem, semantics = task.split("-")
    solver = Solver(framework, SEMANTICS[semantics], configuration=configuration, check=check)
    if problem == "EE":
        opening = "[["
        for head, tails in solver.blocks([f",{name}" for name in framework.arguments], "".join):
            # Every word starts with a comma, and the first of an extension must not.
            start, tails = (head[1:], tails) if head else ("", [tail[1:] for tail in tails])
            yield opening + start + f"],\n[{start}".join(tails) + "]"
            opening = ",\n["
        yield "[]\n" if opening == "[[" else "]\n"
    elif problem == "CE":
        yield f"{_digits(solver.count())}\n"
    elif problem == "SE":
        yield _witness(framework, solver.some()) or "NO\n"
    else:
        verdict = solver.credulous(argument) if problem == "DC" else solver.sceptical(argument)
        yield ("YES\n" if verdict else "NO\n") + _witness(framework, verdict.witness)


def _witness(framework: Framework[str], extension: frozenset[str] | None) -> str:
    return "" if extension is None else " ".join(["w", *filter(extension.__contains__, framework.arguments)]) + "\n"


def _digits(count: int) -> str:
    if count.bit_length() < 2000:
        return str(count)
    from decimal import Decimal  # `str` refuses an integer of thousands of digits

    return str(Decimal(count))
