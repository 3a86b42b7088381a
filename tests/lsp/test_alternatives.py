from tests.lsp.conftest import RICH

BOTH = "near :=> forbidden([normalization], knn).\n"
QUICK = {"only": ["quickfix"]}


def test_each_alternative_that_no_fix_gives_is_one_action(editor, conflict):
    rules = editor.open((conflict + BOTH).replace("\n", "\r\n"))
    actions = rules.actions("scale :", **QUICK)
    assert list(actions) == [
        "Prefer `scale` to `trees` and `near`",
        "Prefer `trees` and `near` to `scale`",
        "Accept `scale` (for dt) and `near`, not `scale` (for knn) and `trees`: 5 pipelines remain",
        "Accept `scale` (for knn) and `trees`, not `scale` (for dt) and `near`: 5 pipelines remain",
    ]
    editor.apply(list(actions.values())[2]["edit"])
    assert rules.text.endswith("knn).\r\nsup(near, scale).\r\nsup(scale, trees).\r\n")
    assert rules.codes() == ["defeated", "defeated"]
    assert rules.actions("scale :", **QUICK) == {}


def test_nothing_is_worked_out_as_the_cursor_moves(editor, conflict):
    actions = editor.open(conflict + BOTH).actions("scale :", triggerKind=2, **QUICK)
    assert [title.split()[0] for title in actions] == ["Prefer", "Prefer"]


def test_a_fix_with_other_statements_and_the_same_outcome_is_not_repeated(editor):
    actions = editor.open("a :=> p.\nb :=> p.\nc :=> -p.\n").actions("b :", **QUICK)
    assert list(actions) == ["Prefer `b` to `c`", "Prefer `c` to `a` and `b`"]


def test_a_rule_that_only_rests_on_a_conflict_offers_its_alternatives(editor, space):
    rules = editor.open(space + "a :=> p.\nb :=> -p.\nban : p => forbidden([], dt).\n")
    assert list(rules.actions("ban :", **QUICK)) == [
        "Accept `a` and `ban`, not `b`: 5 pipelines remain",
        "Accept `b`, not `a` and `ban`: 10 pipelines remain",
    ]


def test_what_no_preference_can_do_is_greyed_out_where_the_editor_can(start_editor, editor):
    text = "a : ~(q) => p.\nb : ~(p) => q.\n"
    assert editor.open(text).actions("a :", **QUICK) == {}
    able = {"textDocument": {"codeAction": {**RICH["textDocument"]["codeAction"], "disabledSupport": True}}}
    actions = start_editor(capabilities=able).open(text).actions("a :", **QUICK).values()
    assert [action["disabled"]["reason"].split(":")[0] for action in actions] == 2 * [
        "no preference can bring this about"
    ]
    assert not any("edit" in action for action in actions)
