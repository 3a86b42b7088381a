"""Saving, loading, predicting, refitting and exporting."""

import ast
import io
import json
import pickle
import runpy
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest

from hamlet_core import HamletError, analyze, load
from hamlet_core.data.dataset import load_dataset
from hamlet_core.search import modelfile
from hamlet_core.search.model import make_model
from hamlet_core.search.operators import Builder
from hamlet_core.space.configuration import Configuration, Stage

FILL = Stage("imputation", "simple_imputer")
SCALE = Stage("normalization", "standard")
LINEAR = (FILL, SCALE, Stage("classification", "lr"))
AWKWARD = "a \"\"\" \\ {x} ''' #"


def table(labels=("no", "yes"), rows=120):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % (len(labels) + 1) % len(labels)
    frame = pd.DataFrame({"size": (y + rng.normal(0, 0.4, rows)).round(3), AWKWARD: rng.choice(["01", "b", "c"], rows)})
    frame.loc[::11, "size"] = np.nan
    return frame.assign(noise=rng.normal(size=rows).round(3), y=np.array(labels)[y])


def saved(folder, frame, *members, threshold=None, rules=""):
    frame.to_csv(folder / "train.csv", index=False)
    analysis = analyze(f'use("hamlet:standard"). {rules}', data=folder / "train.csv", target="y")
    dataset = load_dataset(analysis.settings)
    builder = Builder(dataset.task, analysis.settings.seed)
    fitted = [builder.fit(Configuration(stages), dataset.X, dataset.y) for stages in members or [LINEAR]]
    weights = range(1, len(fitted) + 1)
    model = make_model(analysis, dataset, list(zip(fitted, weights, strict=True)), threshold, {"score": 0.5})
    model.save(folder / "model.joblib")
    return folder / "model.joblib", folder / "train.csv"


def read(text):
    return pd.read_csv(io.StringIO(text), dtype={"prediction": str}, keep_default_na=False)


@pytest.mark.parametrize("labels", [("None", "NA", "x"), ("01", "1.50"), ("+", "-"), ("a,b", 'é "q"'), ("-1", "1")])
def test_labels_come_back_as_typed(tmp_path, hamletc, labels):
    frame = table(labels)
    result = read(hamletc("predict", *saved(tmp_path, frame), "--proba").out)
    assert set(result["prediction"]) == set(labels) and (result["prediction"] == frame["y"]).mean() > 0.7
    assert list(result.iloc[:, 1:].idxmax(axis=1)) == [f"proba_{label}" for label in result["prediction"]]


@pytest.mark.parametrize("labels", [(0, 1), (False, True), (0.5, 1.5), ("no", "yes")])
def test_python_gets_the_labels_that_pandas_reads(tmp_path, labels):
    model, data = saved(tmp_path, table(labels))
    frame = pd.read_csv(data)
    assert (load(model).predict(frame) == frame["y"]).mean() > 0.8
    assert np.array_equal(joblib.load(model).predict_proba(frame), load(model).predict_proba(data))


def test_a_formula_stays_text(tmp_path, hamletc):
    files = saved(tmp_path, table(("=1+1", "@SUM(A1)")))
    outcome = hamletc("predict", *files)
    assert set(read(outcome.out)["prediction"]) == {"'=1+1", "'@SUM(A1)"} and "--raw" in outcome.err
    assert set(read(hamletc("predict", *files, "--raw").out)["prediction"]) == {"=1+1", "@SUM(A1)"}


