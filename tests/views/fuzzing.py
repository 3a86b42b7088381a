"""What must hold for any text. The suite runs it on seeded mutations; atheris runs it guided by coverage:

pip install atheris && python -m tests.views.fuzzing -max_total_time=120
"""

import re
import sys

if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["hamlet_core"]):
        import hamlet_core.explanation.query
        import hamlet_core.graph.formats
        import hamlet_core.syntax.formatter  # noqa: F401

from hamlet_core.analysis import analyze_source
from hamlet_core.errors import HamletError
from hamlet_core.explanation.effect import rule_effect
from hamlet_core.explanation.reasons import rule_reasons
from hamlet_core.graph.formats import render
from hamlet_core.knowledge.rulefile import read_rules
from hamlet_core.knowledge.rules import Origin
from hamlet_core.syntax.formatter import format_source
from hamlet_core.syntax.source import Source
from hamlet_core.syntax.terms import show

SEED = """\
% a space
step(normalization). step(features). step(classification).
operator(normalization, standard). algorithm(features, 'pca').
operator(classification, dt). operator(classification, knn).
hyperparameter(knn, n_neighbors, randint). domain(knn, n_neighbors, [3, 20]).  # trailing
/* a block
   comment */
size(40). a : [] => noisy. b : ⇒ -noisy. sup(a, b). conflict([p], [q]).
c : noisy, ~(-p), size(N), prolog(N =< 1e2) => mandatory(⟨normalization⟩, classification).
d :=> forbidden([standard, features], dt). e : noisy -> undercut(d).
f :=> restrict(knn, n_neighbors, [-1, 5.5]). g :=> mandatory_order([features, normalization], knn).
h : operator(classification, A), A \\= dt => only([A]). metric("f1").
"""
PIECES = [
    *".,:()[]⟨⟩-~\"'\\%#_<=> \t\n\r\x0c\u2028\ufeffé😀X07",
    *("=>", "->", ":=>", "[]", "/*", "*/", "/* c */", "% c\n", "\n% own\n", "\n\n\n", "\r\n", "prolog(", "1e999"),
    *dict.fromkeys(re.findall(r"\w+\(?", SEED)),
    *SEED.splitlines(keepends=True),
]
_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|([%#][^\r\n]*|/\*.*?\*/)""", re.DOTALL)


def comments(text):
    return sorted(" ".join(found.split()) for found in _COMMENT.findall(text) if found)


def statements(text):
    """What the text says, or None if it has a syntax error."""
    file = read_rules(Source("fuzz", text), Origin.USER)
    if any(diagnostic.code in ("syntax", "limit") for diagnostic in file.diagnostics):
        return None
    clauses = [rule.logic.clause for rule in file.rules]
    return [(c.kind, [show(node.term) for node in (c.label, *c.body, c.head) if node]) for c in clauses]


def check_formatter(text):
    """Returns the formatted text."""
    formatted, said = format_source(Source("fuzz", text)), statements(text)
    if said is None:
        assert formatted == text
    else:
        assert statements(formatted) == said
        assert comments(formatted) == comments(text)
        assert format_source(Source("fuzz", formatted)) == formatted
    return formatted


def _refuse(path, name):
    raise HamletError("no file is read while fuzzing")


def check_analysis(text):
    analysis = analyze_source(Source("fuzz", text), reader=_refuse)
    for diagnostic in analysis.diagnostics:
        for span in (diagnostic.span, *(edit.span for fix in diagnostic.fixes for edit in fix.edits)):
            assert 0 <= span.start <= span.end <= len(span.source.text)
    for rule in analysis.program.rules:
        assert rule_reasons(analysis, rule).text
        assert "None" not in rule_effect(analysis, rule).summary.split()
    assert render(analysis, "dot")
    for query in ("pipeline([features], dt)", text.rpartition("\n")[2]):
        try:
            assert str(analysis.explain(query))
        except HamletError as error:
            assert str(error)


def edited(choices):
    """The seed after the edits that the bytes spell, four to an edit: where, how much to cut, and what to put."""
    text = SEED
    for at in range(0, len(choices) - 3, 4):
        high, low, cut, piece = choices[at : at + 4]
        place = (high << 8 | low) % (len(text) + 1)
        text = text[:place] + "".join(PIECES[piece : piece + 1]) + text[place + max(0, cut % 16 - 8) :]
    return text


def check_bytes(data):
    """An odd first byte means edits of the seed, which reach deep; an even one means raw text."""
    text = edited(data[1:]) if data[:1] and data[0] % 2 else data[1:].decode(errors="replace")
    check_formatter(text)
    check_analysis(text)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check_bytes)
    atheris.Fuzz()
