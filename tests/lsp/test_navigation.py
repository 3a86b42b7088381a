import pytest

from benchmarks.lsp_client import Refusal
from hamlet_core.knowledge.program import shipped_path
from hamlet_core.syntax.diagnostic import append_lines
from hamlet_lsp.client import Abilities
from hamlet_lsp.includes import Includes
from hamlet_lsp.projects import advance
from hamlet_lsp.session import Session
from hamlet_lsp.view import View

RULES = """\
step(mine).
operator(mine, own).
hyperparameter(own, depth, randint). domain(own, depth, [1, 2]).
kind(own).  % own
sup(trees, scale).
no :=> -trees.
wide.
narrow :=> -wide.
each : wide, kind(X), ~(kind(dt)) => forbidden([X, "own"], dt).
other : kind(X) => kind(X).
"""


@pytest.fixture
def rules(editor, conflict):
    return editor.open(conflict + RULES)


@pytest.mark.parametrize(
    ("place", "home"),
    [
        ("sup(tr|ees", "trees :"),
        ("-tr|ees", "trees :"),
        ("[norm|alization], dt", "step(|normalization"),
        ('"o|wn"', "mine, |own"),
        ("domain(own, de|pth", "own, |depth"),
        ("each : wi|de", "wide."),
        ("[|X", "kind(|X"),
    ],
)
def test_definition(rules, place, home):
    assert [location["range"]["start"] for location in rules.ask("definition", place)] == [rules.at(home)]


def test_shipped_files_are_reached_by_definition_and_by_link(editor, tmp_path):
    (tmp_path / "t.csv").touch()
    rules = editor.open('use("hamlet:standard"). use("gone.hamlet"). dataset("t.csv", "y"). only([lightboost]).')
    shipped = shipped_path("hamlet:standard")
    location = rules.ask("definition", "light|boost")[0]
    assert location["uri"] == shipped.as_uri() == rules.ask("definition", "hamlet:|standard")[0]["uri"]
    assert editor.open(shipped).under(location["range"]) == "lightgbm"
    links = {rules.under(link["range"]): link["target"] for link in rules.ask("documentLink")}
    assert links == {"hamlet:standard": shipped.as_uri(), "t.csv": (tmp_path / "t.csv").as_uri()}


def test_references_and_highlights(rules):
    found = rules.ask("references", "trees :", context={"includeDeclaration": False})
    assert [location["range"]["start"] for location in found] == [rules.at("sup(|trees"), rules.at("-|trees")]
    assert [highlight["kind"] for highlight in rules.ask("documentHighlight", "sup(tr|ees")] == [3, 2, 2]


@pytest.mark.parametrize(
    ("place", "old", "new", "count"),
    [
        ("sup(tr|ees", "trees", "bushes", 3),
        ("mine, o|wn", "own", "ours", 5),
        ("own, de|pth", "depth", "height", 2),
        ("wide.", "wide", "broad", 3),
        ("[|X", "X", "Part", 2),
    ],
)
def test_rename_changes_every_mention_and_no_meaning(editor, rules, place, old, new, count):
    before, totals = rules.text, rules.lenses()
    assert rules.ask("prepareRename", place)["placeholder"] == old
    editor.apply(rules.ask("rename", place, newName=new))
    assert rules.text.count(new) == count and rules.text.replace(new, old) == before
    assert rules.lenses() == totals


@pytest.mark.parametrize(
    ("place", "new", "reason"),
    [
        ("trees :", "scale", "already means"),
        ("trees :", "wide", "already means"),
        ("trees :", "Trees", "no name"),
        ("trees :", "a). b(c", "no name"),
        ("wide.", "step", "already means"),
        ("mine, o|wn", "pca", "already means"),
        ("], d|t", "tree", "built-in"),
        ("n_neigh|bors", "k", "built-in"),
        ("su|p(", "better", "can be renamed"),
    ],
)
def test_a_rename_that_would_change_the_meaning_is_refused(rules, place, new, reason):
    with pytest.raises(Refusal, match=reason):
        rules.ask("rename", place, newName=new)


