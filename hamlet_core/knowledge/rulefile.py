"""One source's rules. A statement whose text was seen in the last version is not parsed again."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hamlet_core.knowledge.interpretation import interpret
from hamlet_core.knowledge.rules import Logic, Origin, Rule
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.source import MAX_FILE_BYTES, Source, Span
from hamlet_core.syntax.statements import cut, parse_cut
from hamlet_core.syntax.tree import Flaw

MAX_STATEMENTS = 50_000
MAX_ERRORS = 100

_Understood = tuple[int, Logic | None, tuple[Flaw, ...]]


class RuleFile(NamedTuple):
    """`rules` holds every statement that parsed, including those with flaws."""

    source: Source
    origin: Origin
    rules: list[Rule]
    diagnostics: list[Diagnostic]
    memo: dict[str, tuple[_Understood, ...]]

    @property
    def flawless(self) -> set[str]:
        """The texts of its statements that have nothing wrong with them."""
        return {text for text, pieces in self.memo.items() if len(pieces) == 1 and not pieces[0][2]}


def read_rules(source: Source, origin: Origin, previous: RuleFile | None = None) -> RuleFile:
    """Parse and interpret a source. `previous` is an earlier version of it."""
    if previous and previous.origin is origin and previous.source.text == source.text:
        return previous
    file = RuleFile(source, origin, [], [], {})
    if len(source.text) > MAX_FILE_BYTES:
        return _give_up(file, 0, f"this text is over {MAX_FILE_BYTES // 10**6} MB, the limit for a rule file")
    cuts = list(islice(cut(source.text), MAX_STATEMENTS + 1))
    if len(cuts) > MAX_STATEMENTS:
        return _give_up(file, cuts[-1][0], f"a rule file may have at most {MAX_STATEMENTS:,} statements")
    known = previous.memo if previous else {}
    rules, memo = file.rules, file.memo
    for start, text in cuts:
        pieces = memo[text] = known.get(text) or memo.get(text) or tuple(_understand(text))
        for offset, logic, flaws in pieces:
            if logic:
                rules.append(Rule(logic, source, start + offset, origin))
            if flaws:
                file.diagnostics.extend(flaw.at(source, start + offset) for flaw in flaws)
                if len(file.diagnostics) > MAX_ERRORS:
                    message = f"stopped reading after {MAX_ERRORS} errors; is this a rule file?"
                    return _give_up(file, start + offset, message)
    return file


def _understand(text: str) -> Iterator[_Understood]:
    errors = 0
    for offset, clause, flaw in parse_cut(text):
        logic = interpret(clause) if clause else None
        flaws = (*([flaw] if flaw else ()), *(logic.flaws if logic else ()))
        yield offset, logic, flaws
        errors += len(flaws)
        if errors > MAX_ERRORS:
            return


def _give_up(file: RuleFile, at: int, message: str) -> RuleFile:
    file.diagnostics.append(Diagnostic("limit", "error", message, Span(file.source, at, at + 1)))
    return file
