"""Why a rule or a conclusion has its status, as a short tree of sentences."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from typing import TypeVar

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.framework import Defeat
from hamlet_core.argumentation.status import Status
from hamlet_core.compilation import Compilation
from hamlet_core.explanation import causes
from hamlet_core.explanation.tree import Reason
from hamlet_core.explanation.wording import cases, code, counted, listed, name, place, saying, saying_all
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.syntax.terms import negate, predicate, variables
from hamlet_core.syntax.tree import Kind

MAX_BRANCHES = 3
MAX_COUNTED = 100  # of the branches left out; thousands of rules may oppose one
MAX_DEPTH = 6
MAX_RULES = 16  # whose own reasons are given

T = TypeVar("T")

UNOPPOSED = Reason("nothing opposes it")
_UNRANKED = Reason("no `sup` says which of the two wins")
_ORIGINS = {
    Origin.SHIPPED: "shipped rules",
    Origin.LEARNED: "learned rules",
    Origin.USER: "your rules",
    Origin.POLICY: "the policy's rules",
}


def rule_reasons(analysis: Compilation, rule: Rule) -> Reason:
    """The rule's status, with the reasons below it."""
    return Reasoner(analysis).of_rule(rule)


def some(items: Iterable[T], tell: Callable[[T], Reason], noun: str, most: int = MAX_BRANCHES) -> list[Reason]:
    """Reasons for the first few items, and a count of the others."""
    found = list(islice(items, MAX_COUNTED))
    if len(found) <= most + 1:
        return list(map(tell, found))
    rest = counted(len(found) - most, f"more {noun}") if len(found) < MAX_COUNTED else f"many more {noun}s"
    return [*map(tell, found[:most]), Reason(f"and {rest}")]


