import pytest

from hamlet_core.knowledge.program import shipped_names


def complete(editor, text, **params):
    rules = editor.open(text.replace("|", ""))
    rules.diagnostics()
    answer = rules.ask("completion", position=rules.position(text.index("|")), **params)
    return rules, {item["label"]: item for item in answer["items"]} if answer else {}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("r :=> mandatory([|", "normalization features minmax pca"),
        ("r :=> mandatory([features, |], dt).", "normalization minmax pca"),
        ("r :=> mandatory([nor|", "normalization"),
        ("r :=> mandatory([features], |", "classification dt knn"),
        ("r :=> mandatory_order(⟨|", "normalization features"),
        ("r : operator(classification, A) => forbidden([pca], |", "classification dt knn A"),
        ("only([|\nnext :=> only([dt]).", "dt knn"),
        ("step(unfinished,\nr :=> only([|", "dt knn"),
        ("step(features)\nonly([ % which?\n  |", "dt knn"),
        ("sup(|", "scale trees"),
        ("sup(trees, |", "scale"),
        ("domain(knn, |", "n_neighbors"),
        ("hyperparameter(knn, wei|", "weights"),
        ("hyperparameter(knn, weights, log|", "loguniform lograndint"),
        ("domain(knn, weights, [|", "uniform distance none"),
        ("metric(balanced_|", "balanced_accuracy"),
        ("validation(|", "kfold holdout group time"),
        ("task(|", "classification regression"),
        ("r : missing|", "missing_values"),
        ("wide. r : ~(wid|", "wide"),
        ("r :=> -tree|", "trees"),
        ("% step(|", ""),
        ("/* step(|", ""),
        ("budget(6|", ""),
    ],
)
def test_the_argument_position_decides(editor, conflict, typed, expected):
    assert sorted(complete(editor, conflict + typed)[1]) == sorted(expected.split())


def test_a_declaration_offers_the_catalogs_operators_for_its_step(editor, space):
    items = complete(editor, space + "operator(normalization, |")[1]
    assert "robust_scaler" in items and "rf" not in items
    assert items["robust_scaler"]["detail"] == "sklearn.preprocessing.RobustScaler"


@pytest.mark.parametrize(
    ("typed", "label", "result"),
    [
        ("mand|", "mandatory", "mandatory([$1], ${2:For})."),
        ("mand|([pca], dt).", "mandatory", "mandatory([pca], dt)."),
        ("r :=> onl|.", "only", "r :=> only([$1])."),
        ("ru|", "rule", "${1:label} :=> ${2:conclusion}."),
        ("domain(knn, weights, [uni|]).", "uniform", 'domain(knn, weights, ["uniform"]).'),
        ('domain(knn, weights, ["u|x"]).', "uniform", 'domain(knn, weights, ["uniform"]).'),
        ("hyperparameter(lr, |", "C", 'hyperparameter(lr, "C"'),
        ('use("hamlet:s|").', "hamlet:standard", 'use("hamlet:standard").'),
    ],
)
def test_what_is_inserted(editor, space, typed, label, result):
    rules, items = complete(editor, space + typed)
    assert rules.edited([items[label]["textEdit"]]) == space + result


def test_a_rule_cannot_conclude_what_only_a_fact_may_state(editor):
    items = complete(editor, "r :=> |")[1]
    assert "forbidden" in items and "dataset" not in items and "rule" not in items


def test_a_space_asks_only_for_arguments(editor, space):
    trigger = {"triggerKind": 2, "triggerCharacter": " "}
    assert complete(editor, space + "r :=> |", context=trigger)[1] == {}
    assert "dt" in complete(editor, space + "only([knn, |", context=trigger)[1]


def test_completion_is_answered_though_the_user_has_typed_on(editor, space):
    rules = editor.open(space + "only([")
    params = {"textDocument": rules.named, "position": rules.at("only([|")}
    editor.send({"id": "early", "method": "textDocument/completion", "params": params}, rules.change(rules.text + "k"))
    items = editor.wait(lambda message: message.get("id") == "early")["result"]["items"]
    assert [item["label"] for item in items] == ["dt", "knn"]


def test_a_rule_is_offered_the_constraints_first(editor):
    assert list(complete(editor, "r :=> |")[1])[:2] == ["mandatory", "forbidden"]


def test_paths(editor, tmp_path):
    (tmp_path / "more").mkdir()
    for name in ("more/a.hamlet", "more/a.csv", "b.hamlet", ".hidden.hamlet"):
        (tmp_path / name).touch()
    assert list(complete(editor, 'use("|')[1]) == [*shipped_names(), "b.hamlet", "more/"]
    assert list(complete(editor, 'dataset("more/|", "y").')[1]) == ["more/a.csv"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("""dataset("o|wner's.csv", "y").""", """dataset("owner's.csv", "y")."""),
        ("""dataset('o|', 'y').""", r"""dataset('owner\'s.csv', 'y')."""),
        ("""dataset("o|, "y").""", """dataset("owner's.csv, "y")."""),
    ],
)
def test_completion_replaces_its_own_string_and_no_more(editor, tmp_path, typed, expected):
    (tmp_path / "owner's.csv").touch()
    rules, items = complete(editor, typed)
    assert rules.edited([items["owner's.csv"]["textEdit"]]) == expected


def test_no_snippets_for_an_editor_without_them(bare_editor):
    item = complete(bare_editor, "su|")[1]["sup"]
    assert item["textEdit"]["newText"] == "sup(Winner, Loser)." and "insertTextFormat" not in item
    assert item["documentation"]["kind"] == "plaintext"


def test_signature_help(editor):
    rules = editor.open('mandatory([a, b], dt).\ndomain(knn, weights, ["a,b", ')
    assert rules.ask("signatureHelp", "[a, |b")["activeParameter"] == 0
    answer = rules.ask("signatureHelp", "], |dt")
    assert (answer["signatures"][0]["label"], answer["activeParameter"]) == ("mandatory(Steps, For)", 1)
    assert rules.ask("signatureHelp", "dt)|.") is None
    answer = rules.ask("signatureHelp", 'b", |')
    assert answer["activeParameter"] == 2 and '"distance"' in answer["signatures"][0]["parameters"][2]["documentation"]
