import json
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from oracles import learners as oracle
from samples import SCALE

import helly_solver as hs
from helly_solver.learners import Unrealizable, check_scheme, stable_scheme
from helly_solver.learners.exact import convert_to_fraction
from helly_solver.learners.library_calls import LibraryCaller
from helly_solver.learners.margin import find_max_margin, guess_support
from helly_solver.params import SolverParams
from helly_solver.params.learners import LearnerParams
from helly_solver.runtime.context import SolveContext
from helly_solver.specs.ranges import RANGE_FAMILIES


def generate_point_sets(count, seed):
    """Yield small grids, which have many ties, translated and scaled beyond the precision of floats."""
    rng = np.random.default_rng(seed)
    for _ in range(count * SCALE):
        dimension = rng.integers(1, 4)
        grid = rng.integers(rng.choice([2, 3, 20]), size=(rng.integers(2, 9), dimension))
        heights = grid @ rng.integers(-2, 3, dimension)
        labels = heights > np.median(heights) if rng.random() < 0.8 else rng.random(len(grid)) < 0.5
        scale, shift = [(1, 0), (Fraction(1, 7), 0), (1, 10**17), (10**400, 0), (Fraction(1, 10**400), 0)][
            rng.integers(5)
        ]
        if labels.any() and not labels.all():
            yield [[value * scale + shift for value in row] for row in grid.tolist()], labels.astype(int).tolist()


@pytest.mark.parametrize("seed", [6, 4, 5])
def test_svm_finds_maximum_margin_halfspace(seed):
    outcomes = set()
    for points, labels in generate_point_sets(70, seed):
        expected, point_set = oracle.find_max_margin_halfspace(points, labels), hs.PointSet(points, labels=labels)
        outcomes.add(expected is None)
        for wrong_guess in ([0], [0, 1, len(points) - 1]):
            arguments = point_set, np.arange(len(points)), np.array(labels, bool), SolveContext(), wrong_guess
            corral, _ = find_max_margin(*arguments)
            normal = corral.gap and tuple(convert_to_fraction(2 * x / corral.gap) for x in corral.normal)
            assert normal == (expected[0] if expected else 0)
        if expected is None:
            with pytest.raises(Unrealizable) as error:
                hs.learn(point_set)
            parts = (part for size in range(2, 6) for part in combinations(range(len(points)), size))
            mixed = (part for part in parts if len({labels[x] for x in part}) == 2)
            first = next(
                p for p in mixed if not oracle.find_max_margin_halfspace([points[x] for x in p], [labels[x] for x in p])
            )
            assert len(error.value.witness) == len(first)
            continue
        fit = hs.learn(point_set)
        assert fit.halfspace == expected and fit.positive == np.flatnonzero(labels).tolist()
        assert len(fit.kept) <= point_set.dimension + 1 and hs.learn(point_set, fit.kept).halfspace == expected
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    "points",
    [
        [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (3, 1)],
        [(0, 0, 0), (1, 1, 0), (1, 0, 0), (0, 1, 1), (1, 0, 1), (0, 1, 1)],
    ],
)
def test_svm_is_proper_stable_scheme_on_degenerate_points(points):
    space = hs.RangeSpace(hs.PointSet(points), "halfspaces")
    report = check_scheme(space, scheme := stable_scheme("svm", space))
    assert report.exhaustive and not report.counterexamples and scheme.size == len(points[0]) + 1


def generate_slabs(count, seed):
    """Yield points on two parallel hyperplanes, which are the margins unless the two labels are far apart."""
    rng = np.random.default_rng(seed)
    for _ in range(count * SCALE):
        dimension, labels = rng.integers(2, 6), rng.permutation(np.arange(9) % 2)
        grid = rng.integers(rng.choice([3, 9]), size=(9, dimension))
        grid[:, 0] = labels
        first, last = grid[:, 0].copy(), grid[:, -1].copy()
        grid[:, 0], grid[:, -1] = 3 * first + 4 * last, 3 * last - 4 * first
        grid[:, 1:-1] *= 5
        yield hs.PointSet(grid, labels=labels)


def test_svm_keeps_first_support_by_size_and_then_lexicographically():
    sizes = set()
    for point_set in generate_slabs(40, 0):
        fit = hs.learn(point_set)
        parts = (part for size in range(2, 7) for part in combinations(point_set.sample, size))
        first = next(part for part in parts if oracle.is_sufficient(point_set.coordinates, part, fit.halfspace))
        assert [(example["point"], example["label"]) for example in fit.kept] == list(first)
        sizes.add(len(first))
    assert sizes >= {2, 3, 4, 5}


@pytest.mark.parametrize("work", [0, 400, 1500])
def test_svm_is_stable_above_support_search_limit(work):
    params = SolverParams(learners=LearnerParams(max_support_search_work=work))
    for point_set in generate_slabs(12, work):
        scheme, sample = stable_scheme("svm", point_set, params=params), dict(point_set.sample)
        kept = scheme.compress(sample)
        assert len(kept) <= scheme.size and hs.learn(point_set, kept).halfspace == hs.learn(point_set).halfspace
        for point in sample.keys() - kept.keys():
            del sample[point]
            assert scheme.compress(sample) == kept


