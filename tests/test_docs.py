import re
from pathlib import Path

import pytest

from hamlet_core import analyze
from hamlet_core.cli.main import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))


def test_the_python_example_runs():
    [code] = blocks("docs/python-api.md", "python")
    exec(code, {})


def test_the_language_example_checks_clean(example):
    example.write_text(blocks("docs/language.md", "prolog")[0])
    assert [found.message for found in analyze(example).diagnostics if found.severity != "hint"] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_listed_and_has_an_example(hamletc, command):
    assert f"| `{command}" in (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert f"example: hamletc {command}" in hamletc(command, "--help").out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
