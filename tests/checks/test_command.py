import json
from pathlib import Path

import pytest

from tests.checks.marked import SPACE

CONFLICT = 'use("space.hamlet").\na :=> mandatory([features], dt).\nb :=> forbidden([features], dt).\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"space": SPACE, "open": CONFLICT, "settled": CONFLICT + "sup(a, b).\n", "wrong": "metric(acuracy).\n"}
    for name, text in files.items():
        Path(f"{name}.hamlet").write_text(text)


@pytest.mark.parametrize(
    ("name", "statuses", "summary"),
    [
        ("space", (0, 0), "no problems"),
        ("settled", (0, 0), "1 hint"),
        ("open", (0, 1), "1 warning"),
        ("wrong", (1, 1), "1 error"),
    ],
)
def test_status_and_summary(hamletc, name, statuses, summary):
    plain, strict = hamletc("check", f"{name}.hamlet"), hamletc("check", f"{name}.hamlet", "--strict")
    assert (plain.status, strict.status) == statuses
    assert plain.out.endswith(f"Checked 1 file: {summary}.\n") and not plain.err


def test_hints_can_be_left_out(hamletc):
    assert hamletc("check", "settled.hamlet", "--no-hints").out == "Checked 1 file: no problems.\n"


def test_json_links_each_end_of_a_conflict_to_the_other(hamletc):
    first, second = json.loads(hamletc("check", "open.hamlet", "--format", "json").out)
    wanted = {"file": "open.hamlet", "line": 2, "column": 7, "severity": "warning", "code": "conflict"}
    assert wanted.items() <= first.items()
    assert [(end["related"][0]["line"], end["line"]) for end in (first, second)] == [(3, 2), (2, 3)]
    assert [fix["edits"][0]["text"] for fix in first["fixes"]] == ["sup(a, b).\n", "sup(b, a).\n"]


def test_sarif(hamletc):
    Path("my rules.hamlet").write_text('p("😀"). metric(acuracy).\nr : p(X) => q.\n', encoding="utf-8")
    log = json.loads(hamletc("check", "my rules.hamlet", "settled.hamlet", "--format", "sarif").out)
    [run] = log["runs"]
    error, note = run["results"]
    assert (log["version"], run["columnKind"]) == ("2.1.0", "unicodeCodePoints")
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [note["ruleId"], error["ruleId"]]
    assert (error["level"], note["level"]) == ("error", "note")
    region = {"startLine": 1, "startColumn": 16, "endLine": 1, "endColumn": 23}
    place = {"artifactLocation": {"uri": "my%20rules.hamlet"}, "region": region}
    assert error["locations"] == [{"physicalLocation": place}]
    [change] = error["fixes"][0]["artifactChanges"]
    assert change["replacements"] == [{"deletedRegion": region, "insertedContent": {"text": "accuracy"}}]


def test_a_file_that_cannot_be_read_stops_no_other(hamletc):
    result = hamletc("check", "gone.hamlet", "open.hamlet", "--format", "json")
    assert result.status == 1 and "cannot read gone.hamlet" in result.err
    assert [found["code"] for found in json.loads(result.out)] == ["file", "conflict", "conflict"]


def test_a_shared_file_is_reported_once(hamletc):
    Path("outer.hamlet").write_text('use("wrong.hamlet").')
    assert hamletc("check", "outer.hamlet", "wrong.hamlet").out.endswith("Checked 2 files: 1 error.\n")


def test_an_option_cannot_replace_the_policy(hamletc):
    Path("policy.hamlet").write_text('dataset("a.csv", "y").')
    Path("a.csv").write_text("x,y\n1,a\n2,b\n3,a\n4,b\n")
    result = hamletc("check", "space.hamlet", "--policy", "policy.hamlet", "--target", "x")
    assert result.status == 1 and "error[policy]: the policy sets `dataset`" in result.out


def test_columns_are_held_against_the_real_table(hamletc, example):
    assert hamletc("check", example, "--strict").status == 0
    example.write_text(example.read_text() + 'ignore("iland").\n')
    result = hamletc("check", example)
    assert result.status == 1 and "did you mean `island`?" in result.out
