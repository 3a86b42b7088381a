"""Finding the table in a file, and refusing a file that has none or is ambiguous."""

import pytest

from hamlet_core.data.reading import read_table
from hamlet_core.errors import DataError

BODY = "1.5,p,a\n2.5,q,b\n3.5,p,a\n4.5,q,b\n"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("x,k,y\n" + BODY.replace("\n", "\r"), None),
        ("# made by a script, today\nx,k,y\n" + BODY + "# the end\n", None),
        ("```\nx,k,y\n" + BODY + "```\n", None),
        ("Target,y\nRows,4\n\nx,k,y\n" + BODY, None),
        ("Inputs,,Output\nx,k,y\n" + BODY, None),
        ("x,k,y\n1.5,p,a\n2.5,q,b\nx,k,y\n3.5,p,a\n4.5,q,b\n", None),
        ("'x','k','y'\n1.5,'p','a'\n2.5,'q','b'\n3.5,'p','a'\n4.5,'q','b'\n", None),
        ("x,k,y\n" + BODY + ",,\n,,\n", None),
        ("x,k,y\n1.5,p,a\n,,\n2.5,q,b\n3.5,p,a\n4.5,q,b\n", "blank row on line 3"),
        ("x,k,y\nmm,,\n" + BODY, "units"),
        ("x,k,y\n-,,-\n" + BODY, "units"),
        ("x,k,y\n" + BODY + "12,Total,\n", "totals"),
        ("x,k,y\n" + BODY + "\nSource: the shop\n", "Source: the shop"),
        ("x,k,y\n" + BODY + ",,\nSource: the shop,,\n", "Source: the shop"),
    ],
)
def test_what_surrounds_the_data_is_left_out(text, note, save, load):
    path = save(text)
    dataset = load(path)
    assert dataset.X.tolist() == [[1.5, 0], [2.5, 1], [3.5, 0], [4.5, 1]]
    assert dataset.y.tolist() == [0, 1, 0, 1]
    heard = []
    assert dataset.encoding.transform(dataset.encoding.read(path), heard.append).tolist() == dataset.X.tolist()
    assert [note in line for line in heard[-1:]] == ([True] if note else [])


@pytest.mark.parametrize("first", ["unknown,r,c", "about 3,r,", "NA,NA,NA", "-,p,a"])
def test_a_first_row_without_numbers_is_still_data(first, save):
    assert len(read_table(save(f"x,k,y\n{first}\n{BODY}"))) == 5


def test_a_row_that_is_called_total_is_data_unless_it_adds_up(save):
    assert len(read_table(save(f"x,k,y\n{BODY}7,Total,a\n"))) == 5


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ('k\ty\n"open\ta\n5" nail\tb\nplain\ta\nplain\tb\n', ['"open', '5" nail', "plain", "plain"]),
        ('k,y\n"two\nlines",a\n"say ""hi""",b\n', ["two\nlines", 'say "hi"']),
        ('k,y\n"say \\"hi\\", then go",a\n"plain",b\n', ['say "hi", then go', "plain"]),
        ("k,y\nC:\\temp,a\n'90s,b\nit's,a\n", ["C:\\temp", "'90s", "it's"]),
        ("k\ty\tz\n#1\ta\n#2\tb\tc\n#3\tb\tc\n", ["#1", "#2", "#3"]),
        ("k\nOslo, Norway\nRome, Italy\n", ["Oslo, Norway", "Rome, Italy"]),
        ("size, cm;k\n1,5;a\n2,5;b\n", ["a", "b"]),
    ],
)
def test_quotes_and_separators_inside_cells(text, cells, save):
    assert read_table(save(text), expected=["k"])["k"].tolist() == cells


def test_a_word_far_below_the_numbers(save, load):
    rows = [f"{at}.5,{'ab'[at % 2]}\n" for at in range(20_000)]
    dataset = load(save("x,y\n" + "".join(rows) + "broken,a\n"))
    assert dataset.X[-2, 0] == 19_999.5
    assert any('"broken" in row 20,001 is not a number' in warning for warning in dataset.warnings)


@pytest.mark.parametrize("row", ["1,p", "1,p,a,9", "1,p,a,9,9,9"])
def test_a_ragged_row_far_down_is_named(row, save):
    with pytest.raises(DataError, match=r"line 20002: the row has \d cells but the header has 3"):
        read_table(save("x,k,y\n" + BODY * 5000 + row + "\n" + BODY))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("x,y\n", "a header but no rows"),
        ("1,2\n3,4\n5,6\n", "its first row must name the columns"),
        ("x,yy\n1,a\n2,b\n", 'did you mean "yy"'),
        ("y,x,y\na,1,b\nb,2,b\n", "two different columns"),
        ("x,y\n1,5,a\n2,5,b\n3,5,a\n", "line 2: the row has 3 cells but the header has 2"),
        ("x,k,y\n" + BODY + '5,"p,a\n' + BODY, "line 6: a quotation mark is never closed"),
        ("x,k,y\n" + BODY + "cut\n" + BODY, "line 6: the row has 1 cell"),
        ("x;y\n1,234;a\n2,345;b\n3,456;a\n4,567;b\n", '"1,234".*decimals or thousands'),
        ("x;y\n1.200;a\n980;b\n3.456;a\n45;b\n", '"1.200".*decimals or thousands'),
        ("x,y\n01/02/2024,a\n02/03/2024,b\n03/04/2024,a\n04/05/2024,b\n", '"01/02/2024".*YYYY-MM-DD'),
        ("x,y\n" + "".join(f"24-01-{day:02},{'ab'[day % 2]}\n" for day in range(1, 29)), '"24-01-01".*YYYY-MM-DD'),
    ],
)
def test_the_cause_is_named(text, cause, save, load):
    with pytest.raises(DataError, match=cause):
        load(save(text))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "x,y\né,a\n".encode("latin-1"), "not UTF-8"),
        ("t.csv", "x,y\n1,a\n".encode("utf-16"), "not UTF-8"),
        ("t.xlsx", b"PK", "save the table as CSV"),
        ("t.parquet", b"x,y\n1,2\n", "as Parquet"),
        ("t.arff", b"x,y\n1,2\n", "as ARFF"),
        ("t.csv.gz", b"x,y\n1,2\n", "gzip"),
    ],
)
def test_files_of_another_sort(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=cause):
        read_table(tmp_path / name)


def test_too_many_columns(save):
    with pytest.raises(DataError, match="100,001 cells, and the limit is 100,000"):
        read_table(save("a," * 100_000 + "y\n"))


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(DataError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(DataError, match="does not exist"):
        read_table(tmp_path / "none.csv")
