import pytest

from hamlet_core.knowledge.program import shipped_path


def with_code(found, code):
    return [diagnostic for diagnostic in found if diagnostic["code"] == code]


def test_each_end_of_a_conflict_links_to_the_other(editor, conflict):
    rules = editor.open(conflict)
    found = with_code(rules.diagnostics(), "conflict")
    ends = ["mandatory([normalization], classification)", "forbidden([normalization], dt)"]
    assert [rules.under(diagnostic["range"]) for diagnostic in found] == ends
    assert [rules.under(d["relatedInformation"][0]["location"]["range"]) for d in found] == ends[::-1]
    assert found[0]["severity"] == 2 and "help: " in found[0]["message"]


@pytest.mark.parametrize(("winner", "loser"), [("trees", "scale"), ("scale", "trees")])
def test_a_fix_settles_the_conflict_either_way(editor, conflict, winner, loser):
    rules = editor.open(conflict.replace("\n", "\r\n"))
    editor.apply(rules.actions("trees :")[f"Prefer `{winner}` to `{loser}`"]["edit"])
    assert rules.text.endswith(f"dt).\r\nsup({winner}, {loser}).\r\n")
    assert rules.codes() == ["defeated"]


def test_fixes_are_offered_only_on_their_lines_and_by_kind(editor, conflict):
    rules = editor.open(conflict)
    assert list(rules.actions("step(features")) == ["Run AutoML", "Show graph", "Show results"]
    actions = rules.actions("trees :", only=["quickfix"], diagnostics=rules.diagnostics())
    assert len(actions) == 2
    assert all(action["diagnostics"] == rules.diagnostics()[1:] for action in actions.values())


def test_a_defeated_rule_is_faded(editor, conflict):
    rules = editor.open(conflict + "sup(scale, trees).")
    [faded] = rules.diagnostics()
    assert faded["tags"] == [1]
    assert rules.under(faded["range"]) == "trees :=> forbidden([normalization], dt)."


def test_closing_clears_the_diagnostics(editor, conflict):
    rules = editor.open(conflict)
    assert rules.diagnostics()
    rules.close()
    assert editor.published(rules.uri) == []


def test_an_unsaved_include_is_what_counts(editor, space, tmp_path):
    (tmp_path / "shared.hamlet").write_text(space)
    main = editor.open('use("shared.hamlet").\nmine :=> mandatory([features], dt).')
    assert main.codes() == []
    shared = editor.open(tmp_path / "shared.hamlet").type(space + "theirs :=> forbidden([features], dt).")
    [here] = main.diagnostics(until=bool)
    assert here["relatedInformation"][0]["location"]["uri"] == shared.uri
    assert shared.codes(until=bool) == ["conflict"]
    shared.close()
    main.diagnostics(until=lambda found: not found)


def test_changes_on_disk_are_noticed(editor, space, tmp_path):
    main, shared = editor.open('use("shared.hamlet").'), tmp_path / "shared.hamlet"
    assert "include" in main.codes()
    shared.write_text(space + "step(.")
    [summary] = main.diagnostics(until=lambda found: "1 error" in found[-1]["message"])
    assert summary["relatedInformation"][0]["location"]["uri"] == shared.as_uri()
    assert [diagnostic["code"] for diagnostic in editor.published(shared.as_uri())] == ["syntax"]
    shared.write_text(space)
    main.diagnostics(until=lambda found: not found)
    editor.published(shared.as_uri(), until=lambda found: not found)


FRAGMENT = "ban : big => forbidden([features], dt).\nsup(ban, need).\ndomain(knn, n_neighbors, [1, 3]).\n"


def test_a_fragment_is_analysed_within_an_includer_that_is_not_open(editor, space, tmp_path):
    (tmp_path / "main.hamlet").write_text(f'use("parts/b.hamlet").\n{space}big.\nneed :=> mandatory([features], dt).')
    (tmp_path / "parts").mkdir()
    fragment = editor.open(FRAGMENT, "parts/b.hamlet")
    assert fragment.codes() == []
    assert fragment.lenses()[0] == "in main.hamlet, 10 pipelines: 7 accepted, 3 defeated"
    assert fragment.type(FRAGMENT.replace("features", "featurs")).codes() == ["unknown-step"]


