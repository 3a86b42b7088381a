"""cases.txt marks where each diagnostic belongs, and messages.txt holds how each reads.

After a change of wording, run with HAMLET_UPDATE_SNAPSHOTS=1 and read the difference.
"""

import io
import os
import re
from collections import Counter
from pathlib import Path

import pytest

from hamlet_core.cli.messages import print_diagnostics
from tests.checks.marked import analyse, marks_of, mended, parse

HERE = Path(__file__).parent
CASES = dict(re.findall(r"(?ms)^=== (.*?)\n(.*?)(?=^=== |\Z)", (HERE / "cases.txt").read_text(encoding="utf-8")))


def without_shipped_places(found):
    """Shipped files may gain or lose lines."""
    related = [label for label in found.related if not label.span.source.name.startswith("hamlet:")]
    return found._replace(related=tuple(related))


def errors(analysis):
    return Counter(found.code for found in analysis.diagnostics if found.severity == "error")


@pytest.mark.parametrize("name", CASES)
def test_exactly_the_marked_spans_are_reported(name):
    files, marks = parse(CASES[name])
    assert marks_of(analyse(files)) == marks


@pytest.mark.parametrize("name", CASES)
def test_every_fix_removes_its_diagnostic_and_adds_no_error(name):
    files = {file: text.replace("\n", "\r\n") for file, text in parse(CASES[name])[0].items()}
    before = analyse(files)
    for found in before.diagnostics:
        for fix in found.fixes:
            assert not any(edit.span.source.name.startswith(("hamlet:", "<")) for edit in fix.edits)
            changed = mended(files, fix)
            after = analyse(changed)
            assert found.message not in [other.message for other in after.diagnostics], fix.title
            if found.code not in ("syntax", "unbound-variable"):  # these let a statement be checked at all
                assert errors(after) <= errors(before), fix.title
            assert all(changed[file].count("\n") == changed[file].count("\r\n") for file in files)


def test_the_wording():
    page = io.StringIO()
    for name, case in CASES.items():
        print(f"=== {name}\n", file=page)
        print_diagnostics(map(without_shipped_places, analyse(parse(case)[0]).diagnostics), page)
    text = page.getvalue()
    if os.environ.get("HAMLET_UPDATE_SNAPSHOTS"):
        (HERE / "messages.txt").write_text(text, encoding="utf-8")
    assert text == (HERE / "messages.txt").read_text(encoding="utf-8")
