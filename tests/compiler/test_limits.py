"""Input past a limit gets one message that names the cause."""

import pytest

from benchmarks import rule_files

NUMBERS = "".join(f"n({n}). " for n in range(1100))
PAST_A_LIMIT = {
    "`r` derives too much": "p(a). r : p(X) => p(f(X)).",
    "conclusions keep growing": "p(a). r : p(X) => p(f(X, X)).",
    "premises were tried in over": NUMBERS + "r : n(A), n(B), n(C), A < 0 => q.",
    "nested more than 100 deep": "p(" * 5000 + "a" + ")" * 5000 + ".",
    "characters long": "[" * 200_000,
    "number is too large": "p(1e999).",
    "stopped reading after 100 errors": "some words\n" * 1000,
    "at most 50,000 statements": "a. " * 60_000,
    "is over 4 MB": "%" * 4_000_001,
    "binary or UTF-16": "a.\0",
    "at most 64 steps": "\n".join(rule_files.space(65)),
    "at most 1,000 operators": "step(s). " + "".join(f"operator(s, o{n}). " for n in range(1001)),
    "pairs of different constraints conflict": "".join(f"r{n} :=> only([a{n}]). " for n in range(700)),
    "cannot read": 'use("absent.hamlet").',
    "not a plain file": 'use(".").',
    "expected a local path": 'use("https://example.invalid/rules.hamlet").',
}


@pytest.mark.parametrize("cause", PAST_A_LIMIT)
def test_the_cause_is_named(hamletc, tmp_path, cause):
    (tmp_path / "kb.hamlet").write_text(PAST_A_LIMIT[cause])
    result = hamletc("compile", tmp_path / "kb.hamlet")
    assert result.status == 1
    assert cause in result.err


def test_steps_that_are_too_tangled_to_count(hamletc, tmp_path, monkeypatch):
    monkeypatch.setattr("hamlet_core.space.orderings.MAX_WORK", 10_000)
    (tmp_path / "kb.hamlet").write_text(rule_files.dense_orders(32, 0.2))
    result = hamletc("compile", tmp_path / "kb.hamlet")
    assert (result.status, result.out) == (1, "")
    assert "tie too many steps together" in result.err


def test_a_file_that_is_not_utf8_gets_its_line(hamletc, tmp_path):
    (tmp_path / "kb.hamlet").write_bytes("a.\n% café\n".encode("latin-1"))
    assert "line 2" in hamletc("compile", tmp_path / "kb.hamlet").err


def test_a_chain_of_includes_ends(hamletc, tmp_path):
    for n in range(250):
        (tmp_path / f"{n}.hamlet").write_text(f'use("{n + 1}.hamlet").')
    assert "at most 200 files" in hamletc("compile", tmp_path / "0.hamlet").err


def test_rules_that_each_wait_for_a_fact_of_their_own_are_not_all_tried_on_each(hamletc, tmp_path, monkeypatch):
    monkeypatch.setattr("hamlet_core.argumentation.inference.MAX_MATCHES", 1000)
    rules = "".join(f"size(s{n}, {n}). r{n} : size(s{n}, N), N >= 0 => seen(s{n}).\n" for n in range(100))
    (tmp_path / "kb.hamlet").write_text(rules)
    result = hamletc("explain", tmp_path / "kb.hamlet", "seen(s99)")
    assert result.status == 0
    assert "accepted" in result.out