def test_a_fragment_alone_is_not_blamed_for_what_an_includer_supplies(editor):
    assert sorted(editor.open(FRAGMENT + "step(.").codes()) == ["no-algorithm", "syntax"]


def test_an_included_file_with_a_table_stands_alone(editor, space, tmp_path):
    base = editor.open(space + 'dataset("t.csv", "y").\nban :=> forbidden([], dt).', "base.hamlet")
    variant = editor.open('use("base.hamlet").\nundercut(ban).', "variant.hamlet")
    assert variant.lenses()[0].startswith("10 pipelines: 10 accepted")
    assert base.lenses()[0].startswith("10 pipelines: 5 accepted")
    assert "defeated" not in base.codes()


def test_files_that_include_each_other(editor, space):
    one = editor.open('use("other.hamlet").\n' + space, "one.hamlet")
    other = editor.open('use("one.hamlet").\nban :=> forbidden([], dt).', "other.hamlet")
    assert "5 accepted" in one.lenses()[0] and "5 accepted" in other.lenses()[0]


def test_an_open_shipped_file_has_nothing_to_complain_of(editor):
    assert editor.open(shipped_path("hamlet:standard")).codes() == []


def test_a_policy_comes_from_the_settings(editor, space, tmp_path):
    def configure(policy):
        editor.notify("workspace/didChangeConfiguration", {"settings": {"hamlet": {"policy": policy}}})

    rules = editor.open(space + "mine :=> mandatory([features], dt).")
    try:
        configure("policy.hamlet")
        assert "no policy is in force" in rules.diagnostics(until=bool)[0]["message"]
        rules.command("run")
        assert "no policy is in force" in editor.latest("window/showMessage")["message"]
        policy = editor.open("law :=> forbidden([features], dt).", "policy.hamlet")
        [hint] = rules.diagnostics(until=lambda found: found[0]["code"] == "defeated")
        assert "`law`" in hint["message"]
        assert policy.codes() == []
    finally:
        configure("")
    rules.diagnostics(until=lambda found: not found)


def test_the_facts_of_a_table_arrive_later_and_follow_its_changes(editor, space, tmp_path):
    rows = "".join(f"{n % 7},{n % 5},{'ab'[n % 2]}\n" for n in range(40))
    (tmp_path / "t.csv").write_text("width,my height,y\n" + rows)
    rules = editor.open(space + 'dataset("t.csv", "y").\nfew : n_rows(N), N < 50 => forbidden([], knn).\nignore("").')
    assert rules.lenses()[0] == "10 pipelines: 10 accepted (reading the table…)"
    editor.latest("hamlet/status", until=lambda status: status["accepted"] == 5)
    assert editor.heard("workspace/inlayHint/refresh") and editor.heard("workspace/codeLens/refresh")

    assert "n_rows(40)." in rules.hover("t.csv") and "`a` (20)" in rules.hover('"|y"')
    assert "`n_rows(40)`" in rules.hover("n_r|ows")
    assert rules.ask("inlayHint", range=rules.whole)[0]["label"] == "40 rows, 2 features, 2 classes"
    assert [item["label"] for item in rules.ask("completion", 'ignore("|')["items"]] == ["width", "my height"]
    assert rules.under(rules.ask("definition", "n_r|ows")[0]["range"]) == 'dataset("t.csv", "y")'

    (tmp_path / "t.csv").write_text("width,my height,label\n" + rows)
    [error] = with_code(rules.diagnostics(until=lambda found: with_code(found, "data")), "data")
    assert 'has no column "y"' in error["message"]
    rules.type(rules.text.replace('"y")', '"")'))
    while not (items := rules.ask("completion", 'csv", "|')["items"]):
        pass
    assert [item["label"] for item in items] == ["width", "my height", "label"]


def test_a_related_table_that_arrives_is_noticed(editor, space, tmp_path):
    (tmp_path / "t.csv").write_text("id,x,y\n" + "".join(f"{n},{n % 7},{'ab'[n % 2]}\n" for n in range(60)))
    rules = editor.open(space + 'dataset("t.csv", "y"). table(orders, "orders.csv").')

    def missed(found):
        return any("orders.csv does not exist" in diagnostic["message"] for diagnostic in found)

    assert missed(rules.diagnostics(until=missed))
    (tmp_path / "orders.csv").touch()
    assert not missed(rules.diagnostics(until=lambda found: not missed(found)))
