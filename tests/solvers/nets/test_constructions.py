"""The net constructions: their validity, their agreement with the theorems, and the distribution of draws."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pytest
from oracles import ranges as oracle

import helly_solver as hs
from helly_solver.params import SolverParams
from helly_solver.params.nets import NetParams
from helly_solver.runtime.arrays import create_integer_array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.nets import UnhittableRangeError, construct_net
from helly_solver.solvers.nets.layers import iterate_layers
from helly_solver.solvers.nets.measure import MeasuredRanges
from helly_solver.solvers.nets.packing import GreedyPacking
from helly_solver.solvers.nets.sampling import Sampler
from helly_solver.specs.queries.net import METHODS


def build_net(method, concepts, eps, candidates=None, seed=0, **thresholds):
    candidates = np.flatnonzero(concepts.masses > 0) if candidates is None else candidates
    context = SolveContext(seed=seed, params=SolverParams(nets=NetParams(**thresholds)))
    return construct_net(method, concepts.sets, concepts.masses, Fraction(eps), candidates, context)


@pytest.mark.parametrize("method", METHODS)
def test_every_construction_gives_a_net_of_candidates(method):
    rng, infeasible_count = np.random.default_rng(0), 0
    for seed, (concepts, eps) in enumerate(oracle.generate_measured_classes(80, points=10, concepts=20)):
        ranges, measure = oracle.list_ranges_with_measure(concepts)
        candidates = np.flatnonzero(rng.random(len(concepts.points)) < 0.7 if seed % 2 else concepts.masses > 0)
        try:
            net, _ = build_net(method, concepts, eps, candidates, seed, block_size=16)
        except UnhittableRangeError as error:
            assert measure(ranges[error.index]) >= eps and ranges[error.index].isdisjoint(candidates)
            infeasible_count += 1
        else:
            assert set(net) <= set(candidates)
            assert all(r.intersection(net) for r in ranges if measure(r) >= eps)
            assert build_net(method, concepts, eps, candidates, seed)[0] == net
    assert infeasible_count


def test_layers_report_their_ranges_and_capacities():
    for concepts, eps in oracle.generate_measured_classes(60, seed=1):
        ranges, measure = oracle.list_ranges_with_measure(concepts)
        layers = build_net("layers", concepts, eps)[1]
        assert sum(layer["ranges"] for layer in layers) == sum(measure(r) >= eps for r in ranges)
        for layer in layers:
            upper = 2 ** layer["layer"] * eps
            inside = [r for r in ranges if upper / 2 <= measure(r) < upper]
            assert (layer["scale"], layer["ranges"]) == (upper / 2, len(inside))
            assert layer["union"] == measure(set().union(*inside))
            assert layer["capacity"] == oracle.compute_capacity(concepts, upper)


def test_cal_keeps_first_hits_and_sample_stops_at_last_of_them():
    for seed, (concepts, eps) in enumerate(oracle.generate_measured_classes(60, points=12, seed=2)):
        ranges, measure = oracle.list_ranges_with_measure(concepts)
        missed, drawn, kept = [r for r in ranges if measure(r) >= eps], [], []
        for x in (
            Sampler(concepts.masses, SolveContext(seed=seed)).draw_order(np.flatnonzero(concepts.masses > 0)).tolist()
        ):
            drawn += [x] if missed else []
            kept += [x] if any(x in r for r in missed) else []
            missed = [r for r in missed if x not in r]
        assert build_net("sample", concepts, eps, seed=seed)[0] == sorted(drawn)
        assert build_net("cal", concepts, eps, seed=seed)[0] == sorted(kept)


@pytest.mark.parametrize("unit", [1, 10**40])
def test_the_order_of_first_draws_follows_the_measure(unit):
    masses, trials = [1, 2, 5], 2500
    sampler = Sampler(create_integer_array([mass * unit for mass in masses]), SolveContext())
    counts = Counter(tuple(sampler.draw_order(np.arange(3)).tolist()) for _ in range(trials))
    for order in permutations(range(3)):
        a, b, c = (masses[x] for x in order)
        expected = trials * a / (a + b + c) * b / (b + c)
        assert abs(counts[order] - expected) < 4 * expected**0.5


@pytest.mark.parametrize("method", METHODS)
def test_tiny_weights_are_reached(method):
    concepts = hs.ConceptClass.from_matrix(np.eye(60), weights=[Fraction(1, 1000**i) for i in range(60)])
    assert build_net(method, concepts, Fraction(1, 10**200))[0] == list(range(60))


def test_packings_are_maximal_and_each_range_covers_a_quarter_of_its_member(kernel_mode):
    for index, (concepts, eps) in enumerate(oracle.generate_measured_classes(40, points=10, concepts=40, seed=3)):
        measure, context = oracle.list_ranges_with_measure(concepts)[1], SolveContext()
        space = MeasuredRanges(concepts.sets, concepts.masses, context)
        for layer in iterate_layers(space, eps, context):
            ranges, packing = list(map(set, layer.sets.to_lists())), GreedyPacking(layer, space, context)
            packing.assign_ranges(np.arange(len(ranges)))
            for points, member in zip(ranges, packing.assignment, strict=True):
                assert measure(points ^ ranges[member]) < layer.scale
                assert 4 * measure(points & ranges[member]) > measure(ranges[member])
            rounding = layer.scale / 2**50 if index % 5 == 4 else 0
            for a, b in combinations(set(packing.assignment), 2):
                assert measure(ranges[a] ^ ranges[b]) >= layer.scale - rounding


def test_part_ii_skips_the_sample_on_light_layers():
    layers = build_net("packing", hs.families.thresholds(64), "1/64")[1]
    doubling = max(layer["packing"] for layer in layers)
    assert {layer["part"] for layer in layers} == {"i", "ii"}
    for layer in layers:
        assert (layer["part"] == "ii") == (2 * layer["scale"] * doubling <= 1) == (layer["sampled"] == 0)
        assert layer["part"] == "i" or layer["mended"] == layer["packing"]


def test_incomplete_packing_still_gives_net():
    concepts, repaired_count = hs.families.intervals(40), 0
    for seed in range(5):
        net, layers = build_net("packing", concepts, "1/20", seed=seed, packing_work_limit=100)
        assert all(set(r) & set(net) for r in concepts.sets.to_lists() if len(r) >= 2)
        repaired_count += sum(layer["mended"] for layer in layers if not layer["maximal"])
    assert repaired_count
