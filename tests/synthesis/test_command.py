import csv
import json
import re
import subprocess
import sys
from io import StringIO
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import pytest

from hamlet_core import analyze, synthesize
from hamlet_core.knowledge.conditions import CONDITIONS
from hamlet_core.search.pool import InlinePool
from hamlet_core.synthesis.drawing import draw

ROOT = Path(__file__).parents[2]
CIRCLES, XOR = ROOT / "examples/circles.hamlet", ROOT / "examples/xor.hamlet"
F, R, C = "feature_generation", "reduction", "classification"
# The sizes do not depend on it, and LightGBM's defaults take seconds on each Gram matrix.
FEW_COLUMNS = "hyperparameter(lightgbm, colsample_bytree, choice). domain(lightgbm, colsample_bytree, [0.02])."


@pytest.mark.parametrize(
    ("plan", "sizes"),
    [([C], [2, 3]), ([F, C], [6, 9]), ([R, C], [3, 9]), ([F, R, C], [12, 24]), ([F, F, R, C], [34, 60])],
)
def test_circles_has_the_papers_sizes(plan, sizes):
    analysis = analyze(CIRCLES.read_text() + FEW_COLUMNS * (F in plan), plan=plan)
    results = [synthesize(analysis, jobs=0, data_conditions=asked).pipelines for asked in (True, False)]
    assert list(map(len, results)) == sizes and not analysis.diagnostics
    guided, blind = (-fmean(node.score for node in pipelines) for pipelines in results)
    assert blind > 2 * guided


def test_xor_gets_the_linear_classifier_only_with_the_product():
    [products] = synthesize(analyze(XOR), jobs=0).root.children
    assert len({tuple(subset.names) for subset in products.children}) == 6
    for subset in products.children:
        chosen = {node.label: node.score for node in subset.pipelines()}
        assert set(chosen) == ({"svm"} if "product(x1, x2)" in subset.names else {"rbf_svm", "dt"})
        assert chosen.get("svm", 1) > 0.9


def test_checking_an_example_again_imports_no_numerical_library(hamletc):
    assert hamletc("check", "--strict", CIRCLES, XOR).status == 0
    code = "import sys, hamlet_core; assert hamlet_core.analyze(sys.argv[1]).profile; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, XOR]).returncode == 0


def test_the_best_pipeline_is_saved_exported_and_predicted_with(hamletc, rules, tmp_path, monkeypatch):
    """Through real workers, with a condition from a module of the user's."""
    (tmp_path / "own_conditions.py").write_text(
        "import hamlet_core\nhamlet_core.register_condition(name='narrow')(lambda X, y, most: X.shape[1] <= most)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(CONDITIONS, "narrow", None)
    del CONDITIONS["narrow"]
    path = rules("operator(features, gram_matrix). operator(features, random_subset). requires(knn, narrow(1)).")
    model, script, table = tmp_path / "m.joblib", tmp_path / "m.py", tmp_path / "rings.csv"
    plan = "[polynomial, gram_matrix, random_subset, classification]"
    options = "--jobs", 2, "--json", "--allow-import", "own_conditions", "--graph", tmp_path / "t.dot"
    done = hamletc("synth", path, "--plan", plan, "-o", model, *options)
    result = json.loads(done.out)
    [best], [cut] = result["pipelines"], result["cuts"]
    assert (done.status, best["operators"]) == (0, ["polynomial", "gram_matrix", "random_subset", "lda"])
    assert best["score"] > 0.9 and cut["reasons"][0]["text"] == "requires narrow(1), which does not hold"
    assert "narrow(1)" in (tmp_path / "t.dot").read_text()
    predicted = hamletc("predict", model, table).out
    assert [row["prediction"] for row in csv.DictReader(StringIO(predicted))] == list("io" * 40)
    assert hamletc("export", model, "-o", script).status == hamletc("refit", model).status == 0
    assert not re.search(r"(from|import) hamlet_core", script.read_text())
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == predicted


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ([], 1, "there is no plan; give `--plan scaling,features,classification`"),
        (["--plan", " ,"], 2, "expected steps"),
        (["--plan", "scaling"], 1, "the plan has no model"),
        (["--plan", "knn,lda"], 1, "one model, and `lda` follows `knn`"),
        (["--plan", "evaluation,knn"], 1, "no model to evaluate yet"),
        (["--plan", "pca,data,knn"], 1, "loaded once"),
        (["--plan", "knn,evaluation,pca"], 1, "nothing can follow the evaluation"),
        (["--plan", "all,knn"], 1, "both feature steps and models"),
        (["--plan", "scalling,knn"], 1, "did you mean `scaling`?"),
        (["--plan", "regression"], 1, "no operator of this classification space"),
        (["--plan", "knn", "--graph", "tree.gif"], 2, "cannot tell the format"),
        (["--plan", "knn", "-o", "rings.csv"], 1, "the table itself"),
        (["--plan", "lda"], 1, "every branch is cut"),
    ],
)
def test_mistakes(hamletc, rules, monkeypatch, options, status, words):
    path = rules("isa(pca, all). isa(knn, all). only([knn]).")
    monkeypatch.chdir(path.parent)
    monkeypatch.setattr("hamlet_core.search.processes.ProcessPool", lambda _: InlinePool())
    done = hamletc("synth", path, *options)
    assert done.status == status and words in done.err


def test_users_text_stays_text_in_the_picture(rules):
    path = rules()
    table = path.with_name("rings.csv")
    table.write_text(table.read_text().replace("a,b,y", "<b>&\\N,b,y"))
    picture = ElementTree.fromstring(draw(synthesize(analyze(path, plan=["knn"]), jobs=0), "svg"))
    assert "2 columns: <b>&\\N, b" in picture.itertext()


@pytest.mark.parametrize("page", ["preconditions", "synthesis"])
def test_the_manuals_examples(page, monkeypatch):
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    monkeypatch.chdir(ROOT)
    monkeypatch.setitem(CONDITIONS, "correlated", None)
    exec(re.search(r"(?s)```python\n(.*?)```", text)[1], {})
    if page == "preconditions":
        assert not analyze("".join(re.findall(r"(?s)```prolog\n(.*?)```", text))).diagnostics
