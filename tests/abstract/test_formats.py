from random import Random

import pytest

from hamlet_core.abstract import Framework, formats
from hamlet_core.abstract.formats import FORMATS, parse, write
from hamlet_core.abstract.generation import generate
from hamlet_core.errors import HamletError


def content(framework):
    return list(framework.arguments), framework.attacks


@pytest.mark.parametrize(
    "text",
    [
        "arg(1).\narg(2).\narg(3).\natt(1,2).\natt(3,3).\n",
        "arg(1). arg(2). arg(3). att(1,2). att(3,3).",
        "\ufeff% a title\r\natt( 1 , 2 ) .  % early\r\n\r\narg(1).\r\narg(2).arg(1).\r\n\targ (3).\r\natt(3,\r\n3).",
        "arg(1).\narg(2).\narg(3).\n%* not this:\natt(2,1).\n*%\natt(1,2).\natt(3,3).\n",
        "1\n2\n3\n#\n1 2\n3 3\n",
        "1 the first\r2\r\r3\r # \r1\t2 a label\r3  3",
        "p af 3\n1 2\n3 3\n",
        "# a comment\np  af 3\r\n# another\r\n 01 2 # and one more\r\n\r\n3\t3 ",
    ],
)
def test_one_framework_however_it_is_typed(text):
    assert content(parse(text.encode())) == (["1", "2", "3"], [("1", "2"), ("3", "3")])


def test_names_may_be_quoted_or_not_ascii():
    text = 'arg("50%, at most").\narg(größe).\natt("50%, at most",größe).\n'
    assert parse(text.encode()).attacks == [('"50%, at most"', "größe")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"arg(a).\narg(b)\natt(a,b).\n", "f:2: expected `arg(NAME).` or `att(NAME,NAME).`, found `arg(b)`"),
        (b"arg(a).\n% x\natt(a,a).\natt(a,c).\n", "f:4: the attack names `c`, which is not declared"),
        (b"arg(a).\natt(a,a,a).\natt(a).\n", "f:2: expected"),
        (b"arg(a).\n%* open\natt(a,a).\n", "f:2: the comment `%*` is never closed"),
        (b"arg(a).\n\x1b[2J", "found `\\x1b[2J`"),
        (b"a\nb\n#\na b\nb\n", "f:5: expected an attacker and its target"),
        (b"a\n#\na a\n\na z\n", "f:5: the attack names `z`"),
        (b"p af 2\n1 2\n2 3\n", "f:3: expected two numbers from 1 to 2, found `2 3`"),
        (b"p af 2\n0 1\n", "f:2: expected two numbers"),
        (b"p af 2\n1 2 1\n2\n", "f:2: expected two numbers"),
        (b"\np af two\n", "f:2: expected `p af N`"),
        (b"p af 99999999999\n", "the limit is 10,000,000"),
        (b"arg(a).\narg(\xe9).\n", "line 2 of f is not UTF-8"),
        ("arg(a).".encode("utf-16-le"), "binary or UTF-16"),
        (b" \n", "f is empty"),
        (b"a,b\n1,2\n", "name it with -fo"),
    ],
)
def test_a_malformed_file_gets_its_line(text, message):
    with pytest.raises(HamletError) as caught:
        parse(text, name="f")
    assert message in str(caught.value)


def test_attacks_are_not_taken_for_labelled_arguments():
    with pytest.raises(HamletError, match=r"f\.tgf:3: the line `#` that ends the arguments is missing"):
        parse(b"a\nb\na b\n", name="f.tgf")


@pytest.mark.parametrize("format", FORMATS)
def test_what_is_written_is_read_back_in_bulk(format):
    framework = generate("er", arguments=300, degree=80)
    text = write(framework, format)
    *lines, last = text.splitlines()
    usual, other, comment = (",", ", ", "% note") if format == "apx" else (" ", "\t", "# note")
    typed = "\n".join([*lines, "", comment, last.replace(usual, other), comment])
    for layout in (text, typed):
        assert list(formats._in_bulk(layout, format).pairs()) == list(framework.pairs())


@pytest.mark.parametrize("format", FORMATS)
def test_reading_in_bulk_never_differs_from_reading_by_line(format):
    random = Random(format)
    clean = write(Framework.of(["1", "2", "12"], [("1", "2"), ("2", "12"), ("12", "1"), ("1", "1")]), format)
    accepted = 0
    for _ in range(4000):
        text = clean
        for _ in range(random.randint(1, 2)):
            at = random.randrange(len(text))
            piece = random.choice(["", *'12 \n\t,().#%"', "att(", ").\n", "\n%", "\n%*", "*%\n", "\n#", ", "])
            text = text[:at] + piece + text[at + random.randrange(3) :]
        if quick := formats._in_bulk(text, format):
            accepted += 1
            assert content(quick) == content(formats._resolved(*formats._READERS[format](text))), text
    assert accepted > 50


def test_a_name_that_a_format_cannot_hold_is_refused():
    with pytest.raises(HamletError, match="cannot be written in apx"):
        write(Framework.of(["a).att(a"], []))
    with pytest.raises(HamletError, match="written alike"):
        write(Framework.of([1, "1"], []), "tgf")
