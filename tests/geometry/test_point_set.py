from collections import namedtuple
from fractions import Fraction

import networkx
import numpy as np
import pytest
from scipy import sparse

import helly_solver as hs
from helly_solver.model.columns import assign_columns

pandas = pytest.importorskip("pandas")

NAMES, ROWS = ("p", "q", "r"), ((0, 5), (1, 6), (2, 8))
XS, YS = map(list, zip(*ROWS, strict=True))
City = namedtuple("City", "name y x")


def create_frame(**columns):
    return pandas.DataFrame(columns, index=NAMES)


@pytest.mark.parametrize("convert", [list, np.array, lambda rows: np.array(rows, np.float32), pandas.DataFrame])
def test_decimals_are_exact(convert):
    collinear = convert([(0.1, 0.3), (0.2, 0.6), (0.3, 0.9)])
    assert len(hs.RangeSpace(collinear, "halfspaces").listed()) == 6
    assert hs.PointSet(collinear).floats[0].tolist() == [0.1, 0.3]


def test_frame_keeps_attributes_and_long_integers():
    columns = {"x": [2**60 + 1, 0], "y": [0.1, 2], "weight": [1, 3], "cost": [2, 5], "label": [-1, None]}
    points = hs.PointSet(pandas.DataFrame(columns, index=["a", "b"]))
    assert points.coordinates == ((2**60 + 1, Fraction(1, 10)), (0, 2))
    assert (points.names, points.sample) == (("a", "b"), [(0, 0)])
    assert (points.domain.weights, points.domain.costs) == ((1, 3), (2, 5))


@pytest.mark.parametrize(
    ("source", "keywords"),
    [
        (dict(zip(NAMES, ROWS, strict=True)), {}),
        (dict(zip(NAMES, np.array(ROWS), strict=True)), {}),
        (dict(zip(NAMES[::-1], ROWS[::-1], strict=True)), {"names": NAMES}),
        ({"id": NAMES, "x": XS, "y": YS}, {"columns": "x,y"}),
        (pandas.Series(ROWS, NAMES), {}),
        (create_frame(y=YS, x=XS), {}),
        (create_frame(x2=YS, x1=XS), {}),
        (create_frame(lat=XS, lon=YS, note=["a", "b", None]), {}),
        (create_frame(size=XS, age=YS), {}),
        (create_frame(x=list(map(str, XS)), y=YS), {}),
        (create_frame(population=[7, 8, 9], y=YS, x=XS), {"columns": ["x", "y"]}),
        (create_frame(x=XS, y=YS, population=[7, 8, 9]), {"weights": "population"}),
        (create_frame(height=XS, weight=YS), {"columns": ["height", "weight"]}),
        (pandas.DataFrame({"city": NAMES, "x": XS, "y": YS}), {}),
        (pandas.DataFrame({"Unnamed: 0": NAMES, "x": XS, "y": YS}), {}),
        (create_frame(x=XS, y=YS).to_records(), {}),
        (list(map(City, NAMES, YS, XS)), {}),
        (create_frame(x=XS, y=YS).itertuples(), {}),
        (zip(XS, YS, strict=True), {"names": np.array(NAMES)}),
    ],
)
def test_supported_input_gives_expected_points(source, keywords):
    points = hs.PointSet(source, **keywords)
    assert (points.names, points.coordinates) == (NAMES, ROWS)


def test_attributes_follow_names_and_titles():
    frame = create_frame(x=XS, y=YS, size=[7, 8, 9], kind=[True, False, True])
    points = hs.PointSet(frame, weights="size", labels="kind", costs=frame["size"][::-1])
    assert (points.domain.weights, points.domain.costs) == ((7, 8, 9), (7, 8, 9))
    assert points.sample == [(0, 1), (1, 0), (2, 1)]
    assert hs.PointSet(ROWS, labels=[1, np.nan, 0.0]).sample == [(0, 1), (2, 0)]
    assert hs.PointSet(ROWS, NAMES, labels=pandas.Series({"r": 1, "p": None})).sample == [(2, 1)]
    assert hs.RangeSpace(frame, "boxes", columns=["x", "kind"]).points.coordinates == ((0, 1), (1, 0), (2, 1))


def test_booleans_sets_and_flat_series_are_read():
    for rows in ([(True, False)], np.array([(True, False)])):
        assert hs.PointSet(rows).coordinates == ((1, 0),)
    assert hs.PointSet(set(ROWS)).coordinates == ROWS
    points = hs.PointSet(pandas.Series([0.5, 2], ["a", "b"]))
    assert (points.names, points.coordinates) == (("a", "b"), ((Fraction(1, 2),), (2,)))