def test_new_tables(tmp_path, hamletc):
    model, _ = saved(tmp_path, table())
    new = tmp_path / "new.csv"
    pd.DataFrame({"noise": [np.nan, 0, 0], "more": 1, AWKWARD: ["b", "new", ""], "size": [0, 1, 1]}).to_csv(new)
    outcome = hamletc("predict", model, new, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "prediction\nno\nyes\nyes\n" and '"new"' in outcome.err
    table().iloc[:0].to_csv(new, index=False)
    assert hamletc("predict", model, new).out == "prediction\n"
    table().drop(columns="size").to_csv(new)
    outcome = hamletc("predict", model, new)
    assert outcome.status == 1 and '"size"' in outcome.err


def test_a_row_without_a_finite_result_is_named(tmp_path):
    model = load(saved(tmp_path, table())[0])
    model.pipelines[0][-1].coef_[:] = np.nan
    with pytest.raises(HamletError, match="row 1;"):
        model.predict(table())


def test_another_librarys_frame_matches_by_name(tmp_path):
    class Columns(dict):
        columns = property(list)

    model, frame = load(saved(tmp_path, table())[0]), table()
    other = Columns({name: frame[name].to_numpy() for name in reversed(frame.columns)})
    assert np.array_equal(model.predict_proba(other), model.predict_proba(frame))


def test_many_rows_are_predicted_in_order(tmp_path):
    model, frame = load(saved(tmp_path, table())[0]), table()
    many = frame.iloc[np.arange(45_000) % 120]
    assert np.array_equal(model.predict(many), np.tile(model.predict(frame), 375))


def test_no_input_is_overwritten(tmp_path, hamletc):
    model, data = saved(tmp_path, table())
    before = model.read_bytes(), data.read_bytes()
    for command in (["predict", model, data], ["export", model]):
        assert [hamletc(*command, "-o", path).status for path in (model, data)] == [1, 1]
    assert hamletc("refit", model, "-o", data).status == 1
    assert before == (model.read_bytes(), data.read_bytes())


def test_a_blend_is_the_weighted_mean_and_the_threshold_decides(tmp_path):
    frame, tree = table(), (Stage("classification", "dt", (("max_depth", 2),)),)
    first, second = (load(saved(tmp_path, frame, stages)[0]).predict_proba(frame) for stages in (LINEAR, tree))
    model = load(saved(tmp_path, frame, LINEAR, tree, threshold=0.1)[0])
    assert np.allclose(model.predict_proba(frame), (first + 2 * second) / 3)
    assert np.array_equal(model.predict(frame) == "yes", model.predict_proba(frame)[:, 1] >= 0.1)


def test_files_that_are_no_model(tmp_path):
    model, data = saved(tmp_path, table())
    joblib.dump({}, tmp_path / "other.joblib")
    for path in (data, tmp_path / "other.joblib"):
        with pytest.raises(HamletError, match="not a HAMLET model"):
            load(path)
    whole = model.read_bytes()
    for length in range(45, len(whole) - 4, 97):
        model.write_bytes(whole[:length])
        with pytest.raises(HamletError, match="damaged"):
            load(model)
    model.write_bytes(whole.replace(b'"format": 1', b'"format": 2'))
    with pytest.raises(HamletError, match="upgrade hamletc"):
        load(model)


def test_other_library_versions_and_refitting(tmp_path, hamletc):
    path, data = saved(tmp_path, table(), rules='ignore("noise"). seed(3).')
    model, expected = load(path), hamletc("predict", path, data, "--proba").out
    older = model.recipe._replace(libraries=model.recipe.libraries | {"scikit-learn": "0.24"})
    replace(model, recipe=older).save(path)
    assert hamletc("predict", path, data, "--proba").out == expected

    pickled = modelfile.read_blocks(path, 2)[1]
    *learned, outputs = pickle.loads(pickled)
    renamed = pickled.replace(b"LogisticRegression", b"LogisticRegressiox")
    for changed, cause in [(renamed, "LogisticRegressiox"), (pickle.dumps((*learned, 1 - outputs)), "no longer")]:
        modelfile.write_model(path, older, changed)
        outcome = hamletc("predict", path, data)
        assert outcome.status == 1
        assert all(text in outcome.err for text in (cause, "scikit-learn 0.24", "hamletc refit"))
    assert json.loads(hamletc("show", path).out)["columns"] == ["size", AWKWARD]
    assert hamletc("refit", path).status == 0
    assert hamletc("predict", path, data, "--proba").out == expected
    assert load(path).recipe == model.recipe


def test_refitting_on_other_data(tmp_path, hamletc):
    path, data = saved(tmp_path, table())
    before, newer = path.read_bytes(), tmp_path / "newer.csv"
    table(rows=200).assign(leak=lambda frame: frame["y"]).to_csv(newer, index=False)
    data.unlink()
    assert "--data" in hamletc("refit", path).err
    assert hamletc("refit", path, "--data", newer).status == 1 and path.read_bytes() == before
    assert hamletc("refit", path, "--data", newer, "-o", tmp_path / "new.joblib").status == 0
    recipe = load(tmp_path / "new.joblib").recipe
    assert (recipe.rows, recipe.scores, recipe.columns) == (200, {}, load(path).columns)


def test_the_script_reproduces_a_blend_without_hamlet(tmp_path, hamletc):
    frame = table(("NA", AWKWARD, "=x()"))
    frame.loc[[3, 50], "y"] = ""
    select = Stage("features", "select_k_best", (("k", 50), ("score_func", "mutual_info")))
    members = [
        (
            Stage("imputation", "iterative_imputer"),
            select,
            Stage("rebalancing", "smote"),
            Stage("classification", "knn"),
        ),
        (FILL, SCALE, Stage("r", "class_weights"), Stage("classification", "rbf_svm", (("gamma_factor", 0.3),))),
        (FILL, Stage("r", "class_weights"), Stage("classification", "nn", (("max_iter", 9), ("n_neurons", 4)))),
        (
            Stage("r", "prior_correction", (("strength", 0.5),)),
            Stage("classification", "lightgbm", (("subsample", 0.7),)),
        ),
    ]
    model, data = saved(tmp_path, frame, *members, rules="seed(5).")
    script = tmp_path / "script.py"
    assert hamletc("export", model, "-o", script).status == 0
    without = "import runpy, sys; sys.modules['hamlet_core'] = None; del sys.argv[0]; "
    command = [
        sys.executable,
        "-c",
        without + "runpy.run_path(sys.argv[0], run_name='__main__')",
        script,
        data,
        "--proba",
    ]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ran.stdout == hamletc("predict", model, data, "--proba").out
    assert "hamlet_core" not in script.read_text()
    body = ast.parse(script.read_text()).body
    names = Counter(
        n.name if hasattr(n, "name") else ast.unparse(n.targets[0])
        for n in body
        if hasattr(n, "name") or hasattr(n, "targets")
    )
    assert names.most_common(1)[0][1] == 1  # the embedded modules do not shadow one another


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_script_as_a_module(tmp_path, hamletc, task):
    frame = table()
    if task == "regression":
        frame["y"] = (100 * frame["size"] + frame["noise"]).round(2)
    stages = (FILL, Stage("features", "pca", (("n_components", 30),)), Stage(task, "rbf_svm"))
    model, data = saved(tmp_path, frame, stages, threshold=0.2 if task == "classification" else None)
    hamletc("export", model, "-o", tmp_path / "script.py")
    script = runpy.run_path(str(tmp_path / "script.py"))
    frame = pd.read_csv(data)
    assert np.array_equal(script["predict"](script["fit"](frame), frame), load(model).predict(frame))
    assert hamletc("predict", model, data, "--proba").status == (task == "regression")


def test_exporting_a_rule_file_follows_todays_rules(example, hamletc):
    model, data = example.with_name("model.joblib"), example.with_suffix(".csv")
    assert "hamletc run" in hamletc("export", example).err
    assert hamletc("run", example, "--trials", 3, "--jobs", 1, "-o", model).status == 0
    exported = hamletc("export", example)
    assert exported.out == hamletc("export", model).out and "note" not in exported.err
    script = {"__name__": "script"}
    exec(exported.out, script)
    frame = pd.read_csv(data)
    assert np.array_equal(script["predict_proba"](script["fit"](frame), frame), load(model).predict_proba(frame))

    part = load(model).recipe.parts[0]
    example.write_text(example.read_text() + f"forbidden([], {part.configuration.pipeline.algorithm}).\n")
    outcome = hamletc("export", example)
    assert outcome.status == 0 and part.code["classification"] not in outcome.out


def test_a_percent_sign_that_comes_or_goes_is_not_misread(tmp_path):
    whole = np.arange(120) % 90
    signed, plain = table().assign(rate=[f"{n}%" for n in whole]), table().assign(rate=whole)
    model = load(saved(tmp_path, signed)[0])
    assert model.predict_proba(signed) == pytest.approx(model.predict_proba(plain.assign(rate=whole / 100)))
    with pytest.raises(HamletError, match='"rate" holds plain numbers here, but held percentages'):
        model.predict(plain)
    with pytest.raises(HamletError, match='"rate" holds percentages here, but held plain numbers'):
        load(saved(tmp_path, plain)[0]).predict(signed)


def test_records_are_a_table(tmp_path):
    model = load(saved(tmp_path, table())[0])
    assert (model.predict_proba(table().to_dict("records")) == model.predict_proba(table())).all()


def test_refitting_takes_columns_as_training_did(tmp_path, hamletc):
    frame = table().assign(code=["1", "2", "3", "x"] * 30, who=np.arange(120) // 4)
    path, _ = saved(tmp_path, frame, rules='validation(group("who", 3)).')
    newer = frame.drop(columns="who").assign(code=[1, 2, 3] * 40).rename(columns={"code": "Code"})
    newer.to_csv(tmp_path / "new.csv", index=False)
    assert hamletc("refit", path, "--data", tmp_path / "new.csv", "-o", tmp_path / "new.joblib").status == 0
    plan = load(tmp_path / "new.joblib").recipe.encoding["columns"][-1]
    assert (plan["name"], plan["kind"]) == ("Code", "categorical")