def test_what_a_shipped_file_names_cannot_be_renamed(editor):
    with pytest.raises(Refusal, match="belongs to hamlet:standard"):
        editor.open('use("hamlet:standard"). undercut(std_scale).').ask("prepareRename", "std_|scale")


def test_rename_reaches_every_includer_but_no_namesake(editor, tmp_path):
    texts = {"a": 'use("base.hamlet"). undercut(r).', "b": 'use("base.hamlet"). undercut(r).', "c": "r :=> p."}
    for name, text in (texts | {"base": "r :=> q."}).items():
        (tmp_path / f"{name}.hamlet").write_text(text)
    changes = editor.open(tmp_path / "a.hamlet").ask("rename", "cut(|r", newName="s")["documentChanges"]
    versions = {change["textDocument"]["uri"].split("/")[-1]: change["textDocument"]["version"] for change in changes}
    assert versions == {"a.hamlet": 1, "b.hamlet": None, "base.hamlet": None}


def renamed(rules, place):
    changes = rules.ask("rename", place, newName="other")["documentChanges"]
    return sorted(change["textDocument"]["uri"].split("/")[-1].removesuffix(".hamlet") for change in changes)


def test_rename_follows_a_shared_file_to_its_other_includers_and_their_learned_rules(editor, tmp_path):
    texts = {"a": 'use("shared.hamlet"). wide.', "shared": "r : wide => q.", "b.learned": "s : wide => z."}
    for name, text in (texts | {"b": texts["a"], "c": "wide."}).items():
        (tmp_path / f"{name}.hamlet").write_text(text)
    assert renamed(editor.open(tmp_path / "a.hamlet"), "wide") == ["a", "b", "b.learned", "shared"]


def test_rename_sees_an_includer_that_another_program_has_just_written(editor, tmp_path):
    rules = editor.open("r :=> p.")
    rules.diagnostics()
    (tmp_path / "new.hamlet").write_text('use("rules.hamlet"). undercut(r).')
    assert renamed(rules, "r :") == ["new", "rules"]


@pytest.mark.parametrize("place", ["trees :", "weak(|trees"])
def test_a_name_that_a_variable_carries_to_another_part_is_not_half_renamed(editor, conflict, place):
    with pytest.raises(Refusal, match="another part"):
        renamed(editor.open(conflict + "weak(trees). u : weak(R) => undercut(R)."), place)


def test_an_edit_carries_the_version_that_it_was_made_for():
    """The analysis may move on while a feature waits, as for the stored trials."""
    session, uri = Session(), "untitled:1"
    session.abilities = Abilities(versioned_edits=True)
    old, session.world = (
        advance(session.world, Includes(session.texts.with_text(uri, version, text), {}, None), session.tables)
        for version, text in enumerate(["p.", "longer. p."])
    )
    source = old.texts.documents[uri].source
    edit = View(session, old, uri, source, old.project(uri)).edit([append_lines(source, ["q."])])
    assert edit.document_changes[0].text_document.version == 0


def test_document_symbols(rules):
    symbols = {symbol["name"]: symbol for symbol in rules.ask("documentSymbol")}
    assert symbols["trees"]["detail"] == "forbidden([normalization], dt)"
    assert symbols["pca"]["detail"] == "operator of features"
    assert rules.under(symbols["pca"]["selectionRange"]) == "pca"
    assert rules.under(symbols["pca"]["range"]) == "operator(features, pca)."
    assert "sup(trees, scale)" in symbols


def test_workspace_symbols_cover_files_that_are_not_open(editor, tmp_path):
    (tmp_path / "closed.hamlet").write_text("tree_rule :=> p. sup(tree_rule, other).")
    editor.open("step(three).")
    found = editor.request("workspace/symbol", {"query": "TRe"})
    assert {s["name"]: s["containerName"] for s in found} == {"three": "rules.hamlet", "tree_rule": "closed.hamlet"}


def test_an_editor_without_capabilities_gets_the_oldest_forms(bare_editor, conflict):
    rules = bare_editor.open(conflict)
    assert list(rules.ask("rename", "trees :", newName="x")) == ["changes"]
    assert rules.ask("documentSymbol")[0]["location"]["uri"] == rules.uri
    assert rules.actions("trees :")["Run AutoML"]["command"] == "hamlet.run"
