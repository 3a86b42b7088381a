"""The wording of syntax errors."""

import re

from lark import UnexpectedToken

from hamlet_core.syntax.terms import quote
from hamlet_core.syntax.tree import Flaw

_CLOSERS = {"RPAR": ")", "CLOSE": "]"}
_WORDS = {
    "NAME": "a name",
    "NUMBER": "a value",
    "COMMA": "`,`",
    "RPAR": "`)`",
    "CLOSE": "`]`",
    "ARROW": "`=>`",
    "DOT": "`.`",
}
NEGATIONS = "write `-p` for “p is false”, or `~(p)` for “nothing says p”"
_RULE_FORM = "a rule is written `label : premise, premise => conclusion.`"


def unexpected_character(text: str, at: int) -> Flaw:
    """A character that starts no token."""
    character = text[at]
    if character in "\"'":
        end = at + len(re.split("[\r\n]", text[at:], maxsplit=1)[0])
        return Flaw("syntax", "this string is never closed", at, end, f"no closing {character} on this line")
    if text.startswith("/*", at):
        return Flaw("syntax", "this comment is never closed", at, at + 2, "no `*/` follows")
    if curly := re.match('[“”„‘’]([^“”‘’"\r\n]*)[“”‘’"]', text[at:]):
        fix = "Use straight quotes", quote(curly[1])
        return Flaw("syntax", "strings take straight quotes", at, at + curly.end(), "curly quotes", fix=fix)
    if text.startswith("//", at):
        return Flaw("syntax", "comments start with `%` or `#`", at, at + 2, fix=("Change to `%`", "%"))
    if text.startswith(("\\+", "!"), at) and not text.startswith("!=", at):
        return Flaw("syntax", f"unexpected character `{character}`", at, at + 1, help=NEGATIONS)
    if character in "*+/":
        return Flaw("syntax", f"unexpected character `{character}`", at, at + 1, help="there is no arithmetic")
    if text.startswith("!=", at):
        return Flaw("syntax", "“not equal” is written `\\=`", at, at + 2, fix=("Change to `\\=`", "\\="))
    shown = f"`{character}`" if character.isprintable() else f"U+{ord(character):04X}"
    return Flaw("syntax", f"unexpected character {shown}", at, at + 1)


def unexpected_token(text: str, error: UnexpectedToken) -> Flaw:
    """A token that the grammar does not allow where it stands."""
    token = error.token
    accepts = set(error.accepts or ())
    start, end = token.start_pos or 0, token.end_pos or 0
    words = [word for name, word in _WORDS.items() if name in accepts]
    expected = "expected " + (" or ".join(words) or "the end of the statement")
    closer = next((sign for name, sign in _CLOSERS.items() if name in accepts), None)
    if token.type == "$END":
        fix = (f"Add `{closer}`", closer) if closer else None
        return Flaw(
            "syntax",
            f"a `{closer}` is missing" if closer else "this statement is not finished",
            end,
            end,
            expected,
            fix=fix,
        )
    if special := _common_mistake(text, token.type, start, end, accepts):
        return special
    if closer and token.type in ("DOT", "ARROW", "RPAR"):
        fix = f"Add `{closer}`", closer
        before = len(text[:start].rstrip())
        return Flaw("syntax", f"a `{closer}` is missing", before, before, expected, fix=fix)
    if "COMMA" in accepts and token.type in ("NAME", "NUMBER", "STRING", "VARIABLE"):
        fix = "Add a comma before it", f", {token}"
        before = len(text[:start].rstrip())
        if "\n" not in text[before:start]:
            return Flaw("syntax", f"a `,` is missing before `{token}`", before, end, expected, fix=fix)
    advice = _RULE_FORM if "ARROW" in accepts or token.type in ("ARROW", "COLON", "COMMA") else ""
    return Flaw("syntax", f"unexpected `{token[:40]}`", start, end, expected, "" if closer else advice)


def _common_mistake(text: str, kind: str, start: int, end: int, accepts: set[str]) -> Flaw | None:
    before = text[:start]
    if kind == "COLON" and re.fullmatch(r"[A-Z]\w*\s*", before):
        label = before.rstrip()
        lower = label[0].lower() + label[1:]
        fix = f"Change to `{lower}`", lower
        return Flaw("syntax", "a label starts with a small letter", 0, len(label), fix=fix)
    if prolog := re.search(r":-(?!>)", text[: end + 1]):
        return Flaw("syntax", "`:-` is not part of this language", *prolog.span(), help=_RULE_FORM)
    if kind == "ARROW" and re.fullmatch(r"\w+\s*", before):
        word, arrow = before.rstrip(), text[start:end]
        fix = f"Make `{word}` the label", ":" + arrow
        advice = f"if `{word}` is the label, write `{word} :{arrow}`; if it is a premise, `label : {word} {arrow}`"
        return Flaw("syntax", "a rule starts with a label and a `:`", start, end, help=advice, fix=fix)
    word, near = text[start:end], before[-200:]
    if word == "=" and near.endswith("="):
        return Flaw("syntax", "“equal” is written `=`", start - 1, end, fix=("Change to `=`", "="))
    if word == "and" and "COMMA" in accepts:
        return Flaw("syntax", "“and” is written `,`", len(before.rstrip()), end, fix=("Change to `,`", ","))
    if word == "or" and "COMMA" in accepts:
        return Flaw("syntax", "there is no “or”", start, end, help="write one rule for each alternative")
    if kind == "NAME" and (negation := re.search(r"\bnot\s+\Z", near)):
        at = start - len(negation[0])
        return Flaw("syntax", "`not` is not part of this language", at, at + 3, help=NEGATIONS)
    if kind in ("NAME", "VARIABLE") and near[-1:].isdigit():
        return Flaw("syntax", f"a number takes no unit, such as `{word[:40]}`", start, end, help="times are in seconds")
    if kind == "DOT" and text[end : end + 1].isdigit() and "NUMBER" in accepts:
        return Flaw("syntax", "a number starts with a digit", start, end, fix=("Add the zero", "0."))
    if kind == "DOT" and text[end : end + 1].isalnum() and "DOT" not in accepts:
        stem = re.search(r"\w*\Z", before[-200:])
        rest = re.match(r"[\w.]*\w", text[start:])
        if stem and rest:
            name = stem[0] + rest[0]
            fix = "Put it in quotes", quote(name)
            return Flaw("syntax", f"`{name}` needs quotes", start - len(stem[0]), start + rest.end(), fix=fix)
    if kind in ("RPAR", "CLOSE") and (comma := re.search(r",\s*\Z", before[-200:])):
        at = start - len(comma[0])
        return Flaw("syntax", "nothing follows this comma", at, at + 1, fix=("Remove the comma", ""))
    return None
