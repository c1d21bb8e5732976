"""Tables as people save them give the class of the clean file, or a message that names the cause."""

import csv
import io
import random

import numpy as np
import pytest
from samples import SCALE, list_rows

import helly_solver as hs
from helly_solver.formats.tabular import table
from helly_solver.formats.tabular.grid import Grid
from helly_solver.specs.reading import ReadParams

SPELLINGS = [
    ("0", "1"),
    ("0.0", "1.0"),
    ("0,0", "1,0"),
    ("-1", "+1"),
    ("FALSE", "TRUE"),
    ("no", "Yes"),
    (".", "X"),
    ("", "x"),
    ("", "1"),
    ("0.000000000000000000e+00", "1.000000000000000000e+00"),
]
NAMES = [
    lambda count, letter: [f"{letter}{k}" for k in range(count)],
    lambda count, letter: [f"{letter} number {k}" for k in range(count)],
    lambda count, letter: [f'{letter}, "é";{k}' for k in range(count)],
    lambda count, letter: [str(k + 1) for k in range(count)],
    lambda count, letter: [str(k) for k in range(count)],
    lambda count, letter: [*"xyzabcdefghijklmnopqrstuvw"][:count],
]


@pytest.fixture
def read_table(read_content):
    return lambda text, name="table.csv", **options: read_content(name, text, **options)


def generate_table(rng):
    """Return the text, the rows and the names of a random table in a random style."""
    n, m = rng.randint(3, 6), rng.randint(4, 7)
    matrix = [tuple(int(bit) for bit in f"{word:0{n}b}") for word in rng.sample(range(2**n), m)]
    delimiter = rng.choice(",;\t ")
    spelling = rng.choice([pair for pair in SPELLINGS if pair[0] or delimiter != " "])
    points, concepts = (rng.choice(NAMES)(*size) if rng.random() < 0.6 else None for size in ((n, "p"), (m, "c")))
    if not spelling[0] and not (points and concepts):  # the empty concept would look like an empty row
        matrix = [row for row in matrix if any(row)]
        concepts = concepts and concepts[: len(matrix)]
    rows = [[spelling[bit] for bit in row] for row in matrix]
    if concepts:
        rows = [[name, *row] for name, row in zip(concepts, rows, strict=True)]
    if points:
        corner = [rng.choice(["", "name", "Animal"])] if concepts else []
        rows.insert(0, corner * (delimiter != " " or corner != [""]) + points)
    padding = [""] * (len(rows[-1]) - 1) if delimiter != " " and (spelling[0] or (points and concepts)) else []
    width = len(rows[-1])
    if rng.random() < 0.3:
        rows.insert(rng.randint(0, len(rows)), rng.choice([[], padding and ["", *padding]]))
    if rng.random() < 0.3:
        title = rng.choice(["Survey", "The results of our survey", "Table 2: the class, as found"])
        if delimiter == " " and width - len(title.split()) in (0, 1):  # it would resemble a header
            title = "Survey"
        rows[:0] = [title.split() if delimiter == " " else [title, *padding]] + [[]] * rng.randint(0, 1)
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter, lineterminator=rng.choice(["\n", "\r\n"])).writerows(rows)
    return rng.choice(["", "\ufeff"]) + output.getvalue(), matrix, points, concepts


def test_every_style_gives_the_clean_class(read_table):
    rng = random.Random(1)
    for _ in range(600 * SCALE):
        text, matrix, points, concepts = generate_table(rng)
        parsed = read_table(text, rng.choice(["table.csv", "table.txt"]))
        assert list_rows(parsed) == matrix, text
        assert not points or list(parsed.points) == points, text
        assert not concepts or list(parsed.concepts) == concepts, text


def test_typing_error_in_any_cell_is_rejected(read_table):
    clean = [list("01101"), list("10110"), list("00111"), list("11010"), list("10001")]
    for typo in ("", "2", "?", "o", "0.5", "-1", "NaN", "x", "-"):
        for row, column in np.ndindex(5, 5):
            rows = [cells.copy() for cells in clean]
            rows[row][column] = typo
            with pytest.raises(hs.InputError, match=f"line {row + 1}, row '{row + 1}', column '{column + 1}'"):
                read_table("\n".join(map(",".join, rows)))


