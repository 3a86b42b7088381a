import json

import pytest

from hamlet_core.api import analyze
from hamlet_core.argumentation.status import Status
from hamlet_core.knowledge.rules import Origin
from hamlet_core.space.configuration import Pipeline

pytestmark = pytest.mark.usefixtures("trained")

LEARNED = '% Learned for "y" in "t.csv".\nscale :=> mandatory([normalization], knn).\n'
RAW = Pipeline((), "knn")


def test_rounds_share_the_trials_and_each_obeys_what_the_earlier_ones_learned(hamletc, ring):
    path = ring()
    path.write_text(
        before := path.read_text().replace(
            "choice). domain(knn, n_neighbors, [5, 9]", "randint). domain(knn, n_neighbors, [3, 30]"
        )
    )
    run = hamletc("run", path, "--rounds", 3, "--trials", 20, "--json")
    result = json.loads(run.out)
    assert (result["trials"], result["total_trials"], result["recommendations"]) == (20, 20, 0)
    assert "Round 1 of 3 learned 2 rules" in run.err and path.read_text() == before
    learned = path.with_name("rules.learned.hamlet")
    assert learned.read_text().count("% Verified: ") == learned.read_text().count(":=>") >= 2
    trials = json.loads(hamletc("trials", path, "--json", "--all").out)
    assert {trial["run"] for trial in trials} == {1, 2, 3}
    assert {tuple(trial["steps"]) for trial in trials if trial["run"] > 1} == {("normalization",)}
    assert hamletc("check", path, "--strict").status == hamletc("fmt", learned, "--check").status == 0
    learned.unlink()
    assert analyze(path).space.status(RAW) is Status.ACCEPTED


@pytest.fixture
def learned(ring):
    def make(text=""):
        path = ring(text)
        path.with_name("rules.learned.hamlet").write_text(LEARNED)
        return path

    return make


def test_learned_rules_rank_below_the_users(learned):
    assert analyze(learned()).space.status(RAW) is Status.DEFEATED
    assert analyze(learned("raw :=> forbidden([normalization], knn).")).space.status(RAW) is Status.ACCEPTED


@pytest.mark.parametrize("adoption", [LEARNED, 'use("rules.learned.hamlet").'])
def test_a_learned_rule_can_be_adopted(hamletc, learned, adoption):
    path = learned(adoption)
    assert hamletc("check", path).status == 0
    assert analyze(path).program.labels["scale"][0].origin is Origin.USER


@pytest.mark.parametrize("options", [{"target": "a"}, {"metric": "roc_auc"}])
def test_what_was_learned_for_another_problem_is_set_aside(hamletc, learned, options):
    path = learned()
    analysis = analyze(path, **options)
    assert "scale" not in analysis.program.labels
    assert any("not in force" in found.message for found in analysis.diagnostics)
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    assert hamletc("run", path, "--rounds", 2, "--trials", 4, *flags).status == 1
    assert path.with_name("rules.learned.hamlet").read_text() == LEARNED


def test_a_learned_file_that_links_to_the_users_is_refused(hamletc, ring):
    before = (path := ring()).read_text()
    path.with_name("rules.learned.hamlet").symlink_to(path)
    assert hamletc("run", path, "--rounds", 2, "--trials", 16).status == 1 and path.read_text() == before


@pytest.mark.parametrize(("limit", "said"), [("--trials", "cannot be shared out"), ("--time", "need at least 8 s")])
def test_too_small_a_budget_is_refused(hamletc, ring, trained, limit, said):
    result = hamletc("run", ring(), "--rounds", 4, limit, 3)
    assert result.status == 1 and said in result.err and not trained
