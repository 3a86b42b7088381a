import pytest

from hamlet_core.syntax.formatter import format_source
from hamlet_core.syntax.source import Source

TEXT = (
    '/* 🐧\r\n é */ note("🐧é"). trees :=> forbidden([features, pca], dt).  % 🐧\r\n'
    "\f% \u2028\r"
    "r : n_rows(N), N < 10 => -wide. domain(knn, n_neighbors, [1, none]).\n% end"
)


def decoded(editor, rules, data):
    types = editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
    line = character = 0
    for index in range(0, len(data), 5):
        lines, step, length, kind, declares = data[index : index + 5]
        line, character = line + lines, step + (0 if lines else character)
        start, end = ({"line": line, "character": character + extra} for extra in (0, length))
        yield rules.under({"start": start, "end": end}), types[kind] + "!" * declares


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_ranges_are_right_in_every_encoding_and_line_ending(editor, start_editor, space, encoding):
    editor = editor if encoding == "utf-16" else start_editor(encoding=encoding)
    assert editor.capabilities["positionEncoding"] == encoding
    rules = editor.open(space + TEXT + '\nnote("🐧é"). only([dtt]).')
    assert "dtt" in [rules.under(diagnostic["range"]) for diagnostic in rules.diagnostics()]
    assert rules.under(rules.ask("hover", "features, pc|a], dt")["range"]) == "pca"
    tokens = list(decoded(editor, rules, rules.ask("semanticTokens/full")["data"]))
    assert tokens[tokens.index(("/* 🐧", "comment")) :][1:28] == [
        *[(" é */", "comment"), ("note", "variable!"), ('"🐧é"', "string"), ("trees", "function!")],
        *[("=>", "operator"), ("forbidden", "keyword"), ("features", "type"), ("pca", "enumMember")],
        *[("dt", "enumMember"), ("% 🐧", "comment"), ("% \u2028", "comment"), ("r", "function!")],
        *[("n_rows", "keyword"), ("N", "typeParameter"), ("N", "typeParameter"), ("<", "operator"), ("10", "number")],
        *[("=>", "operator"), ("-", "operator"), ("wide", "variable!"), ("domain", "keyword"), ("knn", "enumMember")],
        *[("n_neighbors", "property"), ("1", "number"), ("none", "keyword"), ("% end", "comment")],
        ("note", "variable!"),
    ]


def test_semantic_tokens_by_delta_and_by_range(editor, space):
    rules = editor.open(space + TEXT)
    old = rules.ask("semanticTokens/full")
    rules.type(rules.text.replace("trees", "a. bushes"))
    [edit] = rules.ask("semanticTokens/full/delta", previousResultId=old["resultId"])["edits"]
    old["data"][edit["start"] : edit["start"] + edit["deleteCount"]] = edit["data"]
    assert old["data"] == rules.ask("semanticTokens/full")["data"] and len(edit["data"]) <= 15
    assert "data" in rules.ask("semanticTokens/full/delta", previousResultId="lost")

    part = rules.ask("semanticTokens/range", range={"start": rules.at("bushes"), "end": rules.at("dt).  %")})
    texts = [text for text, _ in decoded(editor, rules, part["data"])]
    assert texts[:3] == ["bushes", "=>", "forbidden"] and "domain" not in texts


def test_folding(editor):
    rules = editor.open("% one\n% two\na.\nonly([\n  dt\n]).\nb.\n\nc.  % aside\n% next\n")
    assert rules.ask("foldingRange") == [
        {"startLine": 0, "endLine": 1, "kind": "comment"},
        {"startLine": 2, "endLine": 6},
        {"startLine": 3, "endLine": 5},
    ]


def test_formatting_is_that_of_the_command_and_touches_only_what_changes(editor):
    options = {"tabSize": 2, "insertSpaces": True}
    rules = editor.open("a.\r\nr:=>only( [dt,knn] ).%🐧\r\nb.\r\n")
    [edit] = rules.ask("formatting", options=options)
    assert rules.edited([edit]) == format_source(Source("", rules.text)) != rules.text
    assert (edit["range"]["start"]["line"], edit["range"]["end"]["line"]) == (1, 2)
    assert rules.type(rules.edited([edit])).ask("formatting", options=options) == []
    assert rules.type("r:=>only( [dt").ask("formatting", options=options) == []
