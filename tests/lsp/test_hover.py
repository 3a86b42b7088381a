import pytest


@pytest.fixture
def rules(editor, conflict):
    more = "sup(trees, scale).\nwide.\nplain : wide => forbidden([normalization, features], dt).\nmetric(f1).\n"
    return editor.open(conflict + more)


def test_a_rule_shows_its_status_why_and_what_it_defeats(rules):
    text = rules.hover("trees :")
    assert "`trees` is accepted" in text and "sup(trees, scale)" in text
    assert "Defeats 3 pipelines; no other rule defeats 1 of them." in text
    assert "pipeline([normalization], dt)\npipeline([normalization, features], dt)" in text
    assert rules.hover("trees :|=>") == rules.hover("sup(tr|ees") == text
    assert "Defeats 2 pipelines; other rules defeat them too." in rules.hover("plain")


def test_an_undecided_rule_shows_what_is_at_stake(editor, conflict):
    text = editor.open(conflict).hover("trees :")
    assert "`trees` is undecided" in text and "Would defeat 3 pipelines" in text


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("[norm|alization]", ["Operators: `minmax`", "Left in 3 pipelines; never with `dt`"]),
        ("step(class|ification", ["Algorithms: `dt`, `knn`", "10 pipelines: 5 accepted, 5 defeated"]),
        (
            "classification, k|nn",
            ["KNeighborsClassifier", "5 pipelines: 3 accepted", "`n_neighbors`: randint `[3, 20]`"],
        ),
        ("features, p|ca", ["decomposition.PCA", "Left in 3 pipelines"]),
        ("n_neigh|bors, [", ["hyperparameter(knn, n_neighbors, randint)", "takes a whole number from 1"]),
        ("rand|int", ["whole number"]),
        ("su|p(", ["sup(Winner, Loser)", "the first wins"]),
        ("f|1", ["harmonic mean"]),
        (": wi|de", ["`wide` is accepted"]),
    ],
)
def test_names(rules, place, expected):
    text = rules.hover(place)
    assert [piece for piece in expected if piece not in text] == [], text


def test_nothing_in_a_comment(editor, space):
    assert editor.open(space + "% step(features).").hover("% step(fea|tures") is None


def test_a_users_text_is_not_markup(editor, space):
    image = "![x](http://example.invalid/x.png)"
    text = editor.open(f'{space}r :=> note("` {image} ```").\ns : note(X) => wide.').hover("s : no|te")
    assert image in text
    assert all(image not in outside for outside in text.split("`")[::2])


def test_plain_text_where_markdown_is_not_understood(bare_editor, conflict):
    contents = bare_editor.open(conflict).ask("hover", "trees :")["contents"]
    assert contents["kind"] == "plaintext"
    assert "pipeline([normalization], dt)" in contents["value"] and "```" not in contents["value"]


def test_inlay_hints_give_each_rules_effect_within_the_range(rules):
    hints = rules.ask("inlayHint", range=rules.whole)
    assert [hint["label"] for hint in hints][1:] == ["defeats 3 pipelines", "defeats 2 pipelines"]
    assert rules.text[: rules.offset(hints[1]["position"])].endswith("[normalization], dt).")
    assert rules.ask("inlayHint", range={"start": rules.at("trees :"), "end": rules.at("sup(")}) == hints[1:2]


def test_the_lens_and_the_status_give_the_totals(editor, conflict):
    rules = editor.open(conflict)
    totals = "10 pipelines: 3 accepted, 5 undecided, 2 defeated"
    assert rules.lenses() == [totals, "Run AutoML", "Show graph", "Show results"]
    status = editor.latest("hamlet/status", lambda status: status["uri"] == rules.uri)
    assert status == {"uri": rules.uri, "accepted": 3, "undecided": 5, "defeated": 2, "running": False, "best": None}


def test_a_name_is_neither_a_link_nor_an_entity(editor, space):
    name = '"www.a.test &amp; b"'
    rules = editor.open(f"{space}step({name}). r :=> forbidden([{name}], dt).")
    assert r'forbids "www\.a.test \&amp; b"' in rules.hover("r :=>")
