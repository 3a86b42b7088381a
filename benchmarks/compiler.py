"""The compiler: start-up, growth with steps and with rules, and a listing of the pipelines in clingo.

python -m benchmarks.compiler RULES      # RULES: a real rule file, such as the original HAMLET's pkb.txt
"""

import argparse
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from pathlib import Path

import clingo

from benchmarks import rule_files
from benchmarks.timing import HAMLETC, duration, print_table, process, side_by_side
from hamlet_core import Analysis, analyze
from hamlet_core.space.orderings import orderings


def afresh(text: str) -> Analysis:
    """Nothing is kept from an earlier analysis but the parser's tables."""
    orderings.cache_clear()
    return analyze(text)


def accepted_by_clingo(analysis: Analysis) -> Callable[[], int]:
    """Its time leaves out reading the rules and settling conflicts, which ours includes."""
    space = analysis.space
    facts = [f"step({step})." for step in space.steps] + [f"algorithm({name})." for name in space.algorithms]
    stated = [c for claim, c in space.constraints.items() if claim.best.rule is claim.best.stated_by]
    for index, (kind, items, scope, _) in enumerate(stated):
        facts.append(f"scope({index}, {scope}).")
        if kind == "mandatory_order":
            facts += [f"orders({index}, {first}, {second})." for first, second in combinations(items, 2)]
        else:
            facts += [f"{'needs' if kind == 'mandatory' else 'bans'}({index}, {item})." for item in items]
    program = Path(__file__).with_name("pipelines.lp").read_text() + "\n".join(facts)

    def solve() -> int:
        control = clingo.Control(["--warn=none"])
        control.add(program + "total(N) :- N = #count { P, A : accepted(P, A) }.")
        control.ground()
        control.solve()
        return next(control.symbolic_atoms.by_signature("total", 1)).symbol.arguments[0].number

    return solve


def ratio(name: str, ours: Callable[[], object], other: Callable[[], object], rounds: int = 15) -> list[str]:
    first, second = side_by_side({"ours": ours, "other": other}, rounds).values()
    return [name, duration(first), duration(second), f"{first / second:.3g}"]


def comparisons(rules: Path, folder: Path) -> Iterator[list[str]]:
    yield ratio(
        '`check`, against `python -c "import lark"`',
        partial(process, HAMLETC, "check", rules),
        partial(process, sys.executable, "-c", "import lark"),
    )
    commands = []
    for steps in (16, 5):
        (folder / f"{steps}.hamlet").write_text(rule_files.few_orders(steps))
        commands.append(partial(process, HAMLETC, "compile", folder / f"{steps}.hamlet"))
    yield ratio("`compile` with 16 steps, against 5", *commands)
    text = rules.read_text()
    text += "".join(
        f"\nstep(extra{n}). operator(extra{n}, standard)." for n in range(7 - len(afresh(text).space.steps))
    )
    listing = accepted_by_clingo(afresh(text))
    assert listing() == afresh(text).space.counts().accepted
    yield ratio("`analyze` with 7 steps, against clingo", partial(afresh, text), listing, 7)


def cost(text: str) -> tuple[float, int]:
    [seconds] = side_by_side({"ours": partial(afresh, text)}, 3).values()
    tracemalloc.start()
    afresh(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def growth() -> Iterator[list[str]]:
    for shape in (rule_files.mixed, rule_files.many_against_many, rule_files.ranked):
        (small, small_peak), (large, large_peak) = cost(shape(1_000)), cost(shape(10_000))
        times = duration(small), duration(large), f"{large / small:.1f}"
        yield [shape.__name__.replace("_", " "), *times, f"{large_peak / 1e6:.0f} MB", f"{large_peak / small_peak:.1f}"]


def shapes() -> Iterator[list[str]]:
    texts = {f"{steps} steps, 6 rules": rule_files.few_orders(steps) for steps in (5, 16, 64)}
    for steps in (16, 24, 32):
        texts |= {f"{steps} steps, {s:.0%} of pairs in order": rule_files.dense_orders(steps, s) for s in (0.2, 0.5, 1)}
    texts["40 layers of two rules"] = rule_files.layers(40)
    for name, text in texts.items():
        seconds, peak = cost(text)
        analysis = afresh(text)
        total = f"{sum(analysis.space.counts()):.3g}" if analysis.complete else "refused"
        yield [name, total, duration(seconds), f"{peak / 1e6:.1f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", type=Path)
    rules = parser.parse_args().rules
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Comparison", "First", "Second", "Ratio"], comparisons(rules, Path(folder)))
    print_table(["Rules", "1,000", "10,000", "Ratio", "Memory at 10,000", "Ratio"], growth())
    print_table(["Space", "Pipelines", "Time", "Memory"], shapes())


if __name__ == "__main__":
    main()
