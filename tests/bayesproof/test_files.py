import re
import zipfile
from decimal import Decimal
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayesproof.errors import BadInput
from bayesproof.files import read_columns, read_data

CLEAN = "yield,plot name\n4.17,Café\n5.5,None\n-6,Café\n0.25,None\n"
SEMICOLONS = CLEAN.replace(",", ";")
VALUES = [Fraction("4.17"), Fraction("5.5"), -6, Fraction("0.25")]
ROWS = [["yield", "plot name"], [4.17, "Café"], [5.5, "None"], [-6, "Café"], [0.25, "None"]]


def columns_of(path, **options):
    return read_columns(read_data(path, **options), {"yield": "either", "plot name": "either"})


def assert_clean(columns):
    factor = columns.factors["plot name"]
    assert columns.numbers["yield"].fractions() == VALUES
    assert [factor.levels[code] for code in factor.codes] == ["Café", "None", "Café", "None"]
    assert len(columns.dropped) == 0


def numbers(cells, dtype=None):
    return read_columns(pd.DataFrame({"y": pd.Series(cells, dtype=dtype)}), {"y": "numbers"}).numbers["y"]


def factor(cells, **options):
    return read_columns(pd.DataFrame({"a": cells}), {"a": "factor"}, **options).factors["a"]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book)
        book.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return save