def test_svm_is_stable_with_hundreds_of_margin_points():
    cube = np.random.default_rng(0).permutation(list(product((0, 1), repeat=9)))
    point_set = hs.PointSet(cube, labels=cube.sum(axis=1) > 4)
    fit = hs.learn(point_set)
    assert fit.halfspace == ((2,) * 9, -9) and len(fit.kept) <= 10
    kept = {example["point"] for example in fit.kept}
    assert hs.learn(point_set, [(x, label) for x, label in point_set.sample if x in kept or x % 3]).kept == fit.kept


@pytest.mark.parametrize(("count", "dimension"), [(30_000, 2), (5_000, 10), (500, 20)])
def test_float_guess_equals_support_of_thin_margin(count, dimension):
    """A wrong guess is still corrected, but by exact steps that take about 100 times longer."""
    points = np.random.default_rng(count).normal(size=(count, dimension))
    labels = points.sum(axis=1) > 1
    kept = [example["point"] for example in hs.learn(hs.PointSet(points, labels=labels)).kept]
    assert guess_support(points, labels, LibraryCaller(SolveContext())) == kept


def test_svm_labels_points_below_float_resolution():
    near = [Fraction(1, 3) + Fraction(step, 10**30) for step in (-1, 0, 1)]
    assert hs.learn(hs.PointSet([0, "2/3", *near]), {0: 0, 1: 1}).positive == [1, 3, 4]


def test_svm_separates_in_more_dimensions_than_points():
    points = np.random.default_rng(1).normal(size=(12, 300))
    fit = hs.learn(hs.PointSet(points, labels=[0, 1] * 6))
    assert fit.positive == list(range(1, 12, 2)) and len(json.loads(fit.to_json())["halfspace"]["normal"]) == 300


def test_svm_on_one_label_is_constant():
    point_set = hs.PointSet([0, 1, 2])
    assert [hs.learn(point_set, sample).positive for sample in ({1: 1, 2: 1}, {1: 0}, {})] == [[0, 1, 2], [], []]


def test_learn_command_runs_svm_on_point_file(helly, tmp_path):
    file = tmp_path / "points.csv"
    file.write_text("name,x,y,label\na,0,0,0\nb,0,2,0\nc,0.5,1,1\nd,3,1,1\ne,0.25,7,\n")
    fit = json.loads(helly("learn", file, "--learner", "svm", "--json").out)
    assert fit["halfspace"] == {"normal": [4, 0], "bias": -1} and fit["positive"] == ["c", "d", "e"]
    assert [example["point"] for example in fit["kept"]] == ["a", "b", "c"]
    named = json.loads(helly("learn", file, "--learner", "svm", "--ranges", "halfspaces", "--json").out)["concept"]
    assert hs.read(file, ranges="halfspaces").listed()[named] == {"c", "d", "e"}
    run = helly("learn", file, "--sample", "a=1,b=1,c=0,d=1")
    assert run.status == 2 and "a=1, b=1, c=0, d=1" in run.err


def test_ignored_labels_are_reported_only_if_user_gives_sample(caplog):
    point_set = hs.PointSet([0, 1, 2], labels=[1, 0, 1])
    with pytest.raises(hs.InputError, match="not realizable"):
        hs.learn(point_set)
    assert not caplog.messages
    with pytest.raises(hs.InputError, match="not realizable"):
        hs.learn(point_set, {0: 0, 1: 1, 2: 0})
    assert caplog.messages == ["learn ignores the labels of the points, because a sample was given"]


def test_svm_gives_same_output_with_library_calls_in_child_process():
    in_child = SolverParams(learners=LearnerParams(max_in_process_work=0))
    point_set = next(each for each in generate_slabs(40, 0) if len(hs.learn(each).kept) == 3)
    expected, actual = hs.learn(point_set), hs.learn(point_set, params=in_child)
    assert (actual.halfspace, actual.kept) == (expected.halfspace, expected.kept)


def test_svm_in_high_dimension_stops_at_time_limit():
    """Each exact linear system takes many seconds in flint, which cannot be interrupted."""
    points = np.random.default_rng(0).normal(size=(1500, 750))
    fit = hs.learn(hs.PointSet(points, labels=points[:, 0] > 0), time_limit=2)
    assert fit.status == "stopped" and fit.seconds < 6


@pytest.mark.parametrize("ranges", [name for name in RANGE_FAMILIES if name != "halfspaces"])
def test_svm_rejects_other_range_families(ranges):
    space = hs.RangeSpace(hs.PointSet([(0, 0), (1, 0), (0, 1)], labels=[0, 1, 1]), ranges)
    for run in (
        lambda: hs.learn(space, learner="svm"),
        lambda: hs.simulate(space, "svm"),
        lambda: stable_scheme("svm", space),
    ):
        with pytest.raises(hs.InputError, match="svm learns halfspaces"):
            run()
    assert hs.learn(space, {}).learner == "erm"
