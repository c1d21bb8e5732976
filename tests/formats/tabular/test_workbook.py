"""Sheets of .xlsx files."""

import io
import sys
import zipfile
from fractions import Fraction

import openpyxl
import pytest

import helly_solver as hs

TABLE = [["Survey"], [], [None, "a", "b, c", "cost"], ["g", 1, 0.0, 2.5], ["h", True, True, 1]]
POINTS = [[None, "name", "x", "y"], [None, "p", 0.1, -3], [None, "q", 1e-7, 1500]]


def create_workbook(**sheets):
    workbook = openpyxl.Workbook()  # its first sheet stays empty
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def serialize_workbook(workbook):
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def test_only_sheet_with_data_is_read(read_content, describe_class):
    parsed = read_content("a.XLSX", serialize_workbook(create_workbook(Data=TABLE)))
    assert describe_class(parsed) == (["a", "b, c"], {"g": {"a"}, "h": {"a", "b, c"}})
    assert parsed.concept_costs == (2.5, 1)


def test_sheet_option_selects_among_several(read_content):
    content = serialize_workbook(create_workbook(Data=TABLE, Sites=POINTS, Pairs=[[None, "g", 1], [None, "g", 2]]))
    points = read_content("a.xlsx", content, ranges="boxes", sheet="sites").points
    assert points.coordinates == ((Fraction(1, 10), -3), (Fraction(1, 10**7), 1500))
    assert read_content("a.xlsx", content, "pairs", sheet="Pairs")["g"] == {"1", "2"}
    with pytest.raises(hs.InputError, match=r"3 sheets have data: give --sheet, one of .*'Sites'"):
        read_content("a.xlsx", content)


@pytest.mark.parametrize(("cell", "message"), [("#DIV/0!", "line 2.*DIV"), ("=1-0", "formula has no saved value")])
def test_cell_without_a_value_is_not_a_blank(read_content, cell, message):
    with pytest.raises(hs.InputError, match=message):
        read_content("a.xlsx", serialize_workbook(create_workbook(Data=[["name", "a", "b"], ["g", 1, cell]])))


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit needs Linux")
def test_two_distant_cells_are_rejected(read_content):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["ALL100000"] = 1
    with pytest.raises(hs.InputError, match="too large"):
        read_content("a.xlsx", serialize_workbook(workbook))


@pytest.mark.parametrize(
    ("member", "size", "message"),
    [
        ("graph.mtx", 1, "not an .xlsx"),
        ("xl/workbook.xml", 1, "not a readable"),
        ("xl/workbook.xml", 40 << 20, "too large"),
    ],
)
def test_invalid_archive_is_rejected(read_content, member, size, message):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, b"<" * size)
    with pytest.raises(hs.InputError, match=message):
        read_content("a.xlsx", file.getvalue())