@pytest.mark.parametrize(
    ("text", "points", "concepts", "matrix"),
    [
        ("0110\n1001\n", "1234", "12", [(0, 1, 1, 0), (1, 0, 0, 1)]),
        ("1\n0\n", "1", "12", [(1,), (0,)]),
        ("a,b\n*,\n*,*\n", "ab", "12", [(1, 0), (1, 1)]),
        (",animal,a\n0,g,1\n1,h,0\n", "a", "gh", [(1,), (0,)]),
        (",a\n#g,1\n#h,0\n", "a", "#g#h", [(1,), (0,)]),
        ("a\n0\n1\n", "a", "12", [(0,), (1,)]),
        ("0,1,1", "123", "1", [(0, 1, 1)]),
        ("h,0,1", "12", "h", [(0, 1)]),
        ("a,b\n0,1\n", "ab", "1", [(0, 1)]),
        ("x,y\n0,1\n1,1\n", "xy", "12", [(0, 1), (1, 1)]),
        ("g,0\nh,1\n", "1", "gh", [(0,), (1,)]),
        (",a\ng,0\nh,1\n", "a", "gh", [(0,), (1,)]),
        (",0,1\n0,1,1\n1,0,1\n2,0,0\n", "01", "012", [(1, 1), (0, 1), (0, 0)]),
        (",a,b\n0,1,1\n1,0,1\n", "ab", "01", [(1, 1), (0, 1)]),
        ('"a" "b"\n"1" 1 0\n"2" 0 1\n', "ab", "12", [(1, 0), (0, 1)]),
        ("# a b c\n0 1 1\n1 0 0\n", "123", "12", [(0, 1, 1), (1, 0, 0)]),
        ("sep=;\na;b\n0;1\n1;1\n", "ab", "12", [(0, 1), (1, 1)]),
        ("a, b,\n0, 1,\n1, 1,\n", "ab", "12", [(0, 1), (1, 1)]),
        (",,,\n,,a,b\n,g,0,1\n,h,1,1\n", "ab", "gh", [(0, 1), (1, 1)]),
        ("a,b,name\n0,1,g\n1,1,h\n", "ab", "gh", [(0, 1), (1, 1)]),
        (",a,b,c\ng\nh,x\ni,,x,x\n", "abc", "ghi", [(0, 0, 0), (1, 0, 0), (0, 1, 1)]),
        ("a,b,c\nx,,\n,x,\n", "abc", "12", [(1, 0, 0), (0, 1, 0)]),
    ],
)
def test_small_and_unusual_layouts_are_detected(read_table, text, points, concepts, matrix):
    parsed = read_table(text)
    assert ("".join(parsed.points), "".join(parsed.concepts), list_rows(parsed)) == (points, concepts, matrix)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b\ng,0,1\nh,,1\n", "line 3, row 'h', column 'a': the value is missing"),
        ("0,1,1\n1,0\n0,0,1\n", "line 2, row '2', column '3': the value is missing"),
        ("a,b,c\nx,,\n,,\n,x,x\n", "line 3 may be the empty concept or an empty row"),
        ("none,,,\ng,x,,\nh,,x,x\n", "line 1 may be the empty concept or a title"),
        (",a,b\ng,x,\nh,,x\nSource: us\n", "line 4: the row has 1 of 3 cells"),
        ("0,,1\n1,,0\n", "line 1, row '1', column '2': the value is missing"),
        ("0,1\n1,0,1\n1,1\n", "line 2: the row has 3 cells"),
        ("a,b\n0,*\n*,0\n", "may mean undefined"),
        ("a,b\nno,*\n", "may mean undefined"),
        ("animal,0,1\ng,1,1\n", "--header or --no-header"),
        ("3 2\n0 1\n1 0\n1 1\n", "size of the table.*--header"),
        (",weight,a\ng,1,0\nh,1,1\n", "'weight' may not be a point.*--columns"),
        (",unit cost,a\ng,1,0\nh,1,1\n", "'unit cost' may not be a point"),
        (",weight,a\ng,3,0\nh,2,1\n", "title it 'cost'"),
        ("concept,cost\n0,1\n1,1\n", "no column of labels"),
        ("set,a,cost\ng,x,3\nh,x,2\nTotal,,5\n", "'Total' may not be a concept"),
        ("a,b,c\n3,1,0\n2,0,1\n5,1,1\n", "may be names or ids.*--format table"),
        ("price,a,b\n5,1,0\n7,0,1\n", "'price' may not be names"),
        (",a,b\ng,1,0\nh,0,1\nTotal,1,1\n", "line 4: 'Total' may not be a concept"),
        (",cost,a,Cost\ng,1,0,1\n", "2 columns give the cost"),
        (",cost,a\ng,,0\nh,1,1\n", "'g': the cost"),
        (',cost,a\ng,"1,000",0\n', "thousands"),
        (";cost;a\ng;1.200;0\nh;950;1\n", "thousands"),
        (",a\ng,0\n#h,1\n", "line 3 may be a comment.*--comments"),
        ("from,to\n1,0\n2,0\n3,1\n", "--format table, edges"),
        ("g,a\ng,b\nh,b\n", "--format pairs"),
        ("a,a\n0,1\n", "'a' is repeated"),
        (",a,b\ng,0,1\ng,1,1\n", "'g' is repeated"),
        ("a,b\n", "no row of 0 and 1"),
        ("3 2\n0 1 1\n1 0 0\n", "line"),
        ("0.5,1\n1.5,0\n2.5,1\n", "--ranges"),
    ],
)
def test_ambiguous_table_is_rejected(read_table, text, message):
    with pytest.raises(hs.InputError, match=message):
        read_table(text)


