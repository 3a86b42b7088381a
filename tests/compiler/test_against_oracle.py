from collections import Counter
from random import Random

import pytest

from hamlet_core.analysis import Options, analyze_source
from hamlet_core.argumentation.status import Status
from hamlet_core.space.configuration import Configuration, Pipeline, Stage
from hamlet_core.syntax.source import Source
from hamlet_core.syntax.terms import show
from tests.compiler import oracle, theories


def compiled(theory, tmp_path):
    options = Options(learned=tmp_path / "learned.hamlet")
    return analyze_source(Source("t", theory.text()), options, reader=lambda _, name: Source(name, theory.text(0)))


def assert_same_labels(theory, analysis):
    ours = {}
    for argument in analysis.framework.arguments:
        if argument.rule.logic.name not in ("step", "operator"):
            key = show(argument.conclusion), argument.rule.label
            ours[key] = max(ours.get(key, argument.status), argument.status)
    wanted = {(oracle.spell(conclusion), label): status for (conclusion, label), status in oracle.label(theory).items()}
    assert {key: str(status) for key, status in ours.items()} == wanted, theory.text() + theory.text(0)
    return wanted.values()


@pytest.mark.parametrize("seed", range(4))
def test_labels_of_arguments(seed, tmp_path):
    rng, seen = Random(seed), Counter()
    for _ in range(250):
        theory = theories.propositional(rng)
        seen.update(assert_same_labels(theory, compiled(theory, tmp_path)))
    assert min(seen[status] for status in oracle.ORDER) > 50


@pytest.mark.parametrize("kinds", [theories.constraint, theories.precondition])
@pytest.mark.parametrize("seed", range(4))
def test_statuses_counts_lists_and_samples_of_pipelines(seed, kinds, tmp_path):
    rng = Random(seed)
    for _ in range(60):
        theory = theories.constrained(rng, kinds)
        analysis = compiled(theory, tmp_path)
        assert_same_labels(theory, analysis)
        space, configurations = analysis.space, oracle.configurations(theory)
        pipelines = oracle.pipelines(configurations)
        assert {key: str(space.status(Pipeline(*key))) for key in pipelines} == pipelines, theory.text()
        for (steps, chosen, algorithm), status in configurations.items():
            stages = (*map(Stage, steps, chosen), Stage(oracle.TASK, algorithm))
            assert str(space.status(Configuration(stages))) == status, theory.text()
        for algorithm in space.algorithms:
            own = {steps: status for (steps, name), status in pipelines.items() if name == algorithm}
            assert Counter(space.counts(algorithm)._asdict()) == Counter(own.values()), theory.text()
            region = space.allowed(algorithm)
            listed = region.first(1000)
            assert region.empty == (not listed)
            assert sorted(listed) == sorted(steps for steps in own if own[steps] != "defeated")
            assert listed == sorted(listed, key=len)
            for steps in [region.sample(rng) for _ in listed[:5]]:
                assert configurations[steps, region.assign(steps, rng), algorithm] != "defeated"


def test_what_one_constraint_attacks(tmp_path):
    rng = Random(0)
    for _ in range(60):
        theory = theories.constrained(rng)
        rule = theory.rules[-1]._replace(label=None, premises=(), strict=True, origin=1)
        alone = theory._replace(rules=[rule], sups=[])
        space = compiled(alone, tmp_path).space
        wanted = {key for key, status in oracle.pipelines(oracle.configurations(alone)).items() if status == "defeated"}
        claims = [claim for claim in space.constraints if claim.status is Status.ACCEPTED]
        count, listed = space.attacked(claims, first=1000)
        assert (count, set(listed)) == (len(wanted), wanted)
        assert space.freed_without(claims) == count


def test_samples_are_uniform(tmp_path):
    order = oracle.Rule(None, ("mandatory_order", ("features", "imputation"), "dt"), strict=True)
    theory = oracle.Theory([order], [], [], {**theories.OPERATORS, oracle.TASK: ["dt"]})
    region, rng = compiled(theory, tmp_path).space.accepted("dt"), Random(0)
    drawn = Counter(region.sample(rng) for _ in range(100 * region.count))
    assert len(drawn) == region.count
    assert 60 < min(drawn.values()) <= max(drawn.values()) < 140