AS_SAVED = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": re.sub(r"(\d)\.(\d+)", r'"\1,\2"', CLEAN),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Field trial, 2024\n\n" + CLEAN,
    "padded title": "Field trial;\n;\n" + SEMICOLONS,
    "export notes": "Exported,2024-03-01\nRows,4\n\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\n5.5", "\n\n  \n,\n5.5") + ",\n\n",
    "spaces": CLEAN.replace(",", " , "),
    "capitals": CLEAN.replace("yield", "YIELD"),
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    "minus sign": CLEAN.replace("-", "−"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "R's write.table": '"yield" "plot name"\n"1" 4.17 "Café"\n"2" 5.5 "None"\n"4" -6 "Café"\n"7" 0.25 "None"\n',
    "aligned": 'yield  "plot name"\n 4,17  Café \n  5,5  None\n   -6  Café\n 0,25  None\n',
    "a note of two lines": CLEAN.replace("name", "name,note").replace(
        "Café\n", 'Café,"dry, hot\nsown late, 3 May"\n', 1
    ),
    "a Markdown table": "| yield | plot name |\n|---:|---|\n"
    + re.sub(r"(.+),(.+)", r"| \1 | \2 |", CLEAN.partition("\n")[2]),
    "a Markdown fence": f"```csv\n{CLEAN}```\n",
    "row names": "\n".join(f"{row or ''},{line}" for row, line in enumerate(CLEAN.splitlines())),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_files_as_people_save_them(saved, form):
    assert_clean(columns_of(saved(AS_SAVED[form])))


REFUSED = {
    "it is empty": "",
    "no rows of data": "yield,plot name\n",
    "row 5: 'about 5' is not a number; if the column is a factor, write C(yield)": "Title\n\n"
    + CLEAN.replace("5.5", "about 5"),
    "row 2: 'kg' is not a number": CLEAN.replace("name\n", "name\nkg,\n"),
    "row 2 has more cells than the header": CLEAN.replace(".", ","),
    "a quote is left open": CLEAN.replace("5.5", '"5.5'),
    "opens in row 2 closes only in row 4": CLEAN.replace("name", "name,note")
    .replace("Café", 'Café,"big', 1)
    .replace("-6,Café", '-6,Café,5"'),
    "opens in row 3 closes only in row 4": 'yield,plot name\n1,a\n2,"\n3,"\n4,b\n5,b\n',
    "row 3 has fewer cells": 'yield "plot name"\n1 a\nb\n2 a\n3 b\n',
    "encoding=": "yield,plot name\n1,低\n2,高\n".encode("shift_jis"),
    "were lost when the file was saved": CLEAN.replace("Café", "\ufffd\ufffd"),
    "row 3: #DIV/0! is a spreadsheet error": CLEAN.replace("5.5", "#DIV/0!"),
    "row 3: inf is not a finite number": CLEAN.replace("5.5", "inf"),
    "row 3: '5_5' is not a number": CLEAN.replace("5.5", "5_5"),
    "row 3: '10²' is not a number": CLEAN.replace("5.5", "10²"),
    "row 3: '5,5' does not fit the column's decimal mark": SEMICOLONS.replace("5.5", "5,5"),
    "row 6: 'Total' looks like a summary": CLEAN + "3.92,Total\n",
    "row 7: 'yield' is not a number": CLEAN + "\n" + CLEAN,
    "did you mean 'yeild'?": CLEAN.replace("yield", "yeild"),
    "2 columns are named 'yield'": CLEAN.replace("plot name", "yield"),
    "row 2: '$4' is not a number": "yield,plot name\n$4,a\n$5,b\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_faults_are_named(saved, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        columns_of(saved(REFUSED[message]))


def test_a_comma_that_may_mark_thousands_is_not_guessed(saved):
    path = saved('yield,plot name\n"1,234",a\n987,b\n')
    with pytest.raises(BadInput, match=r"row 2: '1,234' may be thousands or a decimal.*decimal="):
        columns_of(path)
    assert columns_of(path, decimal=".").numbers["yield"].fractions() == [1234, 987]
    assert columns_of(path, decimal=",").numbers["yield"].fractions() == [Fraction("1.234"), 987]


@pytest.mark.parametrize(
    "text",
    ["yield,plot name\n1.034,a\n987,b\n", "yield;plot name\n1.034;a\n1.180;b\n", "yield;plot name\n1,034;a\n87;b\n"],
)
def test_any_mark_that_may_part_thousands_is_not_guessed(saved, text):
    with pytest.raises(BadInput, match=r"row 2: '1.034' may be thousands or a decimal"):
        columns_of(saved(text))
    assert columns_of(saved(text), decimal="." if "1,034" in text else ",").numbers["yield"].values[0] == 1034


@pytest.mark.parametrize("text", ["yield,plot name\n1.034,a\n2,b\n", "yield;plot name;x\n1.034;a;0.5\n2.000;b;1\n"])
def test_three_decimals_are_not_doubted_without_cause(saved, text):
    assert columns_of(saved(text)).numbers["yield"].values.tolist() == [1.034, 2]


def test_one_column_with_decimal_commas(saved):
    assert read_columns(read_data(saved("y\n4,17\n5\n")), {"y": "numbers"}).numbers["y"].values.tolist() == [4.17, 5]


def test_another_encoding_is_named(saved):
    path = saved("yield,plot name\n1,低\n2,高\n".encode("shift_jis"))
    assert columns_of(path, encoding="shift_jis").factors["plot name"].levels == ("低", "高")
    with pytest.raises(BadInput, match="line 2 is not in the encoding utf-8"):
        read_data(path, encoding="utf-8")
    with pytest.raises(BadInput, match="no encoding 'jis-shift'"):
        read_data(path, encoding="jis-shift")


@pytest.mark.parametrize("cells", [["1,234.5", "2"], ["1.234,5", "2"], ["1 234,5", "2"], ["１２３４.５", "2"]])
def test_thousands_separators_that_are_clear(cells):
    assert numbers(cells).fractions() == [Fraction("1234.5"), 2]


def test_missing_rows_are_dropped_for_all_columns_and_counted(saved):
    columns = columns_of(saved(CLEAN + "NA,Lost\n3,\n,Café\n7,NA\n"))
    assert columns.numbers["yield"].fractions() == VALUES
    assert columns.factors["plot name"].levels == ("Café", "None")
    assert "dropping 4 with a missing value (rows 6, 7, 8, 9)" in columns.table().text()


def test_labels_that_differ_in_case_need_a_choice():
    cells = ["Ctrl", "ctrl", "trt", "Ctrl"]
    with pytest.raises(BadInput, match=r"row 1: the labels 'Ctrl', 'ctrl' differ only in case.*similar='merge'"):
        factor(cells)
    assert factor(cells, similar="merge").codes.tolist() == [0, 0, 1, 0]
    assert factor(cells, similar="keep").codes.tolist() == [0, 1, 2, 0]
    assert factor(pd.Categorical(["AA", "Aa", "NA"])).levels == ("AA", "Aa", "NA")


def test_a_rare_label_is_pointed_out():
    assert factor(["ctrl"] * 5 + ["trt"] * 4 + ["ctlr"]).description.endswith("(in one row only: 'ctlr')")
    assert factor(["ctrl", "trt"]).description.endswith("'trt'")


def test_numeric_levels_sort_and_are_found_by_value():
    dose = factor([10.0, 0.5, 2.0, np.nan])
    assert dose.levels == ("0.5", "2", "10")
    assert [dose.find(label) for label in (2, "2.0", "0,50", 10.0)] == [1, 1, 0, 2]


@given(st.lists(st.decimals(-(10**25), 10**25, allow_nan=False, places=12) | st.decimals(-9, 9, places=2), min_size=1))
def test_text_is_read_exactly(decimals):
    assert numbers([str(decimal) for decimal in decimals]).fractions() == list(map(Fraction, decimals))


@given(st.lists(st.floats(-1e30, 1e30)))
def test_long_floats_are_their_binary_values(floats):
    floats = [np.pi, *floats]
    assert numbers(floats).fractions() == list(map(Fraction, floats))


@pytest.mark.parametrize("dtype", [float, "float32", "Float64", object, "string", "category"])
def test_short_floats_are_the_decimals_that_they_print_as(dtype):
    assert numbers([4.17, None, 0.1], dtype).fractions() == [Fraction("4.17"), Fraction("0.1")]


@pytest.mark.parametrize(("offset", "kind"), [(10**12, float), (10**12, str), (10**22, str), (10**22, Decimal)])
def test_an_offset_loses_nothing(offset, kind):
    cells = [kind(offset + Decimal(text)) for text in ("0.001", "0.002", "0.006")]
    np.testing.assert_allclose(numbers(cells).centred, [-0.002, -0.001, 0.003], rtol=1e-15)


def test_large_integers_are_kept():
    assert numbers([2**62 + 1, 2**62 + 3]).centred.tolist() == [-1, 1]


def test_workbook_with_a_title_and_notes(workbook):
    columns = columns_of(workbook(Notes=[["See the next sheet"]], Data=[["Field trial"], [], *ROWS]))
    assert_clean(columns)
    assert columns.rows.tolist() == [4, 5, 6, 7]


def test_several_sheets_need_a_choice(workbook):
    path = workbook(Old=ROWS[:3], New=ROWS)
    with pytest.raises(BadInput, match="'Old', 'New' each hold a table; choose with sheet="):
        read_data(path)
    assert_clean(columns_of(path, sheet="New"))


def test_a_label_merged_down_covers_its_rows(workbook):
    path = workbook(lambda book: book["Data"].merge_cells("B2:B3"), Data=ROWS)
    assert columns_of(path).factors["plot name"].codes.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["=A2*2", "None"], "cell A6 is a formula with no stored value"),
        ([1, "=B2"], "cell B6 is a formula with no stored value"),
        (["=A2", "=B2"], "cell A6 is a formula with no stored value"),
        (["#REF!", "None"], "row 6: #REF! is a spreadsheet error"),
    ],
)
def test_cells_without_a_value_are_refused(workbook, row, message):
    with pytest.raises(BadInput, match=message):
        columns_of(workbook(Data=[*ROWS, row]))


