"""The manual's examples. CONTRIBUTING.md says how a page is followed."""

import re
import shlex
import shutil
from pathlib import Path
from random import Random

import pandas as pd
import pytest

from hamlet_core import analyze
from hamlet_core.cli.main import parse_arguments
from hamlet_core.search.run import RunOptions, run_search

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
TRAINING = ("hamletc run", "hamletc synth", "hamletc audit", "hamletc recommend", "hamletc af tune")
SCORED = (*TRAINING, "hamletc trials")
# Their code registers names or extends the product, so tests of their own run it.
PYTHON_ELSEWHERE = ("preconditions", "synthesis", "deep-features", "CONTRIBUTING")
CHURN = 'use("hamlet:standard").\ndataset("churn.csv", "churn").\ntrees :=> only([dt]).\n'


def fenced(page):
    """Each block's language, the rest of its opening line, and its text."""
    return re.findall(r"(?ms)^```(\w*) ?([^\n]*)\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))


def blocks(page, language):
    return [text for kind, _, text in fenced(page) if kind == language]


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    """The files that the pages take for granted."""
    folder, draw = tmp_path_factory.mktemp("manual"), Random(0).gauss
    shutil.copytree(
        ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns(".hamlet", "*.joblib", "shop")
    )
    shutil.copy(ROOT / "examples/penguins.csv", folder)
    rows = [
        f"{draw(30 if at < 60 else 70, 4):.1f},{draw(100 + 90 * (at % 2), 9):.1f},{at % 2 == 1 and at < 60}\n"
        for at in range(80)
    ]
    for name, count in ("churn", 80), ("march", 60), ("new", 4):
        (folder / f"{name}.csv").write_text("".join(["age,minutes,churn\n", *rows[:count]]))
    for name in ("churn", "kb", "more"):
        (folder / f"{name}.hamlet").write_text(CHURN)
    run_search(analyze(folder / "churn.hamlet", trials=2), RunOptions(jobs=0, output=folder / "churn.joblib"))
    return folder


def calls(kind, text):
    """Each command of a block, with the output that the page shows for it."""
    text = text.replace("\\\n", " ")
    if kind == "console":
        return [part.partition("\n")[::2] for part in re.split(r"(?m)^\$ ", text)[1:]]
    return [(line, None) for line in text.splitlines()]


def assert_shows(command, shown, printed):
    """`…` stands for any text. Where scores decide the rest, only the first word of each sentence or row counts."""
    if command.startswith(SCORED):
        assert set(re.findall(r"(?m)^[A-Z]\w+", shown)) <= set(re.findall(r"(?m)^\w+", printed)), printed
        assert all(rule in printed for rule in re.findall(r"sup\(.*?\)", shown)), printed
    elif not re.fullmatch(".*".join(map(re.escape, shown.strip().split("…"))), printed.strip(), re.DOTALL):
        assert printed.strip() == shown.strip(), command


def follow_commands(hamletc, kind, text, train):
    """Without `train`, a command that trains is only parsed, and so are those after it in its block."""
    running = True
    for command, shown in calls(kind, text):
        match shlex.split(command, comments=True):
            case ["cat", name]:
                assert_shows(command, shown, Path(name).read_text(encoding="utf-8"))
            case ["hamletc", *words]:
                args = parse_arguments(words)
                if running := running and (train or not command.startswith(TRAINING)):
                    extra = ["--force"] * (words[0] == "init") + ["--jobs=1"] * ("jobs" in args)
                    status, out, err = hamletc(*words, *extra)
                    assert status == 0, (command, out, err)
                    if shown is not None:
                        assert_shows(command, shown, out + err if command.startswith(SCORED) else out or err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_work(page, given, tmp_path, monkeypatch, hamletc):
    monkeypatch.chdir(shutil.copytree(given, tmp_path / "work"))
    table, new = pd.read_csv("churn.csv"), pd.read_csv("new.csv").drop(columns="churn")
    names = {"X": table.drop(columns="churn"), "y": table["churn"], "frame": new, "new": new}
    for number, (kind, target, text) in enumerate(fenced(page)):
        if kind == "prolog" and page.stem != "diagnostics":  # tests/checks has that page's wrong examples
            assert [found.message for found in analyze(text).diagnostics if found.code in ("syntax", "arity")] == []
        if target.startswith(">"):
            with open(target.lstrip(">"), "a" if target.startswith(">>") else "w", encoding="utf-8") as file:
                file.write(text)
        elif kind == "prolog" and "prolog" not in [block[0] for block in fenced(page)[:number]]:
            Path("kb.hamlet").write_text(text, encoding="utf-8")
        elif kind in ("sh", "console"):
            follow_commands(hamletc, kind, text, train=page.stem == "tutorial")
        elif kind == "python" and target != "excerpt" and page.stem not in PYTHON_ELSEWHERE:
            exec(re.sub(r"jobs=\d+", "jobs=0", re.sub(r"budget=\d+", "trials=2", text)), names)


def test_the_language_example_checks_clean(example):
    example.write_text(blocks("docs/language.md", "prolog")[0])
    assert [found.message for found in analyze(example).diagnostics if found.severity != "hint"] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\]\(([^)#]*\.md)", PAGES[0].read_text(encoding="utf-8"))
    assert set(PAGES[1:]) <= {ROOT / path for path in linked}


@pytest.mark.parametrize("page", ["CONTRIBUTING.md", "docs/architecture.md"])
def test_the_files_named_to_contributors_exist(page):
    paths = re.findall(r"`([\w./-]+(?:/|\.py|\.txt|\.md))`", (ROOT / page).read_text(encoding="utf-8"))
    assert paths
    assert [path for path in paths if not (ROOT / path).exists() and not (ROOT / "hamlet_core" / path).exists()] == []
