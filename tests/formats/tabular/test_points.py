"""Point files."""

from fractions import Fraction

import pytest

import helly_solver as hs

POINTS = ((Fraction(1, 10), -3), (1500, Fraction(5, 2)))


@pytest.mark.parametrize(
    "text",
    [
        "0.1,-3\n1500,2.5\n",
        "x;y\n0,1;-3\n1500;2,5\n",
        "0,1 −3\n1500 2,5\n",
        'My points\n\ny,x\n-3,"0,1"\n"2,5",1500\n',
        "id\tx\ty\tRemarks\n1\t1/10\t-3\tfirst\n\n2\t1.5e+03\t2.50\t\n",
        ",0,1\n1,.1,-3\n2,1500,2.5\n",
        "DIMENSION : 2\nNODE_COORD_SECTION\n1 0.1 -3\n2 1.5e+03 2.5\n EOF\n",
    ],
)
def test_each_notation_gives_the_same_points(read_content, text):
    space = read_content("points", text, ranges="boxes")
    assert (space.ranges, space.points.coordinates, list(space.points.names)) == ("boxes", POINTS, ["1", "2"])


def test_a_point_file_without_ranges_is_a_point_set(read_content):
    parsed = read_content("a.csv", "name,x,y,weight,cost,label\na,0,1,0.5,2,yes\nb,1,1,1,3,\nc,1,0,1,1,-1\n")
    assert (parsed.domain.weights, parsed.domain.costs) == ((Fraction(1, 2), 1, 1), (2, 3, 1))
    assert parsed.sample == [(0, 1), (2, 0)]
    for text in ("x,y\n0,0\n1,0\n2,1\n", "height,age,label\n1.8,30,1\n1.6,41,0\n"):
        with pytest.raises(hs.InputError, match="--ranges"):
            read_content("a.csv", text).listed()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n3,\n", "line 3, column 'y': the coordinate is missing"),
        ("1,2o\n3,4\n", "line 1, column 2"),
        ("x,y\n1,2\n3,4-5\n", "line 3, column 'y'"),
        ("x,y\n1,5,2,5\n", "line 2: the row has 4 cells"),
        ("x\ty\n1,500\t2\n", "thousands"),
        ("x;y\n1.500;2,5\n", "thousands"),
        ("New York 1 2\nOslo 3 4\nRome 5 6\n", "line [12]"),
        ("name,x\na,1\nTotal,1\n", "summary"),
        ("x,y\n1,1e-99999999\n", "digits"),
        ("2 2\n5 6\n7 8\n", "line 1 may be the number of points.*--header"),
        ("2\n5 6\n7 8\n", "line 1 may be the number of points"),
        ("2 9\n5.5 6\n7 8.5\n", "line 1 may be the number of points"),
        ("0,1\n0.5,6\n", "default header of pandas.*--no-header"),
        ("0 1\n0.5 0.2\n", "default header of pandas"),
        ("10 0.5 0.3\n35 0.1 0.9\n", "may be row numbers"),
        ("left,top,width,height\n1,2,3,4\n", "not the axes"),
        ("start,end\n1,2\n", "not the axes"),
        ("siteId,a,b\n11,2,3\n", "not the axes"),
        ("east,north,depth\n11,2,3\n", "not the axes"),
        ("city,0,1\nA,5,6\n", "default header of pandas"),
        ("0,1,2\n0.5,6,7\n", "default header of pandas"),
        ("1 5 6\n2 7 8\n3 9 9\n", "row numbers.*--columns"),
        ("5,6,0\n7,8,1\n9,9,1\n4,2,0\n", "may be labels.*--columns"),
        ("x,y,depth\n1,2,3\n", "--columns"),
        ("id,xmin,ymin,xmax,ymax\nA,0,0,2,2\n", "--columns"),
        ("name,x\na,1\n#b,2\n", "line 3 may be a comment.*--comments"),
    ],
)
def test_invalid_or_ambiguous_point_file_is_rejected(read_content, text, message):
    with pytest.raises(hs.InputError, match=message):
        read_content("a.csv", text, ranges="balls")


@pytest.mark.parametrize(
    ("text", "options", "coordinates"),
    [
        ("2 2\n5 6\n7 8\n", {"header": True}, ((5, 6), (7, 8))),
        ("2\n5 6\n7 8\n", {"header": True}, ((5, 6), (7, 8))),
        ("2 2\n5 6\n7 8\n", {"header": False}, ((2, 2), (5, 6), (7, 8))),
        ("0,1\n5,6\n", {"header": True}, ((5, 6),)),
        ("0,1\n5,6\n", {"header": False}, ((0, 1), (5, 6))),
        ("town,lat,lon,people\nA,5,6,900\n", {"columns": "lon,lat"}, ((6, 5),)),
        ("1 5 6\n2 7 8\n3 9 9\n", {"columns": [2, 3]}, ((5, 6), (7, 8), (9, 9))),
        ("1,5:2\n", {"delimiter": ":"}, ((Fraction(3, 2), 2),)),
        ("x,y\n1,2\n#3,4\n", {"comments": True}, ((1, 2),)),
        ("# x y label\n5 6 1\n7 8 0\n", {}, ((5, 6), (7, 8))),
        ("a;b\n1;2,5\n3;4,5\n", {}, ((1, 2.5), (3, 4.5))),
        ("0,1,label\n5,6,1\n", {}, ((5, 6),)),
        ("p9,0,1\np10,5,6\n", {}, ((0, 1), (5, 6))),
        ("# y,x\n5,6\n", {}, ((6, 5),)),
        ('"x" "y"\n"1" 5 6\n"2" 7 8\n"3" 9 9\n', {}, ((5, 6), (7, 8), (9, 9))),
    ],
)
def test_header_and_options_select_the_coordinates(read_content, text, options, coordinates):
    assert read_content("a.txt", text, "points", **options).coordinates == coordinates


def test_note_counts_the_axes_that_it_omits(read_content, caplog):
    with caplog.at_level("INFO", "helly_solver"):
        read_content("a.csv", ",".join(f"x{k}" for k in range(25)) + "\n" + "2," * 24 + "3\n", "points")
    assert "and 5 more" in caplog.text
