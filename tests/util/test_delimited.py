import gzip

import numpy as np
import pandas as pd
import pytest

from keeptrack._util import delimited
from keeptrack._util.delimited import read_table, write_csv
from keeptrack._util.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read_text(text, names=()):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode())
        return read_table(path, names)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "beta,x\n1,0.5\n2,-1250\n",
        "\ufeffbeta,x\r\n1,0.5\r\n2,-1250",
        "beta;x\n1;0,5\n2;-1.250\n",
        "beta\tx\n1\t0.5\n2\t\u22121,250\n",
        "sep=;\nbeta;x\n1;0.5\n2;-1250\n",
        'beta,x\n1,"0,5"\n2,-1250\n',
        "My sweep; second try,\nmade on Monday, by hand\n\nbeta,x\n1,0.5\n,\n2,-1250\n\n",
        "# a comment, with commas, in it\n beta , x \n 1 , 0.5 \n# another\n2, -1.25E3\n",
        "# beta x\n1 0.5\n2   -1250\n",
        "# beta,x\n1,0.5\n2,-1250\n",
        ",beta,x,\n,1,0.5,\n,2,-1250,\n",
        "beta,x\n1,0.5\nbeta,x\n2,-1250\n",
    ],
)
def test_every_way_of_saving_gives_the_same_table(read, text):
    table = read(text)
    assert table.header == ["beta", "x"]
    assert table.numbers([0, 1]).tolist() == [[1, 0.5], [2, -1250]]


def test_a_table_of_text_is_found_by_its_column_names(read):
    table = read("Maps, 2011\n\nFILE,Time\na b.fits,2011-01-01 12:00\n", names=["file"])
    assert table.header == ["FILE", "Time"]
    assert table.rows == [["a b.fits", "2011-01-01 12:00"]]
    assert table.lines == [4]


@pytest.mark.parametrize("text", ["# file,time\na,b\n", "#,file,time\n1,a,b\n"])
def test_a_header_may_start_like_a_comment(read, text):
    table = read(text, names=["file"])
    assert table.rows[0][table.header.index("time")] == "b"


def test_numbers_need_no_header(read):
    table = read("1,2\n3,4\n")
    assert table.header == ["", ""]
    assert table.numbers([1]).tolist() == [[2], [4]]


def test_gaps_are_nan(read):
    assert np.isnan(read("a,b,c\n1,,2\n1,NA,3\n1\n").numbers([1])).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b\n1;1,234\n", "line 2, column 'b': '1,234' could have"),
        ("a;b\n1;2\n1.234;5\n", "line 3, column 'a': '1.234' could have"),
        ("a;b\n0,5;1\n0.5;2\n", "line 3, column 'a': '0.5' does not use"),
        ("a,b\n1,2\n3,four\n", "line 3, column 'b': 'four' is not a number"),
        ("a,b\n1,2\n3,4\n1,5,2,5\n", "line 4 has 4 cells"),
        ("a,b\n1,2\n#DIV/0!,4\n", "line 3, column 'a': '#DIV/0!' is not a number"),
        ("a,b\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_what_cannot_be_read_in_one_way_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text).numbers([0, 1])


def test_unreadable_files_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "table.csv"
    with pytest.raises(InputError, match="No such file"):
        read_table(path)
    path.write_text("a,b\n1,2\n", encoding="utf-16")
    with pytest.raises(InputError, match="UTF-8"):
        read_table(path)
    path.write_text("a,b\n1,2\n")
    monkeypatch.setattr(delimited, "MAX_BYTES", 3)
    with pytest.raises(InputError, match="limit"):
        read_table(path)


def test_a_gzipped_table_is_read_up_to_the_limit(tmp_path, monkeypatch):
    path, packed = tmp_path / "table.csv.gz", gzip.compress(b"a,b\n" + b"1,2\n" * 100)
    path.write_bytes(packed)
    assert read_table(path).numbers([1]).sum() == 200
    monkeypatch.setattr(delimited, "MAX_BYTES", 2 * len(packed))
    with pytest.raises(InputError, match="limit"):
        read_table(path)
    path.write_bytes(packed[:20])
    with pytest.raises(InputError, match="gzip"):
        read_table(path)


def test_written_text_is_never_a_formula_and_numbers_are_untouched(tmp_path):
    table = pd.DataFrame({"=name": ["=1+1", " @x", "plain"], "value": [-1.5, 2, 3]})
    table["kind"] = pd.Categorical(["+a", "b", "b"])
    write_csv([table], tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines == ["'=name,value,kind", "'=1+1,-1.5,'+a", "' @x,2.0,b", "plain,3.0,b"]
    assert table["=name"][0] == "=1+1"


@pytest.mark.parametrize("units", ["-,m/s", "[1],[kg m^-2]", ",°C", "1,m"])
def test_a_row_of_units_is_not_the_header(read, units):
    table = read(f"a,b\n{units}\n1,2\n")
    assert (table.header, table.units_line, table.rows) == (["a", "b"], 2, [["1", "2"]])


@pytest.mark.parametrize("row", ["1,four", "one,4"])
def test_a_first_row_with_a_slip_is_not_the_header(read, row):
    with pytest.raises(InputError, match=r"line 2.* is not a number"):
        read(f"a,b\n{row}\n1,2\n").numbers([0, 1])
    with pytest.raises(InputError, match=r"line 1.* is not a number"):
        read(f"{row}\n1,2\n").numbers([0, 1])


def test_fortran_exponents_are_read(read):
    assert read("1.5D+02 -2.0d-1\n").numbers([0, 1]).tolist() == [[150, -0.2]]


@pytest.mark.parametrize("interruption", ["", "\n", "# a comment\n", "a,b\n"])
def test_a_long_table_gives_all_its_numbers_and_their_lines(read, interruption):
    rows = [f"{index},0.5\n" for index in range(500)]
    table = read("".join(["a,b\n", *rows[:400], interruption, *rows[400:], "\n"]))
    assert table.numbers([1, 0]).tolist() == [[0.5, index] for index in range(500)]
    assert table.lines[-1] == 501 + bool(interruption)
