import numpy as np
import pytest

from hamlet_core import analyze, synthesize
from hamlet_core.search.operators import Builder

SPACE = """\
dataset("rings.csv", "y"). metric(accuracy). validation(kfold(2)).
step(scaling). operator(scaling, function_transformer). operator(scaling, standard). operator(scaling, minmax).
step(features). operator(features, pca). operator(features, polynomial).
step(classification). operator(classification, lda). operator(classification, knn).
"""


@pytest.fixture
def rules(tmp_path):
    """Writes a small space, with more rules, beside a table of two rings that only squares separate."""
    rng = np.random.default_rng(0)
    angles, outer = rng.uniform(0, 2 * np.pi, 80), np.arange(80) % 2
    radii = 1 + 2 * outer + rng.normal(0, 0.1, 80)
    rows = (
        f"{r * np.cos(a):.3f},{r * np.sin(a):.3f},{'io'[o]}\n" for r, a, o in zip(radii, angles, outer, strict=True)
    )
    (tmp_path / "rings.csv").write_text("a,b,y\n" + "".join(rows))

    def write(more="", space=SPACE):
        (tmp_path / "rules.hamlet").write_text(space + more)
        return tmp_path / "rules.hamlet"

    return write


@pytest.fixture
def grown(rules):
    return lambda plan, more="", **options: synthesize(analyze(rules(more), plan=plan.split(), **options), jobs=0)


@pytest.fixture
def fits(monkeypatch):
    """The operators of each prefix and of each whole pipeline, every time that one is fitted."""
    log, advance, fit = [], Builder._advance, Builder.fit

    def advancing(self, prefix, stage):
        log.append((*(step.call.path for step in prefix.steps), stage.operator))
        return advance(self, prefix, stage)

    def fitting(self, configuration, *rest, **options):
        log.append(" ".join(stage.operator for stage in configuration.stages))
        return fit(self, configuration, *rest, **options)

    monkeypatch.setattr(Builder, "_advance", advancing)
    monkeypatch.setattr(Builder, "fit", fitting)
    return log


def chain(node):
    return " ".join(stage.operator or stage.step for stage in node.stages)


def chains(result):
    return {chain(node) for node in result.pipelines}


def cuts(result):
    return {" ".join(cut["operators"]): cut["reasons"][0]["text"] for cut in result.as_json()["cuts"]}
