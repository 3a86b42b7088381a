"""`hamletc init`."""

import re

import pytest

from hamlet_core.api import analyze
from hamlet_core.data.dataset import load_dataset


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_clean(hamletc, path):
    checked = hamletc("check", "--strict", path)
    assert checked.status == 0, checked
    assert hamletc("fmt", "--check", path).status == 0


@pytest.mark.parametrize(("target", "task"), [("y", "classification"), ("amount [€]", "regression")])
def test_the_starter_and_each_of_its_suggestions_check_clean(target, task, orders, save, hamletc, tmp_path):
    result = hamletc("init", save([orders[0], *orders[1]], "orders.csv"), "--target", target)
    assert result.status == 0
    assert re.search(r"order id +60 +0 +identifier, left out", result.out)
    assert "holds dates" in result.err
    rules = tmp_path / "orders.hamlet"
    assert_clean(hamletc, rules)
    settings = analyze(rules).settings
    assert (settings.task, settings.data.target) == (task, target)
    assert settings.ensemble > 1
    text, count = re.subn(r"(?m)^% (?=[a-z].*\)\.  %)", "", rules.read_text(encoding="utf-8"))
    assert count >= 4
    rules.write_text(text, encoding="utf-8")
    assert_clean(hamletc, rules)


@pytest.mark.parametrize(
    "name",
    ['say "hi"', "back\\slash\\", "50% */ # off", 'x"). budget(1', "two\nlines", "a\u2028b", "long " * 30 + "one"],
)
def test_odd_names_stay_text(name, save, hamletc, tmp_path):
    rows = [[f"k{at}", at % 7 + 0.5, [name, "other", "other"][at % 3]] for at in range(30)]
    path = save([[f"{name} id", "x", name], *rows], "my 'data' 100%.csv")
    (tmp_path / "rules").mkdir()
    assert hamletc("init", path, "--target", name, "-o", "rules/r.hamlet").status == 0
    assert_clean(hamletc, "rules/r.hamlet")
    settings = analyze(tmp_path / "rules" / "r.hamlet").settings
    assert (settings.budget, settings.ignored) == (60, {f"{name} id"})
    assert name in load_dataset(settings).labels


def test_nothing_is_overwritten_unasked(save, hamletc):
    table, rules = save("x,y\n1,a\n2,b\n3,a\n4,b\n"), save("% mine\n", "table.hamlet")
    refused = hamletc("init", table, "--target", "y")
    assert (refused.status, rules.read_text()) == (1, "% mine\n")
    assert "--force" in refused.err
    assert hamletc("init", table, "--target", "z", "--force").status == 1
    assert rules.read_text() == "% mine\n"
    assert "is the table itself" in hamletc("init", table, "--target", "y", "-o", table, "--force").err
    printed = hamletc("init", table, "--target", "y", "-o", "-").out
    assert hamletc("init", table, "--target", "y", "--force").status == 0
    assert rules.read_text() == printed
