import pytest

from tests.lsp.test_completion import complete


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("r :=> requires(|", "lazy normalization features classification minmax pca dt knn"),
        ("r :=> requires(pca, not(previous(laz|", "lazy"),
        ("r :=> requires(pca, min|", "min_features min_rows missing_values"),
        ("r :=> requires(pca, not(cont|", "contains"),
        ("plan([pca, laz|", "lazy"),
    ],
)
def test_completion(editor, conflict, typed, expected):
    assert set(complete(editor, conflict + "isa(knn, lazy).\n" + typed)[1]) == set(expected.split())


def test_hover(editor, conflict):
    more = "isa(knn, lazy).\nwide :=> requires(lazy, not(max_features(2))).\nlate :=> requires(dt, previous(pca)).\n"
    rules = editor.open(conflict + more)
    assert "at most `N` columns" in rules.hover("max_fe|atures")
    assert "Stands for `knn`" in rules.hover("requires(la|zy")
    assert "Requires `not(max_features(2))` (accepted" in rules.hover("isa(k|nn")
    assert "allows lazy only where not(max_features(2))" in rules.hover("wide :")
    assert "Defeats 3 pipelines" in rules.hover("late :")