def rewritten(path, *changes):
    """The workbook, with changes to the XML of its sheet."""
    with zipfile.ZipFile(path) as written:
        parts = {name: written.read(name) for name in written.namelist()}
    for old, new in changes:
        parts["xl/worksheets/sheet1.xml"], count = re.subn(old, new, parts["xl/worksheets/sheet1.xml"])
        assert count
    with zipfile.ZipFile(path, "w") as changed:
        for name, content in parts.items():
            changed.writestr(name, content)
    return path


def test_calculated_formulas_give_their_stored_values(workbook):
    path = workbook(Data=[*ROWS, ["=1+1", "None"], ["=T(0)", "None"]])
    changes = (rb"1\+1</f><v ?/?>(</v>)?", b"1+1</f><v>2</v>"), (b'<c r="A7"', b'<c r="A7" t="str"')
    columns = columns_of(rewritten(path, *changes))
    assert columns.numbers["yield"].fractions() == [*VALUES, 2]
    assert columns.dropped.tolist() == [7]


def test_a_placeholder_of_zero_is_no_value(workbook):
    with pytest.raises(BadInput, match="cell A6 is a formula with no stored value"):
        columns_of(rewritten(workbook(Data=[*ROWS, ["=1+1", "None"]]), (rb"<v ?/>|<v></v>", b"<v>0</v>")))


def test_an_error_outside_the_stated_dimension_is_seen(workbook):
    with pytest.raises(BadInput, match="row 6: #DIV/0! is a spreadsheet error"):
        columns_of(rewritten(workbook(Data=[*ROWS, ["#DIV/0!", "None"]]), (b'ref="A1:B6"', b'ref="A1"')))


def test_a_workbooks_numbers_have_no_decimal_mark(workbook):
    path = workbook(Data=[ROWS[0], [4.171, "a"], ["4,505", "a"], [987, "b"]])
    assert columns_of(path, decimal=",").numbers["yield"].values.tolist() == [4.171, 4.505, 987]
    with pytest.raises(BadInput, match="row 3: '4,505' may be thousands"):
        columns_of(path)


def test_a_far_cell_is_refused_before_room_is_made_for_it(workbook):
    with pytest.raises(BadInput, match="cell XFD1048576 of 'Data' lies far outside"):
        read_data(workbook(lambda book: book["Data"].cell(1048576, 16384, " "), Data=ROWS))


def test_open_document_sheets(tmp_path):
    def save(extra=""):
        def cell(value):
            kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
            return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

        rows = "".join(f"<table:table-row>{''.join(map(cell, row))}{extra}</table:table-row>" for row in ROWS)
        with zipfile.ZipFile(tmp_path / "data.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
        return tmp_path / "data.ods"

    assert_clean(columns_of(save()))
    with pytest.raises(BadInput, match="the error #DIV/0!"):
        read_data(save('<table:table-cell calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell>'))


def test_a_damaged_workbook_is_refused(workbook, saved):
    with pytest.raises(BadInput, match="not a readable workbook"):
        read_data(saved(workbook(Data=ROWS).read_bytes()[:900]))
