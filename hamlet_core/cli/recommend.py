"""`hamletc recommend`: rules learned from the trials."""

import argparse
import json
import sys
from collections.abc import Iterator

from hamlet_core.analysis import Analysis
from hamlet_core.cli.results import load_results
from hamlet_core.cli.rulefile import add_rule_options
from hamlet_core.errors import HamletError
from hamlet_core.explanation.wording import counted, printable
from hamlet_core.recommend.advice import recommend
from hamlet_core.recommend.insertion import write_rules
from hamlet_core.recommend.records import UNTESTED, Recommendation
from hamlet_core.recommend.screening import compatible, shortlist

EXAMPLE = "hamletc recommend churn.hamlet --method paper --apply"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    method = "paper: steps that are frequent among good or bad trials; the rules are not tested"
    parser.add_argument("--method", choices=["paper"], default="paper", help=method)
    parser.add_argument("--all", action="store_true", help="list every mined rule, not only the top ten new ones")
    parser.add_argument("--apply", action="store_true", help="append the listed rules, except those that clash")
    pick = "with --apply, append just the rules with these numbers, even if they clash"
    parser.add_argument("--pick", metavar="N,N", type=_numbers, help=pick)
    parser.add_argument("--json", action="store_true", help="print the rules as JSON")


def run(args: argparse.Namespace) -> int:
    """List the rules, and append them if asked."""
    if args.pick and not args.apply:
        args.parser.error("--pick goes with --apply")
    analysis = load_results(args)
    mined = recommend(analysis)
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
    print("\n".join(_remarks(args, mined, listed, added)), file=sys.stderr)
    return 0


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
    width = min(70, max(len(one.conclusion) for one in listed))
    yield f"  #  {'rule':<{width}}  support  pipelines removed"
    for number, one in enumerate(listed, 1):
        yield f"{number:>3}  {one.conclusion:<{width}}  {one.support:>7.0%}  {one.removed:>17,}"
        notes = [one.evidence, *(f"! {caution}" for caution in one.cautions)]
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
        yield "The trials suggest no new rule."
    if not all(one.tested for one in listed):
        yield UNTESTED
    if more := len(mined) - len(listed):
        known = sum(one.known for one in mined)
        yield f"--all lists {counted(more, 'more rule')}, of which the file already implies {known:,}."
    if args.apply:
        yield f"Added {counted(len(added), 'rule')} to {args.file}." if added else f"{args.file} is unchanged."
        if any(one.clashes for one in added):
            yield "`hamletc check` shows what the clash leaves open."
    elif any(not one.known for one in listed):
        yield "--apply appends those that clash with nothing; --apply --pick N,N appends the ones that you choose."