@pytest.mark.parametrize("text", ["1 2\n2 3\n1 3\n", "1 0\n2 0\n3 1\n", "2 3\n0 1\n", "1 2 3\n", "p hs 2 1\n1 2\n"])
def test_text_file_of_another_format_needs_the_format_option(read_table, text):
    with pytest.raises(hs.InputError, match="--format"):
        read_table(text, "file.txt")


def test_probe_of_a_large_file_does_not_change_the_outcome(read_table):
    numbered = "".join(f"{row},{row % 2},{row // 2 % 2}\n" for row in range(30_000))
    assert list_rows(read_table(numbered)) == [(0, 0), (1, 0), (0, 1), (1, 1)]
    with pytest.raises(hs.InputError, match="line 30001, row '30000', column '2': '7'"):
        read_table(numbered + "30000,0,7\n")
    assert len(read_table("x,y\n" + "0.5,2\n" * 30_000)) == 30_000


def test_fast_path_agrees_with_the_general_path():
    def describe_outcome(text, params, min_fast_path_length):
        try:
            parsed = table.parse_text(text, params, min_fast_path_length=min_fast_path_length)
        except hs.InputError as error:
            return str(error)
        aliases, costs = parsed.concept_names.aliases, parsed.concept_costs
        return list(parsed.points), list(parsed.concepts), aliases, costs, list_rows(parsed)

    rng, fast_path_count = random.Random(2), 0
    for _ in range(200 * SCALE):
        delimiter, has_names = rng.choice(",;\t "), rng.random() < 0.5
        rows = [[f"é{row}"] * has_names + rng.choices("01", k=5) for row in range(30)]
        if rng.random() < 0.5:
            rows.insert(0, ["name"] * has_names + [*"abcd", rng.choice(["e", "cost"])])
        if rng.random() < 0.4:
            rng.choice(rows)[rng.randrange(5)] = rng.choice(["", "2", "10", "1.0", "a b", "-1", f"0{delimiter}1"])
        text = rng.choice(["", "Title\n\n"]) + "".join(delimiter.join(row) + "\n" for row in rows)
        params = ReadParams(columns=rng.choice([None, None, ["2", "4"]]))
        assert describe_outcome(text, params, 0) == describe_outcome(text, params, 10**9), text
        fast_path_count += len(Grid.from_text(text, params, 0).sheet.rows) < 30
    assert fast_path_count > 100


