"""Each family against its definition, written out with plain sets."""

from itertools import chain, combinations, product

import pytest
from samples import ROOT

import helly_solver as hs
from helly_solver import families
from helly_solver.families.examples import generate_example_files


def list_sets(concepts):
    assert not concepts.concept_names.aliases
    return sorted(map(tuple, concepts.sets.to_lists()))


def normalize_sets(collections):
    return sorted(tuple(sorted(each)) for each in collections)


def list_blocks(sizes):
    return [range(sum(sizes[:i]), sum(sizes[: i + 1])) for i in range(len(sizes))]


def list_subsets_up_to(points, d):
    return list(chain.from_iterable(combinations(points, size) for size in range(d + 1)))


@pytest.mark.parametrize("n", range(1, 8))
def test_elementary_families_match_definitions(n):
    runs = [range(a, b) for a, b in combinations(range(n + 1), 2)]
    assert list_sets(families.singletons(n)) == normalize_sets(combinations(range(n), 1))
    assert list_sets(families.singletons(n, empty=True)) == normalize_sets(list_subsets_up_to(range(n), 1))
    assert list_sets(families.thresholds(n)) == normalize_sets(range(t, n) for t in range(n + 1))
    assert list_sets(families.intervals(n)) == normalize_sets([*runs, ()])
    assert list_sets(families.generate("intervals", n=n, empty="false")) == normalize_sets(runs)
    assert (
        list_sets(families.powerset(n))
        == list_sets(families.at_most(n, n + 5))
        == normalize_sets(list_subsets_up_to(range(n), n))
    )
    for k in range(n + 1):
        assert families.subsets(n, k).sets.to_lists() == list(map(list, combinations(range(n), k)))
        assert list_sets(families.at_most(n, k)) == normalize_sets(list_subsets_up_to(range(n), k))


@pytest.mark.parametrize("n", range(1, 5))
def test_cube_families_match_definitions(n):
    cube = list(product((0, 1), repeat=n))
    odd = [[i for i, x in enumerate(cube) if sum(map(min, a, x)) % 2] for a in cube]
    terms = product(((0,), (1,), (0, 1)), repeat=n)
    assert list_sets(families.parities(n)) == normalize_sets(odd)
    assert list_sets(families.monomials(n)) == normalize_sets(
        [(), *(map(cube.index, product(*term)) for term in terms)]
    )
    assert len(families.cube_halfspaces(n)) == [4, 14, 104, 1882][n - 1]


@pytest.mark.parametrize("q", [2, 3, 4, 5, 8, 9])
def test_projective_plane_lines_intersect_once(q):
    lines = list(map(set, list_sets(families.projective_plane(q))))
    assert len(lines) == len(set().union(*lines)) == q * q + q + 1
    assert {len(line) for line in lines} == {q + 1}
    assert {len(a & b) for a, b in combinations(lines, 2)} == {1}


@pytest.mark.parametrize(("d", "k"), list(product((2, 3, 4), (2, 3, 5))))
def test_lower_bound_constructions_match_definitions(d, k):
    parts = list_blocks(range(d - 1, k + d - 1))
    all_points = set().union(*parts)
    large = [all_points - set(block) | set(kept) for block in parts for kept in combinations(block, d - 1)]
    assert list_sets(families.proper_lower_bound(d, k)) == normalize_sets(large)
    small = [(x, *rest) for x in range(k) for rest in list_subsets_up_to(range(k, k + d - 1), d)]
    assert list_sets(families.proper_lower_bound_small(d, k)) == normalize_sets(small)
    parts = list_blocks([size + d - 1 for size in (k, k, 2 * k, 2 * k)])
    ranges = chain.from_iterable(combinations(block, len(block) - d + 1) for block in parts)
    assert list_sets(families.net_lower_bound(d, k, 2, 2)) == normalize_sets(ranges)


def test_nearly_full_concepts_stay_sparse():
    assert len(families.proper_lower_bound(2, 252).deviations.members) < 6_000_000


@pytest.mark.parametrize("n", range(1, 6))
def test_halfspaces_cannot_separate_simplex_from_centroid(n):
    missing = set(list_subsets_up_to(range(n + 2), n + 2)) - set(list_sets(families.simplex_centroid(n)))
    assert missing == {tuple(range(n + 1)), (n + 1,)}


def test_rotations_match_definition():
    words = {word[i:] + word[:i] for word in ("00011", "01011") for i in range(5)}
    assert list_sets(families.warmuth()) == normalize_sets([x for x in range(5) if word[x] == "1"] for word in words)
    assert list_sets(families.rotations(["0101", "1010"])) == [(0, 2), (1, 3)]


def test_random_classes_follow_the_seed_and_the_density():
    first, repeated, other = (families.random(200, 300, "0.3", seed).matrix() for seed in (1, 1, 2))
    assert (first == repeated).all() and (first != other).any()
    assert abs(first.mean() - 0.3) < 0.01 and abs(first[-1].mean() - 0.3) < 0.15
    assert [families.random(3, 2, p).sets.to_lists() for p in (0, "1e-300", 1)] == [[[]], [[]], [[0, 1, 2]]]


@pytest.mark.parametrize("name", sorted(families.FAMILIES.keys() - {"warmuth", "rotations"}))
def test_invalid_or_oversized_parameters_are_rejected(name):
    keys = [word[:-1] for word in families.format_usage(name).split()[1:] if word.endswith("=")]
    for value in ("1e900", "1e9999999999", 10**8, -1, "2.5", "many"):
        for key in keys:
            large_n = {"n": 10**6} if name in ("subsets", "at-most") else {}  # else a large k or d is harmless
            with pytest.raises(hs.InputError, match=name):
                families.generate(name, **dict.fromkeys(keys, 2) | large_n | {key: value})


@pytest.mark.parametrize(
    "arguments", ["nothing", "subsets n=5", "warmuth n=1", "powerset 3", "powerset n=1 n=2", "projective-plane q=6"]
)
def test_generate_rejects_invalid_usage(helly, arguments):
    run = helly("generate", *arguments.split())
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)


def test_example_instances_are_current():
    assert {path.name: path.read_text() for path in (ROOT / "instances").iterdir()} == dict(generate_example_files())


def test_examples_never_replace_a_file_that_differs(helly, tmp_path):
    assert helly("examples", tmp_path).status == helly("examples", tmp_path).status == 0
    (tmp_path / "fano.json").write_text("mine")
    assert helly("examples", tmp_path).status == 2
    assert (tmp_path / "fano.json").read_text() == "mine"
