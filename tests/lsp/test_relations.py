import pytest

from tests.lsp.test_completion import complete

TABLES = 'use("hamlet:deep").\ntable(orders, "orders.csv").\nkey(main, "id").\nlink(orders, "who", main).\n'


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("static(|", "main orders"),
        ('link(orders, "who", o|', "orders"),
        ('table(more, "o|', "orders.csv"),
        ('time_column(orders, "|', "who placed"),
        ("forbidden_primitive(medi|", "median"),
        ("primitive(distinct, |", "categorical key numeric"),
        ("horizon(|", "seconds minutes hours days weeks"),
    ],
)
def test_completion(editor, space, tmp_path, typed, expected):
    (tmp_path / "orders.csv").write_text("who,placed\n1,2024-01-01\n2,2024-01-02\n")
    found = complete(editor, space + TABLES + typed)[1] or complete(editor, space + TABLES + typed)[1]
    assert sorted(found) == sorted(expected.split())


def test_hover_and_definition(editor, space):
    rules = editor.open(space + TABLES + "forbidden_primitive(std). primitive(median, numeric).")
    rules.diagnostics()
    assert 'table(orders, "orders.csv").' in rules.hover("link(ord|ers")
    assert "apply it to nothing" in rules.hover("(st|d)")
    assert "apply it to `numeric`" in rules.hover("med|ian")
    [home] = rules.ask("definition", "link(ord|ers")
    assert home["range"]["start"] == rules.at("table(|orders")