class Reasoner:
    """Tells one explanation. It gives the reasons for each argument once, so circles end."""

    def __init__(self, analysis: Compilation) -> None:
        self._analysis = analysis
        self._framework = analysis.framework
        self._told: set[Argument] = set()
        self._path: list[Argument] = []

    def of_rule(self, rule: Rule) -> Reason:
        """A rule with each of its conclusions, and the algorithms for which a task-wide one fares worse."""
        arguments = self._framework.by_rule.get(rule)
        if not arguments:
            return self._of_unfired(rule)
        best = causes.best_of_each(arguments)
        own = causes.best_of_each(a for a in arguments if a.rule is rule)
        first = max(own, key=lambda argument: argument.status)
        status, case = first.status, cases([*best, *own])
        text = f"{name(rule)} is {status}: it {saying_all([argument.conclusion for argument in own])}"
        shown = [a for a in best if a.status is not status and (a.rule is rule or causes.unlifted(a).status > a.status)]
        if len(own) == 1:
            children = [c for c in self.tell(first, "").children if c is not UNOPPOSED or not shown]
        else:
            children, shown = [], [first, *shown]
        children += self._of_cases({argument: case[argument] for argument in shown})
        text = text if rule.label else f"{code(rule.logic.head)} is {status}: it is a fact"
        return Reason(text, place(rule), tuple(children), status)

    def of_claim(self, claim: Claim) -> Reason:
        """A conclusion, with each rule that gives it."""
        children = some(self.stating(claim), self.of_argument, "rule")
        return Reason(f"{code(claim.conclusion)} is {claim.status}", None, tuple(children), claim.status)

    def of_argument(self, argument: Argument) -> Reason:
        """One rule's case for one conclusion."""
        rule = argument.stated_by
        if rule.logic.kind is Kind.FACT and argument.claim not in self._analysis.space.constraints:
            return self.tell(argument, f"it is {_fact(rule)}")
        verdict = {Status.ACCEPTED: "", Status.UNDECIDED: ", and is undecided", Status.DEFEATED: ", but is defeated"}
        return self.tell(argument, f"{name(rule)} {_saying(argument)}{verdict[argument.status]}")

    def stating(self, claim: Claim) -> list[Argument]:
        """The best argument of each rule that gives the conclusion, best first."""
        return _one_per_rule(sorted(claim.arguments, key=lambda argument: -argument.status))

    def tell(self, argument: Argument, text: str, first: Iterable[Reason] = ()) -> Reason:
        """A sentence about an argument, with the reasons for its status below it."""
        rule, children = argument.stated_by, list(first)
        if rule.logic.kind is Kind.FACT or argument in self._path:
            pass
        elif argument in self._told:
            text += " (see above)"
        elif len(self._path) >= MAX_DEPTH or len(self._told) >= MAX_RULES:
            text += f" (explain {name(rule)} to go on)"
        else:
            self._told.add(argument)
            self._path.append(argument)
            children += self._why_accepted(argument) if argument.status is Status.ACCEPTED else self._why_not(argument)
            self._path.pop()
        return Reason(text, place(rule), tuple(children), argument.status)

    def _of_cases(self, named: dict[Argument, str]) -> list[Reason]:
        """Cases with the same reasons are told once."""
        groups: dict[Reason, list[str]] = {}
        for argument, case in named.items():
            if len(groups) > MAX_BRANCHES or len(self._told) >= MAX_RULES:
                break
            groups.setdefault(self.tell(argument, f" it is {argument.status}")._replace(span=None), []).append(case)
        reasons = [reason._replace(text=f"for {listed(names)}{reason.text}") for reason, names in groups.items()]
        rest = len(named) - sum(map(len, groups.values()))
        return [*reasons, Reason(f"and {counted(rest, 'more case')}")] if rest else reasons

    def _why_accepted(self, argument: Argument) -> list[Reason]:
        framework, stated = self._framework, causes.unlifted(argument)
        way = causes.best_way(framework, stated)
        reasons = some([p for p in way.premises if not causes.is_background(p.best)], self._of_premise, "premise")
        absent = [term for term in way.assumed if term not in framework.claims]
        reasons += some(
            absent, lambda t: Reason(f"it assumes that {code(t)} does not hold; nothing says so"), "assumption"
        )
        forms = dict.fromkeys([stated, argument])
        defeats = {d.attacker: d for form in forms for d in islice(causes.attacks(framework, form), 2 * MAX_COUNTED)}
        is_nested = len(self._path) > 1  # then weaker rivals are beside the point
        opposed = () if is_nested else forms
        met = ((a, form) for form in opposed for c in framework.rivals.get(form.claim, ()) for a in c.arguments)
        rivals = {a: form for a, form in islice(met, 2 * MAX_COUNTED) if framework.ordering.is_weaker(a, form)}

        def of_opponent(other: Argument) -> Reason:
            if other in defeats:
                return self.tell(other, f"{name(other.stated_by)} {_attack(defeats[other])}, but is defeated")
            text = f"it wins over {name(other.stated_by)}, which {_saying(other)}"
            return Reason(text, place(other.stated_by), self._preference(rivals[other], other), other.status)

        reasons += some(_one_per_rule([*defeats, *rivals]), of_opponent, "rule")
        return reasons or ([] if is_nested else [UNOPPOSED])

    def _why_not(self, argument: Argument) -> list[Reason]:
        framework = self._framework
        defeats = {defeat.attacker: defeat for defeat in islice(causes.decisive(framework, argument), 2 * MAX_COUNTED)}
        # What stands only because this argument fell is no reason for its fall, where there is another.
        attackers = _one_per_rule([a for a in defeats if a not in self._path])
        if attackers:
            reasons = some(attackers, lambda a: self._of_defeat(defeats[a], argument), "rule")
            if argument.status is Status.UNDECIDED:  # beating its rivals would not be enough
                doubted = causes.weak_premises(framework, causes.unlifted(argument))
                reasons += some(doubted, self._of_premise, "premise")
            return reasons
        weak = causes.weak_premises(framework, argument)
        if not weak:
            told = len(self._path) > 1 and defeats.get(self._path[-2])
            return [] if told and told.kind == "rebut" else [self._of_defeat(d, argument) for d in defeats.values()][:1]
        if weak[0] is causes.unlifted(argument):
            return list(self.tell(weak[0].best, "").children)
        fault = causes.nearest_fault(framework, argument)
        if fault and fault.distance > 2:
            text = f"through {fault.distance - 1:,} more rules it rests on {_premise(fault.argument)}"
            return [self.tell(fault.argument, text)]
        return some(weak, self._of_premise, "premise")

    def _of_premise(self, premise: Claim | Argument) -> Reason:
        arguments = _one_per_rule(a for a in causes.members(premise) if a.status is premise.status)
        if premise.status is Status.ACCEPTED or len(arguments) == 1:
            argument = next((a for a in arguments if a not in self._path), arguments[0])
            return self.tell(argument, f"it rests on {_premise(argument)}")
        text = f"it rests on {code(premise.conclusion)}, which is {premise.status}"
        return Reason(text, None, tuple(some(arguments, self.of_argument, "rule")), premise.status)

    def _of_defeat(self, defeat: Defeat, target: Argument) -> Reason:
        attacker = defeat.attacker
        verb = "defeats it" if attacker.status is Status.ACCEPTED else "disputes it"
        text = f"{name(attacker.stated_by)} {verb}: it {_attack(defeat)}"
        why = self._preference(attacker, target) if defeat.kind == "rebut" else ()
        if attacker.status is Status.UNDECIDED and why == (_UNRANKED,):  # each holds the other back: that is all
            return Reason(text, place(attacker.stated_by), why, attacker.status)
        return self.tell(attacker, text + " (see above)" * (attacker in self._path), why)

    def _preference(self, winner: Argument, loser: Argument) -> tuple[Reason, ...]:
        """Why the first is the stronger, or that it is not."""
        framework = self._framework
        if not winner.last:
            return (Reason("it follows from facts alone, so it wins"),) if winner.stated_by.label else ()
        if not framework.ordering.is_weaker(loser, winner):
            return (_UNRANKED,)
        strong = min(winner.last, key=lambda link: (link[0].origin, link[0].start))[0]
        weak = sorted(loser.last, key=lambda link: (link[0].origin, link[0].start))
        lifts = [lift for _, lift in weak if lift in framework.preferences.built_in]
        for below in [*(rule.label for rule, _ in weak), *lifts]:
            if chain := framework.preferences.chain(strong.title, below or ""):
                sups = [self._analysis.priorities[pair] for pair in pairwise(chain)]
                text = f"{listed((code(sup.logic.head) for sup in sups), 4)} {'says' if len(sups) == 1 else 'say'} so"
                return (Reason(text, sups[0].span),)
        return (Reason(f"{_ORIGINS[strong.origin]} outrank {_ORIGINS[weak[0][0].origin]}"),)

    def _of_unfired(self, rule: Rule) -> Reason:
        subject = name(rule) if rule.label else code(rule.logic.head)
        if rule.logic.flaws:
            return Reason(f"{subject} is left out: {rule.logic.flaws[0].message}", rule.span)
        if reason := self._analysis.dormant.get(rule):
            return Reason(f"{subject} lies dormant: {reason}", rule.span)
        if not rule.logic.premises and not rule.logic.tests:
            return Reason(f"{subject} has no status of its own", rule.span)
        return Reason(f"{subject} never fires", rule.span, tuple(self._lacking(rule)))

    def _lacking(self, rule: Rule) -> Iterator[Reason]:
        claims, logic = self._framework.claims, rule.logic
        open_premises = [premise for premise in logic.premises if any(variables(premise))]
        if missing := [p for p in logic.premises if p not in claims and p not in open_premises]:
            for premise in missing[:MAX_BRANCHES]:
                contrary = claims.get(negate(premise))
                instead = f"; {name(contrary.best.stated_by)} says {code(contrary.conclusion)}" if contrary else ""
                yield Reason(f"it needs {code(premise)}, which nothing concludes{instead}")
            return
        wanted = set(map(predicate, open_premises))
        known = [claim for conclusion, claim in claims.items() if predicate(conclusion) in wanted] if wanted else []
        there = f"; what holds is {listed((code(claim.conclusion) for claim in known), 4)}" if known else ""
        yield Reason(f"nothing meets {listed(map(code, [*open_premises, *logic.tests]))}{there}")


def _one_per_rule(arguments: Iterable[Argument]) -> list[Argument]:
    first: dict[Rule, Argument] = {}
    for argument in arguments:
        first.setdefault(argument.stated_by, argument)
    return list(first.values())


def _saying(argument: Argument) -> str:
    """A lifted constraint is told as its rule states it."""
    return saying(causes.unlifted(argument).conclusion)


def _attack(defeat: Defeat) -> str:
    said = _saying(defeat.attacker)
    if defeat.kind == "assumption":
        return f"{said}, which was assumed not to hold"
    return f"{said}, which a `conflict` sets against it" if defeat.kind == "one-way" else said


def _fact(rule: Rule) -> str:
    return "a fact" if place(rule) else "a fact of the data"


def _premise(argument: Argument) -> str:
    rule = argument.stated_by
    if rule.logic.kind is Kind.FACT:
        return f"{code(argument.conclusion)}, {_fact(rule)}"
    verdict = "" if argument.status is Status.ACCEPTED else f", which is {argument.status}"
    return f"{code(argument.conclusion)} from {name(rule)}{verdict}"
