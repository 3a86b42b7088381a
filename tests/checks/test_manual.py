"""Every code has an entry in docs/diagnostics.md, whose bad example gives it and whose good one gives nothing."""

import re
from pathlib import Path

import pytest

from tests.checks.marked import analyse, parse
from tests.checks.test_cases import CASES

MANUAL = (Path(__file__).parents[2] / "docs" / "diagnostics.md").read_text(encoding="utf-8")
ENTRIES = dict(re.findall(r"(?ms)^### `([\w-]+)`\n(.*?)(?=^#|\Z)", MANUAL))


def run(example):
    """As the page says: an example includes the standard space, unless it has a `use` or is the whole file."""
    files, _ = parse(re.sub(r"% in (\S+)", r"--- \1", example))
    if "use(" not in example and "the whole file" not in example:
        files["main.hamlet"] += 'use("hamlet:standard").'
    return {found.code for found in analyse(files).diagnostics}


@pytest.mark.parametrize("code", ENTRIES)
def test_the_examples(code):
    bad, good = re.search(r"(?s)```prolog\n% bad(.*?)% good(.*?)```", ENTRIES[code]).groups()
    companions = {"undecided-declaration": {"conflict"}}.get(code, set())
    assert run("%" + bad) == {code, *companions}
    assert run("%" + good) <= ({"defeated"} if code in ("conflict", "sup-cycle") else set())


def test_every_code_has_a_case_and_an_entry():
    tested = {mark[-1].partition("[")[2][:-1] for case in CASES.values() for mark in parse(case)[1]}
    assert tested == ENTRIES.keys()
