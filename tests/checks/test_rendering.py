import io
import re

import pytest

from benchmarks.rule_files import many_against_many
from hamlet_core.cli.messages import MAX_OF_A_KIND, print_diagnostics, render
from hamlet_core.syntax.diagnostic import Diagnostic, Label
from hamlet_core.syntax.source import Source, Span
from tests.checks.marked import FOLDER, analyse


def span(source, text):
    start = source.text.index(text)
    return Span(source, start, start + len(text))


def snippet(text, marked, *related):
    source = Source("a.hamlet", text, FOLDER / "a.hamlet")
    labels = tuple(Label(span(source, other), "there") for other in related)
    return render(Diagnostic("x", "error", "title", span(source, marked), "here", labels)).splitlines()[2:]


@pytest.mark.parametrize(
    ("line", "shown", "underline"),
    [
        ('p("名前😀", bad).', 'p("名前😀", bad).', " " * 12 + "^^^"),
        ('p("e\u0301", bad).', 'p("e\u0301", bad).', " " * 7 + "^^^"),
        ("\tp(\tbad).", "    p(    bad).", " " * 10 + "^^^"),
        ('p("\x1b[2J\u202e", bad).', 'p("\\u{1b}[2J\\u{202e}", bad).', " " * 23 + "^^^"),
    ],
)
def test_the_underline_is_under_the_span(line, shown, underline):
    assert snippet(line + "\r\n", "bad") == [f" 1 | {shown}", f"   | {underline} here"]


def test_a_wide_span_gets_a_wide_underline():
    assert snippet("p(名前).", "名前")[1] == "   |   ^^^^ here"


def test_a_long_line_is_cut_around_each_span():
    rows = snippet("near " + "x " * 5000 + "bad" + " y" * 5000, "bad", "near")
    assert max(map(len, rows)) < 120
    assert rows[0].endswith("…") and rows[1].index("-") == rows[0].index("near")
    assert rows[2].startswith(" 1 | …") and rows[3].index("^") == rows[2].index("bad")


def test_a_tall_span_shows_its_first_lines_and_its_last():
    text = "p([\n" + "".join(f"  a{n},\n" for n in range(20)) + "  z]).\n"
    assert snippet(text, text[2:-3]) == [
        "  1 | p([",
        "    |   ^",
        "  2 |   a0,",
        "    |   ^^^",
        "  3 |   a1,",
        "    |   ^^^",
        "    :",
        " 22 |   z]).",
        "    |   ^^ here",
    ]


def test_control_characters_in_a_message_stay_text():
    [found] = analyse('metric("\\u{1b}[31m\\u{a}").').diagnostics
    assert render(found).splitlines()[0] == "error[unknown-metric]: unknown metric `\\u{1b}[31m\\u{a}`"


def test_a_shipped_rule_is_shown_with_its_place():
    [found] = analyse('use("hamlet:standard").\nstd_scale :=> p.').diagnostics
    assert re.search(r"::: hamlet:standard:\d+:1\n *\d+ \| std_scale ", render(found))


def test_an_option_is_shown_without_a_line_number():
    [found] = analyse("small.", metric="acuracy").diagnostics
    assert render(found).splitlines()[1:3] == ["  --> <command line>", '   | metric("acuracy").']
    assert found.help == "did you mean `accuracy`?" and not found.fixes


class Terminal(io.StringIO):
    def isatty(self):
        return True


def printed(diagnostics, stream):
    print_diagnostics(diagnostics, stream)
    return stream.getvalue()


def test_colour_is_only_for_a_terminal_and_changes_no_text(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    found = analyse("a :=> p.\nb :=> -p.").diagnostics
    plain, coloured = printed(found, io.StringIO()), printed(found, Terminal())
    assert coloured != plain == re.sub(r"\x1b\[[\d;]+m", "", coloured)
    monkeypatch.setenv("NO_COLOR", "1")
    assert printed(found, Terminal()) == plain


def test_many_against_many_is_one_diagnostic_a_rule_and_a_short_page():
    found = analyse(many_against_many(200)).diagnostics
    assert len({diagnostic.span for diagnostic in found}) == len(found) == 200
    page = printed(found, io.StringIO())
    assert page.count("-->") == MAX_OF_A_KIND and "150 more like this" in page
