import time
from xml.etree import ElementTree

import numpy as np
import pytest
from samples import ROOT

import helly_solver as hs
from helly_solver.runtime.errors import Stopped
from helly_solver.specs.registry import QUERIES

pytest.importorskip("matplotlib")

PLANE = ROOT / "instances" / "plane.csv"


def get_marker_offsets(figure, label):
    (markers,) = [markers for markers in figure.axes[0].collections if markers.get_label() == label]
    return sorted(map(tuple, markers.get_offsets().tolist()))


def test_net_markers_are_at_net_points():
    space = hs.read(PLANE, ranges="balls")
    result = hs.epsilon_net(space, "1/3")
    coordinates = dict(zip(space.points.names, space.points.coordinates, strict=True))
    assert get_marker_offsets(hs.draw(space, result), "net") == sorted(
        coordinates[name] for name in result.witness.points
    )


@pytest.mark.parametrize("ranges", ["halfspaces", "balls", "boxes"])
def test_empty_ranges_miss_net_and_are_light(ranges):
    space = hs.RangeSpace(np.random.default_rng(0).random((24, 2)), ranges)
    result = hs.epsilon_net(space, "1/4")
    axes = hs.draw(space, result).axes[0]
    assert len(axes.patches) >= 3
    for patch in axes.patches:
        # The sign of the radius that shrinks a patch depends on its orientation.
        contained = [patch.contains_points(axes.transData.transform(space.points.floats), radius) for radius in (-4, 4)]
        inside = contained[0] & contained[1]
        assert inside.sum() < 6 and not inside[result.witness.points].any()
        assert (contained[0] | contained[1])[result.witness.points].any()


@pytest.mark.parametrize("ranges", hs.geometry.RANGES)
def test_drawn_range_contains_its_points(ranges):
    space = hs.read(PLANE, ranges=ranges)
    result = hs.hollow_star(space)
    axes = hs.draw(space, result).axes[0]
    assert [patch.get_label() for patch in axes.patches] == [
        name for name in result.witness.concepts if name != "empty"
    ]
    for patch in axes.patches:
        drawn = patch.contains_points(axes.transData.transform(space.points.floats), radius=0.5)
        assert drawn.tolist() == space.inside(patch.get_label()).tolist()


def test_matrix_marks_one_cell_for_each_example_of_hollow_star():
    concepts = hs.families.warmuth()
    result = hs.hollow_star(concepts)
    (markers,) = hs.draw(concepts, result).axes[0].lines
    cells = {(concepts.points[int(x)], concepts.concepts[int(row)]) for x, row in markers.get_xydata()}
    assert cells == set(
        zip([example["point"] for example in result.witness.sample], result.witness.concepts, strict=True)
    )


def test_graph_has_one_arrow_for_each_arc():
    axes = hs.draw(hs.families.powerset(3), kind="graph").axes[0]
    assert sum(getattr(text, "arrow_patch", None) is not None for text in axes.texts) == 12


@pytest.mark.parametrize("kind", ["matrix", "graph", "points"])
def test_special_characters_in_names_are_preserved(tmp_path, kind):
    names, title = ["$a^^$", "<b>\x00&", "\"'点_\\"], "$\\nonsense$ -->"
    points = hs.PointSet([(0, 0), (0, 1), (1, 1)], names=names)
    hs.draw(hs.RangeSpace(points, "boxes"), output=tmp_path / "names.svg", kind=kind, title=title)
    texts = {element.text for element in ElementTree.parse(tmp_path / "names.svg").findall(".//{*}text")}
    assert texts >= {title, *(name.replace("\x00", " ") for name in names)}


@pytest.mark.parametrize("ranges", hs.geometry.RANGES)
@pytest.mark.parametrize("points", [[(1, 1)], [(0, 0), (1, 0), (2, 0), (3, 0)], [(0, 0), (1e9, 1), (5, 3)]])
def test_degenerate_point_set_is_drawn(points, ranges):
    space = hs.RangeSpace(points, ranges)
    result = hs.epsilon_net(space, "1/4")
    assert len(get_marker_offsets(hs.draw(space, result), "net")) == result.value


@pytest.mark.parametrize(("suffix", "signature"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("SVG", b"<?xml")])
def test_command_draws_saved_result(helly, tmp_path, suffix, signature):
    result_path, image = tmp_path / "result.json", tmp_path / f"image.{suffix}"
    result_path.write_text(helly("separate", PLANE, "--sample", "a=1,e=0,l=1,c=1", "--json").out)
    assert helly("draw", PLANE, "--result", result_path, "--output", image).status == 0
    assert image.read_bytes().startswith(signature)


def test_failed_drawing_writes_no_file(tmp_path):
    concepts, output = hs.families.warmuth(), tmp_path / "image.svg"
    corrupted = hs.vc_dimension(concepts).to_dict() | {"witness": {"points": list(map(str, concepts.points))}}
    with pytest.raises(hs.CheckError):
        hs.draw(concepts, corrupted, output)
    for source, kind, message in [
        (concepts, "points", "in the plane"),
        (hs.PointSet(np.eye(3)), None, "in the plane"),
        (hs.families.powerset(10), "graph", "too large"),
    ]:
        with pytest.raises(hs.InputError, match=message):
            hs.draw(source, output=output, kind=kind)
    with pytest.raises(hs.InputError, match="must end in"):
        hs.draw(concepts, output=tmp_path / "image.doc")
    assert not list(tmp_path.iterdir())


def test_search_result_is_rejected():
    result = hs.search(2, "vc=1")
    with pytest.raises(hs.InputError, match="nothing to mark"):
        hs.draw(result.classes[0], result)


def test_time_limit_gives_same_figure_and_file(tmp_path):
    space = hs.read(PLANE, ranges="boxes")
    result = hs.epsilon_net(space, "1/3")
    expected = hs.draw(space, result, tmp_path / "expected.svg")
    figure = hs.draw(space, result, tmp_path / "limited.svg", time_limit=100)
    assert get_marker_offsets(figure, "net") == get_marker_offsets(expected, "net")
    assert (tmp_path / "limited.svg").read_bytes() == (tmp_path / "expected.svg").read_bytes()


def test_time_limit_stops_rendering_and_writes_no_file(helly, tmp_path):
    start_time = time.monotonic()
    with pytest.raises(Stopped):
        hs.draw(hs.families.powerset(9), output=tmp_path / "cube.png", kind="graph", time_limit=0.5)
    assert helly("draw", PLANE, "--ranges", "balls", "--output", tmp_path / "a.png", "--time-limit", 0).status == 3
    assert time.monotonic() - start_time < 6 and not list(tmp_path.iterdir())


@pytest.mark.parametrize("query", sorted(QUERIES.keys() - {"separate"}))
def test_result_of_every_query_is_drawn(query):
    space = hs.RangeSpace([(0, 0), (1, 1), (2, 2), (0, 1)], "lines")
    arguments = {"eps": "1/2"} if query in ("net", "capacity", "packing", "doubling") else {}
    arguments |= {"witness": {"sample": "0=1,1=1,2=0"}, "growth": {"size": 3}}.get(query, {})
    result = hs.ask(query, space, **arguments)
    for kind in (None, "matrix"):
        assert hs.draw(space, result, kind=kind).axes[0].get_title().endswith(f": {result.value}")