def test_point_set_copies_its_input():
    rows = np.array(ROWS)
    points = hs.PointSet(rows)
    rows[0] = 9
    assert points.coordinates == ROWS


@pytest.mark.parametrize(
    ("source", "keywords", "message"),
    [
        ([], {}, "at least one point"),
        ({}, {}, "at least one point"),
        (pandas.DataFrame(), {}, "columns"),
        (pandas.DataFrame(columns=["x"]), {}, "at least one point"),
        ([(1, 2), (3,)], {}, "point 1 has 1 coordinates"),
        (np.array([[1, np.nan]]), {}, "point 0: the coordinate 'nan'"),
        (np.ma.array([[1, 2]], mask=[[0, 1]]), {}, "point 0: the coordinate 'nan'"),
        (create_frame(x=XS, y=pandas.array([1, None, 2], "Int64")), {}, "point 'q': the coordinate 'nan'"),
        (create_frame(x=XS, y=["a", "b", "c"]), {}, "point 'p': the coordinate 'a'"),
        ([("1e999999999", 0)], {}, "digits"),
        (np.zeros((2, 2, 2)), {}, "3 dimensions"),
        ("points.csv", {}, "not str"),
        (["0110", "1010"], {}, "row of bits"),
        ([b"12"], {}, "pass tuples"),
        ([{1, 2}], {}, "pass tuples"),
        ([{0: 5, 1: 6}], {}, "pass a pandas frame"),
        ([1 + 2j, 3], {}, "z.real, z.imag"),
        (np.array([1j]), {}, "z.real, z.imag"),
        (np.array(["2020-01-01"], "datetime64[ns]"), {}, "astype"),
        ([(0.5, 1, True)], {}, "labels="),
        (create_frame(size=XS, flag=[True, False, True]), {}, "labels="),
        (sparse.eye_array(2), {}, "toarray"),
        (networkx.path_graph(3), {}, "get_node_attributes"),
        (hs.ConceptClass.from_sets([[1], [2]]), {}, "not ConceptClass"),
        (create_frame(lat=XS, lon=YS, population=XS), {}, "columns="),
        (create_frame(x1=XS, y1=XS, x2=YS, y2=YS), {}, "columns="),
        (create_frame(x=XS, y=YS, r=XS).to_records(), {}, "columns="),
        (create_frame(height=XS, weight=YS), {}, "columns="),
        (create_frame(x=XS, weight=XS, weights=YS), {}, "2 columns give the weight"),
        (create_frame(x=XS, y=YS), {"columns": ["z"]}, "'z' matches 0 columns"),
        (create_frame(x=XS, y=YS), {"names": NAMES[::-1]}, "reindex"),
        (ROWS, {"columns": ["x"]}, "columns needs a frame"),
        ({"x": XS, "y": YS}, {}, "names=list.* or columns="),
        ({"size": XS, "age": YS}, {}, "names=list.* or columns="),
        ({"p": (0, 1)}, {"names": ["q"]}, "exactly those keys"),
        (set(ROWS), {"weights": XS}, "no order"),
        ([1, 2], {"names": "aa"}, "repeated"),
        ([1, 2], {"names": {"a", "b"}}, "in the order of the points"),
        ([1, 2], {"names": ["a", np.nan]}, "missing"),
        ([1, 2], {"names": [0.5, 0.7]}, "zip"),
        ([1, 2], {"weights": [1, np.nan]}, "not a number"),
        ([1, 2], {"labels": [1]}, "1 labels were given for 2 points"),
        ([1, 2], {"labels": [1, 2]}, "neither 0 nor 1"),
        ([1, 2], {"labels": {0, 1}}, "mapping from points or a sequence"),
        ([1, 2, 3], {"labels": [-1, 0, 1]}, "both -1 and 0"),
    ],
)
def test_invalid_or_ambiguous_input_is_rejected(source, keywords, message):
    with pytest.raises(hs.InputError, match=message):
        hs.PointSet(source, **keywords)


@pytest.mark.parametrize(
    "titles",
    ["x,y,r", "x1,x2,y", "xmin,ymin,xmax,ymax", "left,top,right,bottom", "PC1,PC2,age", "posX,posY,speed", "x,x"],
)
def test_titles_that_mix_axes_and_other_columns_are_rejected(titles):
    with pytest.raises(hs.InputError, match="select the coordinates with --columns"):
        assign_columns(titles.split(","))
    assert assign_columns(titles.split(","), selection=["2", "1"]).coordinates == [1, 0]
