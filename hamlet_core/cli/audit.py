"""`hamletc audit`: what each of the user's rules gains or costs."""

import argparse
import json
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, Any

from hamlet_core.cli.results import as_latest_run, load_results
from hamlet_core.cli.rulefile import add_rule_options
from hamlet_core.cli.run_display import Display
from hamlet_core.cli.saving import add_import_option
from hamlet_core.cli.searching import MOST_JOBS, seconds, stopping, whole
from hamlet_core.explanation.wording import counted, printable
from hamlet_core.recommend.preferences import open_conflicts
from hamlet_core.recommend.records import signed
from hamlet_core.recommend.verdicts import Verdict
from hamlet_core.search.events import Progress, Remark
from hamlet_core.search.pool import open_pool
from hamlet_core.search.wording import figure

if TYPE_CHECKING:
    from hamlet_core.recommend.audit import Audit, Weighing

EXAMPLE = "hamletc audit churn.hamlet --time 60"

_SECONDS = 60
_CLOSING = 0.1  # of the time, for the comparisons
_NOTHING = "There is nothing to audit: no defeasible rule of yours states a constraint, and no conflict is open."
_KEY = "A gain is the best allowed score less the best defeated one, as far as this search found them."


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    add = parser.add_argument
    add("--rule", metavar="LABEL", action="append", default=[], help="audit only this rule; may be repeated")
    add("--time", metavar="S", type=seconds, help=f"seconds for the whole command (default: {_SECONDS})")
    add("--trials", metavar="N", type=whole(1), help="stop after N trials; without --time, the audit repeats exactly")
    add("--jobs", metavar="J", type=whole(1, MOST_JOBS), help="worker processes (default: one a core, up to 8)")
    add_import_option(parser)
    add("--json", action="store_true", help="print the results as JSON")


def run(args: argparse.Namespace) -> int:
    """Search both sides of each rule and conflict, and print how they compare."""
    started, stop = time.time(), threading.Event()
    with closing(open_pool(args.jobs)) as pool:
        analysis = as_latest_run(load_results(args), args)
        from hamlet_core.recommend.adviser import open_bench
        from hamlet_core.recommend.audit import Audit, audit, subjects
        from hamlet_core.recommend.verification import Allowance

        rules, display = subjects(analysis, args.rule), Display()
        result = Audit(analysis.settings.metric, 0, [], [])
        if rules or open_conflicts(analysis):
            with stopping(stop, lambda: display.searching), open_bench(analysis, pool, args.allow_import) as bench:
                limit = args.time or (None if args.trials else _SECONDS)
                budget = replace(bench.budget, started=started, seconds=limit, trials=args.trials, ready=time.time())
                allowance = Allowance(args.trials or inf, budget.due - _CLOSING * (limit or 0), stop.is_set)
                plan = f"Auditing {counted(len(rules), 'rule')} by {bench.run.validation}. No model is kept."
                display.show(Remark("plan", plan))

                def show(trials: int) -> None:
                    display.show(Progress("searching", budget.fraction(trials), trials, None))

                with closing(display):
                    result = audit(bench._replace(budget=budget), rules, allowance, show)
    if args.json:
        print(json.dumps(_as_json(result), indent=1))
    elif result.verdicts or result.conflicts:
        print("\n".join(map(printable, _lines(result))))
    else:
        print(_NOTHING, file=sys.stderr)
    return 130 if stop.is_set() else 0


def _as_json(result: "Audit") -> dict[str, Any]:
    conflicts = [
        {
            "sides": [{"conclusion": way, "best": best and best._asdict()} for way, best in ways.items()],
            **{key: getattr(favoured, key, None) for key in ("conclusion", "gain", "interval")},
        }
        for ways, favoured in result.conflicts
    ]
    rules = [verdict.as_json() for verdict in result.verdicts]
    return {"metric": result.metric, "trials": result.trials, "rules": rules, "conflicts": conflicts}


def _lines(result: "Audit") -> Iterator[str]:
    header = ["", "verdict", "gain", "interval", "allowed", "defeated", "the best defeated pipeline"]
    tables = [list(_rows(verdict)) for verdict in result.verdicts]
    widths = [max(map(len, column)) for column in zip(header, *(row for rows in tables for row in rows), strict=True)]

    def line(row: list[str]) -> str:
        cells = (f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>>>><", widths, strict=True))
        return f"  {'  '.join(cells)}".rstrip()

    yield from [line(header)] if any(tables) else ()
    for verdict, rows in zip(result.verdicts, tables, strict=True):
        yield f"{verdict.rule}: {verdict.conclusion}" if verdict.rule else "all these rules together"
        yield from map(line, rows)
        if not rows:
            yield "  untested: nothing that it alone defeats could be trained and set against an allowed pipeline"
    for weighing in result.conflicts:
        yield from _conflict(weighing)
    yield from ("", f"{counted(result.trials, 'trial')}, scored by {result.metric}. {_KEY}")


def _rows(verdict: Verdict) -> Iterator[list[str]]:
    for algorithm, word, gain, (low, high), allowed, defeated in verdict.notable:
        scores = figure(allowed.score), figure(defeated.score)
        yield [
            algorithm or "overall",
            word,
            signed(gain),
            f"{figure(low)} to {figure(high)}",
            *scores,
            defeated.operators,
        ]


def _conflict(weighing: "Weighing") -> Iterator[str]:
    favoured = weighing.favoured
    yield f"open conflict: the data favours {favoured.conclusion if favoured else 'neither side clearly'}"
    for way, best in weighing.ways.items():
        yield f"  {way}  {f'{figure(best.score)}  {best.operators}' if best else 'nothing could be trained'}"
    yield from [f"  {favoured.evidence}"] if favoured else ()
