"""The full graph as an abstract argumentation framework, in the ASPARTIX format.

That format has attacks only, so an attack on a premise is written as one on all that rests on it.
Where one node stands for several arguments that are open to different attacks, each is written.
"""

from collections.abc import Collection, Iterable

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.compilation import Compilation
from hamlet_core.errors import LimitError
from hamlet_core.explanation.causes import members
from hamlet_core.explanation.wording import printable
from hamlet_core.graph.full import argument_ids, check_edges, pipelines
from hamlet_core.syntax.terms import show

MAX_FORMS = 200  # of one node

_Form = frozenset[Argument]  # one of the arguments behind a node, known by all that attack it


def to_apx(analysis: Compilation) -> str:
    """A solver's grounded labelling of this gives each node, by the best of its forms, the status that it has here."""
    ids = argument_ids(analysis)
    forms = _all_forms(analysis)
    names = {argument: _names(node, forms[argument]) for argument, node in ids.items()}
    declarations: list[str] = []
    attacks: list[str] = []

    def write(written: list[str], its_forms: list[_Form], meaning: str, also: Collection[str] = ()) -> None:
        for name, form in zip(written, its_forms, strict=True):
            declarations.extend([f"% {printable(meaning)}", f"arg({name})."])
            attackers = sorted([*also, *(other for attacker in form for other in names[attacker])])
            attacks.extend(f"att({attacker},{name})." for attacker in attackers)
            check_edges(len(attacks))

    for argument in ids:
        write(names[argument], forms[argument], f"{argument.stated_by.label or 'fact'}: {show(argument.conclusion)}")
    for node, (pipeline, _, alone, together) in pipelines(analysis):
        joint = _resting_on(together, frozenset(), forms) if together else []
        joint_names = _names(f"against_{node}", joint)
        write(joint_names, joint, " and ".join(show(claim.conclusion) for claim in together))
        write([node], [frozenset(a for claim in alone for a in claim.arguments)], str(pipeline), joint_names)
    return "".join(line + "\n" for line in (*declarations, *attacks))


def _names(node: str, forms: list[_Form]) -> list[str]:
    return [f"{node}_{number}" if number > 1 else node for number in range(1, len(forms) + 1)]


def _all_forms(analysis: Compilation) -> dict[Argument, list[_Form]]:
    """Built up from the facts until nothing changes, as rules may form circles."""
    framework = analysis.framework
    forms: dict[Argument, list[_Form]] = {argument: [] for argument in framework.arguments}
    queue, queued, work = list(forms), set(forms), 0
    for argument in queue:
        queued.remove(argument)
        direct = frozenset(attacker for attacker, kind in framework.defeats(argument) if kind != "assumption")
        found = list(forms[argument])
        for premises, assumed in argument.derivations:
            refuting = (a for term in assumed if term in framework.claims for a in framework.claims[term].arguments)
            found += _resting_on(premises, direct.union(refuting), forms)
        if set(found := _least(found)) != set(forms[argument]):
            work += sum(map(len, found))
            check_edges(work)
            forms[argument] = found
            users = [user for user in dict.fromkeys(argument.claim.users) if user not in queued]
            queue += users
            queued.update(users)
    return forms


def _resting_on(premises: Iterable[Claim | Argument], own: _Form, forms: dict[Argument, list[_Form]]) -> list[_Form]:
    found = [own]
    for premise in premises:
        options = _least(form for argument in members(premise) for form in forms[argument])
        found = _least(form | option for form in found for option in options)
    return found


def _least(forms: Iterable[_Form]) -> list[_Form]:
    """An argument that is open to all the attacks on another for the same node, and more, decides nothing."""
    kept: list[_Form] = []
    for form in sorted(forms, key=len):
        if not any(other <= form for other in kept):
            kept.append(form)
            if len(kept) > MAX_FORMS:
                raise LimitError(f"a conclusion has over {MAX_FORMS} different arguments, which is the limit for .apx")
    return kept