@pytest.mark.parametrize(
    ("text", "options", "points", "concepts", "matrix"),
    [
        ("0,1\n1,1\n", {"header": True}, "01", "1", [(1, 1)]),
        ("0,1\n1,1\n", {"header": False}, "12", "12", [(0, 1), (1, 1)]),
        ("0\n1\n", {"header": False}, "1", "12", [(0,), (1,)]),
        ("animal,0,1\ng,1,1\n", {"header": True}, "01", "g", [(1, 1)]),
        ("2 3\n0 1 1\n1 1 0\n", {"header": True}, "123", "12", [(0, 1, 1), (1, 1, 0)]),
        ("our data\n0 1 1\n1 1 0\n", {"header": True}, "123", "12", [(0, 1, 1), (1, 1, 0)]),
        ("a:b\n0:1\n", {"delimiter": ":"}, "ab", "1", [(0, 1)]),
        ("a b\tc\n0\t1\n", {"delimiter": "tab"}, "a bc", "1", [(0, 1)]),
        ("who,a,note,b\ng,0,fine,1\nh,1,,1\n", {"columns": "a,b"}, "ab", "gh", [(0, 1), (1, 1)]),
        ("1,0,1\n1,1,0\n", {"columns": [2, 3]}, "12", "12", [(0, 1), (1, 0)]),
        (",weight,a\ng,1,0\nh,1,1\n", {"columns": "weight,a"}, "weighta", "gh", [(1, 0), (1, 1)]),
        (",a\ng,0\n#h,1\n", {"comments": True}, "a", "g", [(0,)]),
        (",a\ng,0\n#h,1\n", {"comments": False}, "a", "g#h", [(0,), (1,)]),
        ("from,to\n1,0\n2,1\n", {"format": "table"}, "to", "12", [(0,), (1,)]),
    ],
)
def test_option_selects_a_reading(read_table, text, options, points, concepts, matrix):
    parsed = read_table(text, **options)
    assert ("".join(parsed.points), "".join(parsed.concepts), list_rows(parsed)) == (points, concepts, matrix)


@pytest.mark.parametrize(
    "text",
    [
        "set,cost,a,b\ng,2.5,1,0\nh,1,1,1\n",
        "a;b;Costs\n1;0;2,5\n1;1;1\n",
        "COST,a,b\n5/2,1,0\n1,1,1\n",
        ",name,a,b,cost\n0,g,True,False,2.5\n1,h,True,True,1.0\n",
        "# cost a b\n2.5 1 0\n1 1 1\n",
        "name,a,cost,b\ng,x,2.5,\nh,x,1,x\n",
    ],
)
def test_cost_column_gives_the_costs_of_the_concepts(read_table, text):
    parsed = read_table(text)
    assert (list(parsed.points), list_rows(parsed), parsed.concept_costs) == (["a", "b"], [(1, 0), (1, 1)], (2.5, 1))


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("has_index", [False, True])
def test_pandas_default_titles_are_never_a_concept(read_table, width, has_index):
    import pandas as pd

    matrix = [(0,) * width, (1,) * width, (1,) * width]
    text = pd.DataFrame(matrix).to_csv(index=has_index)
    assert list_rows(read_table(text, header=True)) == matrix[:2]
    if has_index or width > 2:
        assert list_rows(read_table(text)) == matrix[:2]
    else:
        with pytest.raises(hs.InputError, match="--header or --no-header"):
            read_table(text)


def test_two_sets_numbered_from_zero_are_not_a_point(read_content):
    assert list(read_content("a.csv", "set,cost,a,b\n0,3,1,0\n1,2,0,1\n").points) == ["a", "b"]


def test_later_column_titled_set_names_the_concepts(read_content):
    assert read_content("a.csv", "a,cost,set,b\n1,3,g,0\n0,2,h,1\n")["h"] == {"b"}


def test_selected_columns_do_not_make_totals_a_concept(read_content):
    with pytest.raises(hs.InputError, match="'total' may not be a concept"):
        read_content("a.csv", "name,a,b\ng,1,0\nh,0,1\ntotal,1,1\n", columns="a,b")
