import json
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_counts(hamletc, name):
    result = json.loads(hamletc("compile", CASES / name, "--json").out)
    assert result["by_algorithm"] == EXPECTED[name]
    assert result["pipelines"] == {
        status: sum(counts[status] for counts in EXPECTED[name].values())
        for status in ("accepted", "undecided", "defeated")
    }


def test_a_lifted_argument_names_both_rules(hamletc):
    arguments = json.loads(hamletc("compile", CASES / "paper-example-7.hamlet", "--json").out)["arguments"]
    assert {"rules": ["c2", "hc2"], "conclusion": "mandatory([normalization], dt)", "status": "defeated"} in arguments


def test_text_shows_arguments_space_and_counts(hamletc):
    result = hamletc("compile", CASES / "paper-example-7.hamlet")
    lines = [line.split() for line in result.out.splitlines()]
    assert result.status == 0
    assert ["defeated", "c2,", "hc2", "mandatory([normalization],", "dt)"] in lines
    assert ["classification", "dt,", "knn"] in lines
    assert ["all", "5", "0", "5"] in lines
