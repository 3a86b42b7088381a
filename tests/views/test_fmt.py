import re
from random import Random

import pytest

from hamlet_core.syntax.formatter import WIDTH, format_source
from hamlet_core.syntax.source import Source
from tests.views import fuzzing

NAMES = ", ".join(f"value_number_{n:02}" for n in range(8))
LONG = "a_premise_with_a_name_that_goes_on_and_on_and_on"


@pytest.mark.parametrize(
    ("written", "formatted"),
    [
        ("", ""),
        ("\n\n  step( a ) .step(b).\n\n\n\nstep (c).\n\n", "step(a).\nstep(b).\n\nstep(c).\n"),
        ("a: => p. b : [ ] ⇒ q(⟨x,y⟩). c:->- p.", "a :=> p.\nb :=> q([x, y]).\nc :-> -p.\n"),
        (
            "r:n(N),N<-1e3,~ (p),prolog(N\\=2)=>q('A',\"b  c\").",
            "r : n(N), N < -1e3, ~(p), prolog(N \\= 2) => q('A', \"b  c\").\n",
        ),
        ("  % top  \n\n\na.    # why\n   /* x\n  y */\nb.\n% end", "% top\n\na.  # why\n/* x\n  y */\nb.\n% end\n"),
        ("f(a /* one */ , /* two */ b).", "f(a /* one */, /* two */ b).\n"),
        ("r : a % one\n, b => % two\n c.", "r :\n    a,  % one\n    b  % two\n    => c.\n"),
        ("r :=> % why\n p.", "r :=>  % why\n    p.\n"),
        ("d(x, [a, % one\n% own\nb]).", "d(x, [\n    a,  % one\n    % own\n    b\n]).\n"),
        (f"d(x, [{NAMES}]).", f"d(x, [\n    {NAMES[:101]}\n    {NAMES[102:]}\n]).\n"),
        (f"r : {LONG}, {LONG} => {LONG}.", f"r : {LONG}, {LONG}\n    => {LONG}.\n"),
        (f"r : {LONG}, {LONG}, {LONG} => p.", f"r :\n    {LONG},\n    {LONG},\n    {LONG}\n    => p.\n"),
        ("a.  b. % c\r\n/* d\r\n*/", "a.\r\nb.  % c\r\n/* d\r\n*/\r\n"),
        ("a.\rb. c.", "a.\rb.\rc.\r"),
    ],
)
def test_layout(written, formatted):
    assert fuzzing.check_formatter(written) == formatted


def test_the_layout_does_not_depend_on_spacing():
    rng = Random(0)
    text = f"r : {LONG}(X), X > 1 => f({LONG}, g([{NAMES}], [[{NAMES}]]), [])."
    tokens = re.findall(r"=>|\w+|\S", text)
    spaced = ("".join(token + rng.choice(["", " ", "\n", "\t  "]) for token in tokens) for _ in range(20))
    [formatted] = {fuzzing.check_formatter(variant) for variant in spaced}
    assert max(map(len, formatted.splitlines())) <= WIDTH


def test_a_statement_is_laid_out_alike_whether_or_not_it_starts_its_line():
    rng = Random(3)
    pieces = ["a.", "r:b=>c.", "% note\n", "/* x */", "/* y\nz. */", "f(g, % why\nh).", "\n", "\n", "\n\n", " "]
    for _ in range(300):
        chosen = [piece + " " * (piece[-1] == ".") for piece in rng.choices(pieces, k=8)]
        assert fuzzing.check_formatter("".join(chosen)) == fuzzing.check_formatter(" " + " ".join(chosen))


def test_comments_anywhere():
    rng = Random(1)
    text = f"r : [] => p. s : f(a, [b, []], -c), ~(d), g(X) < h([{NAMES}]) -> e([{NAMES}], 'x'). t :=> u(v). w."
    tokens = re.findall(r"[=-]>|'x'|\w+|\S", text)
    fillers = ["% a\n", "\n# b\n", "/* c */", "/* d */\n", "\n\n/* e\n*/", "\n\n"]
    for _ in range(300):
        gaps = ["".join(rng.choices(fillers, k=rng.randint(1, 3))) if rng.random() < 0.1 else " " for _ in tokens]
        written = "".join(map(str.__add__, gaps, tokens))
        assert fuzzing.check_formatter(written) != written


def test_mutated_files():
    rng, well_formed = Random(2), 0
    for index in range(400):
        text = fuzzing.edited(rng.randbytes(4 * rng.choice([1, 1, 2, 6])))
        well_formed += fuzzing.check_formatter(text) != text
        if index % 4 == 0:
            fuzzing.check_analysis(text)
    assert 40 < well_formed < 360


def test_a_statement_that_indenting_would_take_past_the_limit_is_left_alone():
    text = "p([" + "a," * 49_000 + "a])."
    assert format_source(Source("t", text)) == text


def test_the_command_keeps_the_mark_the_line_endings_and_the_mode(hamletc, tmp_path):
    path = tmp_path / "kb.hamlet"
    written = "\ufeffa.  b( é ).\r\n".encode()
    path.write_bytes(written)
    path.chmod(0o640)
    mode = path.stat().st_mode
    assert hamletc("fmt", "--check", path) == (1, f"would reformat {path}\n", "")
    assert "+b(é)." in hamletc("fmt", "--diff", path).out
    assert path.read_bytes() == written
    assert hamletc("fmt", path) == (0, f"reformatted {path}\n", "")
    assert (path.read_bytes(), path.stat().st_mode) == ("\ufeffa.\r\nb(é).\r\n".encode(), mode)
    assert hamletc("fmt", "--check", path) == (0, "", "")


def test_a_bad_file_is_unharmed_and_does_not_stop_the_next(hamletc, tmp_path):
    bad, good = tmp_path / "bad.hamlet", tmp_path / "good.hamlet"
    bad.write_text("a.   b(.")
    good.write_text("a.   b.")
    done = hamletc("fmt", bad, tmp_path / "absent.hamlet", good)
    assert done.status == 1 and "error[syntax]" in done.err and "absent.hamlet" in done.err
    assert (bad.read_text(), good.read_text()) == ("a.   b(.", "a.\nb.\n")
