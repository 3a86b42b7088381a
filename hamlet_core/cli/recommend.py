"""`hamletc recommend`: rules learned from the trials."""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from math import inf

from hamlet_core.analysis import Analysis
from hamlet_core.cli.results import as_latest_run, load_results
from hamlet_core.cli.rulefile import add_rule_options
from hamlet_core.cli.saving import add_import_option
from hamlet_core.cli.searching import add_jobs_option, seconds
from hamlet_core.cli.tables import aligned
from hamlet_core.errors import HamletError
from hamlet_core.explanation.wording import counted, printable
from hamlet_core.recommend.advice import paper_advice, trials_to_mine
from hamlet_core.recommend.insertion import write_rules
from hamlet_core.recommend.preferences import open_conflicts
from hamlet_core.recommend.records import UNTESTED, VERIFIED, Recommendation, in_figures, signed
from hamlet_core.recommend.screening import compatible, shortlist
from hamlet_core.recommend.storage import all_advice, read_tested
from hamlet_core.search.leaderboard import comparable_runs
from hamlet_core.search.pool import open_pool
from hamlet_core.search.wording import figure

EXAMPLE = "hamletc recommend churn.hamlet --apply"

_SECONDS = 15  # for the trials of a run that ended before it had tested its advice


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    method = "verified (the default): rules that pass a paired test; paper: frequent steps, which are not tested"
    parser.add_argument("--method", choices=[VERIFIED, "paper"], default=VERIFIED, help=method)
    parser.add_argument("--time", metavar="S", type=seconds, help="first test more candidates, for up to S seconds")
    add_jobs_option(parser)
    add_import_option(parser)
    parser.add_argument("--all", action="store_true", help="list every rule, not only the top ten")
    parser.add_argument("--apply", action="store_true", help="append the listed rules, except those that clash")
    pick = "with --apply, append just the rules with these numbers, even if they clash"
    parser.add_argument("--pick", metavar="N,N", type=_numbers, help=pick)
    parser.add_argument("--json", action="store_true", help="print the rules as JSON")


def run(args: argparse.Namespace) -> int:
    """List the rules, and append them if asked."""
    if args.pick and not args.apply:
        args.parser.error("--pick goes with --apply")
    if args.time and args.method != VERIFIED:
        args.parser.error("--time is for tests, and the paper's method makes none")
    analysis = load_results(args)
    mined, asides = _verified(analysis, args) if args.method == VERIFIED else (paper_advice(analysis), [])
    listed = shortlist(mined)
    if args.all:  # after the top ten, so that those keep their numbers
        listed += [one for one in mined if one not in listed]
    if args.pick and max(args.pick) > len(listed):
        args.parser.error(f"there is no rule {max(args.pick)}; the list has {counted(len(listed), 'rule')}")
    added = _apply(analysis, listed, args.pick) if args.apply else []
    if args.json:
        print(json.dumps([one.as_json() | {"applied": one in added} for one in listed], indent=1))
    elif listed:
        print("\n".join(map(printable, _table(listed, added, args.apply and not args.pick))), end="\n\n", flush=True)
    print("\n".join([*_remarks(args, mined, listed, added), *asides]), file=sys.stderr)
    return 0


def _verified(analysis: Analysis, args: argparse.Namespace) -> tuple[list[Recommendation], list[str]]:
    """The advice, and what is still open. A run has as a rule left it ready."""
    if not comparable_runs(analysis) and (audited := all_advice(analysis)):  # a conflict may have barred every run
        return audited, []
    started, (latest, entries) = time.time(), trials_to_mine(analysis)
    tested = read_tested(analysis, latest.fingerprint)
    if args.time or not tested or tested.run < latest.id:
        limit = args.time or _SECONDS
        print(f"Testing what the trials suggest, for up to {limit:g} s.", file=sys.stderr)
        with closing(open_pool(args.jobs)) as pool:
            from hamlet_core.recommend.adviser import verify_stored
            from hamlet_core.recommend.verification import Allowance

            allowance = Allowance(inf, started + limit, lambda: False)
            verify_stored(as_latest_run(analysis, args), pool, allowance, args.allow_import)
        tested = read_tested(analysis, latest.fingerprint)
    advice, asides = all_advice(analysis, entries), []
    if tested and tested.untested:
        asides.append(f"There was no time to test {counted(tested.untested, 'more candidate')}; --time S tests them.")
    if (unsettled := len(open_conflicts(analysis)) - sum(one.is_preference for one in advice)) > 0:
        conflicts = counted(unsettled, "open conflict")
        asides.append(f"The trials clearly favour neither side of {conflicts}; `hamletc audit` looks harder.")
    return advice, asides


def _numbers(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    if not words or not all(word.isdecimal() and int(word) for word in words):
        raise argparse.ArgumentTypeError("expected numbers from the list, such as 1,3")
    return sorted(set(map(int, words)))


def _apply(analysis: Analysis, listed: list[Recommendation], pick: list[int] | None) -> list[Recommendation]:
    added = compatible(analysis, [listed[number - 1] for number in pick] if pick else listed, clashing=bool(pick))
    for number in pick or ():
        if (one := listed[number - 1]) not in added:
            why = "; ".join(one.cautions) if one.known or one.empties else "cannot stand with the others picked"
            raise HamletError(f"no rule was added: rule {number}, {one.conclusion}, {why}")
    if added:
        write_rules(analysis, added)
    return added


def _table(listed: list[Recommendation], added: list[Recommendation], wanted: bool) -> Iterator[str]:
    rows = [["#", "rule", "gain", "interval", "support", "pipelines removed"]]
    for number, one in enumerate(listed, 1):
        figures = signed(one.gain or 0), " to ".join(map(figure, one.interval or ())), f"{one.support:.0%}"
        rows.append([f"{number:>3}", one.conclusion, *figures, f"{one.removed:,}"])
    rows = rows if listed[0].tested else [row[:2] + row[4:] for row in rows]
    header, *lines = aligned(rows, "><>>>>"[: len(rows[0])])
    yield header
    for one, line in zip(listed, lines, strict=True):
        yield line
        repeated = in_figures("", one.gain or 0, one.interval) if one.interval else ""
        notes = [one.evidence.replace(repeated, ""), *(f"! {caution}" for caution in one.cautions)]
        if one in added:
            notes.append("+ added")
        elif wanted:
            is_barred = one.known or one.clashes or one.empties
            notes.append("- not added" if is_barred else "- not added: it cannot stand with those added above")
        yield from (f"       {note}" for note in notes)


def _remarks(
    args: argparse.Namespace, mined: list[Recommendation], listed: list[Recommendation], added: list[Recommendation]
) -> Iterator[str]:
    if not listed:
        yield "No new rule has passed its test." if args.method == VERIFIED else "The trials suggest no new rule."
    if not all(one.tested for one in listed):
        yield UNTESTED
    if more := len(mined) - len(listed):
        known = sum(one.known for one in mined)
        implied = f", of which the file already implies {known:,}" if known else ""
        yield f"--all lists {counted(more, 'more rule')}{implied}."
    if args.apply:
        yield f"Added {counted(len(added), 'rule')} to {args.file}." if added else f"{args.file} is unchanged."
        if any(one.clashes and not one.is_preference for one in added):
            yield "`hamletc check` shows what the clash leaves open."
    elif listed and all(one.clashes for one in listed):
        yield "A rule that goes against another is appended only if you choose it, as in --apply --pick 1."
    elif any(not one.known for one in listed):
        yield "--apply appends those that clash with nothing; --apply --pick N,N appends the ones that you choose."
