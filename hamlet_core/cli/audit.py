"""`hamletc audit`: what each of the user's rules gains or costs."""

import argparse
import json
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from math import inf

from hamlet_core.cli.results import as_latest_run, load_results
from hamlet_core.cli.rulefile import add_rule_options
from hamlet_core.cli.run_display import Display
from hamlet_core.cli.saving import add_import_option
from hamlet_core.cli.searching import add_jobs_option, seconds, stopping, whole
from hamlet_core.cli.tables import aligned
from hamlet_core.explanation.wording import counted, listed, printable
from hamlet_core.recommend.preferences import open_conflicts
from hamlet_core.recommend.records import signed
from hamlet_core.recommend.verdicts import Audit, Comparison, Verdict, Weighing
from hamlet_core.search.events import Progress, Remark
from hamlet_core.search.pool import open_pool
from hamlet_core.search.wording import figure

EXAMPLE = "hamletc audit churn.hamlet --time 60"

_SECONDS = 60
_CLOSING = 0.1  # of the time, for the comparisons
_MOST_CONFLICTS = 20
_NOTHING = (
    "There is nothing to audit: no defeasible rule of yours has an accepted constraint, "
    "and no open conflict has two sides whose pipelines can be compared."
)
_KEY = "A gain is the best allowed score less the best defeated one, as far as this search found them."


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    add = parser.add_argument
    add("--rule", metavar="LABEL", action="append", default=[], help="audit only this rule; may be repeated")
    add("--time", metavar="S", type=seconds, help=f"seconds for the whole command (default: {_SECONDS})")
    add("--trials", metavar="N", type=whole(1), help="stop after N trials; without --time, the audit repeats exactly")
    add_jobs_option(parser)
    add_import_option(parser)
    add("--json", action="store_true", help="print the results as JSON")


def run(args: argparse.Namespace) -> int:
    """Search both sides of each rule and conflict, and print how they compare."""
    started, stop = time.time(), threading.Event()
    with closing(open_pool(args.jobs)) as pool:
        analysis = as_latest_run(load_results(args), args)
        from hamlet_core.recommend.adviser import open_bench
        from hamlet_core.recommend.audit import audit
        from hamlet_core.recommend.disputes import disputes
        from hamlet_core.recommend.lifting import subjects
        from hamlet_core.recommend.verification import Allowance

        limit = args.time or (None if args.trials else _SECONDS)
        rules, display = subjects(analysis, args.rule), Display()
        conflicts = disputes(analysis, _MOST_CONFLICTS, started + (limit or inf))
        if (left := len(open_conflicts(analysis)) - len(conflicts)) and (rules or conflicts):
            display.show(
                Remark("note", f"This leaves out {counted(left, 'open conflict')}; `hamletc check` lists all.")
            )
        result = Audit(analysis.settings.metric, 0, [], [])
        if rules or conflicts:
            with stopping(stop, lambda: display.searching), open_bench(analysis, pool, args.allow_import) as bench:
                budget = replace(bench.budget, started=started, seconds=limit, trials=args.trials, ready=time.time())
                allowance = Allowance(args.trials or inf, budget.due - _CLOSING * (limit or 0), stop.is_set)
                what = listed(
                    counted(len(found), w) for found, w in ((rules, "rule"), (conflicts, "conflict")) if found
                )
                display.show(Remark("plan", f"Auditing {what} by {bench.run.validation}. No model is kept."))

                def show(trials: int) -> None:
                    display.show(Progress("searching", budget.fraction(trials), trials, None))

                with closing(display):
                    result = audit(bench._replace(budget=budget), rules, conflicts, allowance, show)
    if args.json:
        print(json.dumps(result.as_json(), indent=1))
    elif result.verdicts or result.conflicts:
        print("\n".join(map(printable, _lines(result))))
    else:
        print(_NOTHING, file=sys.stderr)
    return 130 if stop.is_set() else 0


def _lines(result: Audit) -> Iterator[str]:
    header = ["", "verdict", "gain", "interval", "allowed", "defeated", "the best defeated pipeline"]
    rows = [_row(verdict, comparison) for verdict in result.verdicts for comparison in verdict.notable]
    table = iter(aligned([header, *rows], "<<>>>><", indent="  "))
    yield from [next(table)] if rows else ()
    for verdict in result.verdicts:
        yield verdict.title
        yield from [f"  untested: {verdict.untested}"] if verdict.untested else islice(table, len(verdict.notable))
    for weighing in result.conflicts:
        yield from _conflict(weighing)
    yield from ("", f"{counted(result.trials, 'trial')}, scored by {result.metric}. {_KEY}")


def _row(verdict: Verdict, comparison: Comparison) -> list[str]:
    algorithm, word, gain, interval, allowed, defeated, _ = comparison
    figures = signed(gain), " to ".join(map(figure, interval)), figure(allowed.score), figure(defeated.score)
    breaking = verdict.breaking(comparison)
    return [algorithm or "overall", word, *figures, defeated.operators + f" ({breaking})" * bool(breaking)]


def _conflict(weighing: Weighing) -> Iterator[str]:
    yield f"open conflict: {weighing.outcome}"
    for way, best in weighing.ways.items():
        yield f"  {way}  {f'{figure(best.score)}  {best.operators}' if best else 'nothing could be trained'}"
    yield from [f"  {weighing.favoured.evidence}"] if weighing.favoured else ()
