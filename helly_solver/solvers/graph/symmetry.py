"""The symmetries of a Boolean matrix, as permutations of its rows, and the orbits and stabilizers of such a group.

A search stays exact with any subgroup, so a computed group may be too small. It is never too large.
"""

from __future__ import annotations

import logging
import random
import sys
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from helly_solver.params import DEFAULT_PARAMS
from helly_solver.params.graph import GraphParams
from helly_solver.runtime.arrays import Array, hash_integers, pack_bits
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.processes import run_program
from helly_solver.solvers.backends import bliss
from helly_solver.solvers.chunks import count_per_row, iterate_chunks, map_rows

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PermutationGroup:
    generators: Array  # one permutation per row, none of them the identity

    @classmethod
    def from_permutations(cls, permutations: Iterable[Array], degree: int) -> PermutationGroup:
        rows = np.array(list({each.tobytes(): each for each in permutations}.values()), np.int64).reshape(-1, degree)
        return cls(rows[(rows != np.arange(degree)).any(axis=1)])

    def compute_orbits(self) -> Array:
        """Return the minimum of each element's orbit."""
        minima = np.arange(self.generators.shape[1])
        while len(self.generators):
            lower = minima
            for chunk in iterate_chunks(*self.generators.shape):
                lower = np.minimum(lower, minima[self.generators[chunk]].min(axis=0))
            if (lower == minima).all():
                break
            minima = lower[lower]
        return minima

    def sample_stabilizer(
        self, element: int, rng: random.Random, params: GraphParams = DEFAULT_PARAMS.graph
    ) -> PermutationGroup:
        """Return a subgroup of the stabilizer of `element`, from random Schreier generators."""
        identity = np.arange(self.generators.shape[1])
        transversal, orbit = {element: identity}, [element]
        for point in orbit:
            poll_cancellation()
            for generator, image in zip(self.generators, self.generators[:, point].tolist(), strict=True):
                if image not in transversal:
                    transversal[image] = generator[transversal[point]]
                    orbit.append(image)
        count = min(len(self.generators), params.stabilizer_base_generators) + params.stabilizer_extra_generators
        member, schreier_generators = identity, []
        for _ in range(count):
            poll_cancellation()
            for generator in self.generators:
                member = generator[member] if rng.getrandbits(1) else member
            member = transversal[rng.choice(orbit)][member]
            schreier_generators.append(np.argsort(transversal[int(member[element])])[member])
        return PermutationGroup.from_permutations(schreier_generators, len(identity))


def find_row_symmetries(matrix: Array, context: SolveContext) -> PermutationGroup:
    """Return the permutations of the distinct rows that some permutation of the columns undoes."""
    with context.measure_solver("automorphisms", "generators") as record:
        group = _find_group(matrix, context)
        record.work += len(group.generators)
    return group


def _find_group(matrix: Array, context: SolveContext) -> PermutationGroup:
    (row_count, column_count), params = matrix.shape, context.params.graph
    sizes, trivial_group = count_per_row(matrix), PermutationGroup.from_permutations([], row_count)
    # A hash collision must not give one colour to rows of different sizes.
    colours = np.unique(_refine_colours(matrix, context) * (column_count + 1) + sizes, return_inverse=True)[1]
    if colours.max() + 1 == row_count:
        return trivial_group
    if params.pair_graph_min_aspect_ratio * row_count < column_count and row_count <= params.pair_graph_max_rows:
        # Every symmetry preserves the number of columns that two rows share. In a wide matrix that gives a far smaller
        # graph, and if all its automorphisms are symmetries of the matrix, they are the whole group.
        group = _find_pair_automorphisms(matrix, colours, context)
        if _is_symmetry_group(matrix, group):
            return group
    # Of two complementary rows, the sparser determines the other: an edge between them replaces those of the denser.
    index_by_row = {row.tobytes(): index for index, row in enumerate(map_rows(pack_bits, matrix))}
    complement = np.array([index_by_row.get(row.tobytes(), -1) for row in map_rows(lambda x: pack_bits(~x), matrix)])
    encoded = np.flatnonzero((complement < 0) | (2 * sizes <= column_count))
    if sizes[encoded].sum() > params.automorphism_max_edges:
        return trivial_group
    edge_lists = []
    for chunk in iterate_chunks(len(encoded), column_count):
        rows, columns = np.nonzero(matrix[encoded[chunk]])
        edge_lists.append(np.column_stack([encoded[chunk][rows], row_count + columns]).astype(np.int32))
    paired = np.flatnonzero(complement > np.arange(row_count))
    edges = np.concatenate([*edge_lists, np.column_stack([paired, complement[paired]])], dtype=np.int32)
    return _find_automorphisms(colours, np.zeros(column_count, np.int64), edges, context)


def _find_pair_automorphisms(matrix: Array, colours: Array, context: SolveContext) -> PermutationGroup:
    """Use a vertex for each pair of rows, coloured by the number of columns that they share."""
    words, pairs, shared_counts = map_rows(pack_bits, matrix), np.triu_indices(len(matrix), 1), []
    for row in words:
        context.raise_if_cancelled()
        shared_counts.append(np.bitwise_count((words & row).view(np.uint64)).sum(axis=1))
    pair_colours = np.unique(np.array(shared_counts)[pairs], return_inverse=True)[1]
    edges = np.column_stack([np.concatenate(pairs), np.tile(len(matrix) + np.arange(len(pair_colours)), 2)])
    return _find_automorphisms(colours, pair_colours, edges, context)


def _is_symmetry_group(matrix: Array, group: PermutationGroup) -> bool:
    def sort_columns(rows: Array) -> Array:
        words = map_rows(lambda columns: pack_bits(np.ascontiguousarray(columns)), rows.T)
        return words[np.lexsort(words.T)]

    original = sort_columns(matrix)
    return all(np.array_equal(sort_columns(matrix[generator]), original) for generator in group.generators)


def _find_automorphisms(colours: Array, other_colours: Array, edges: Array, context: SolveContext) -> PermutationGroup:
    """Return the group of a graph, acting on its first vertices. They have `colours`, which no other vertex shares."""
    degree = len(colours)
    header = np.array([degree + len(other_colours), degree])
    graph = np.concatenate([header, colours, degree + other_colours, edges.ravel()], dtype=np.int32)
    process = run_program(context.token, [sys.executable, "-P", bliss.__file__], graph.tobytes())
    if process.returncode:
        log.warning("BLISS ended with status %d, so the search continues without symmetry", process.returncode)
        return PermutationGroup.from_permutations([], degree)
    return PermutationGroup.from_permutations(np.frombuffer(process.stdout, np.int32).reshape(-1, degree), degree)


def _refine_colours(matrix: Array, context: SolveContext) -> Array:
    """Return row colours that every symmetry preserves. In most classes they are distinct, so the group is trivial."""

    def multiply_vector(rows: Array, vector: Array) -> Array:
        return map_rows(lambda chunk: np.einsum("ij,j->i", chunk, vector), rows)

    colours = np.zeros(len(matrix), np.int64)
    for _ in range(context.params.graph.refinement_rounds):
        context.raise_if_cancelled()
        column_hashes = multiply_vector(matrix.T, hash_integers(colours))
        hashes = multiply_vector(matrix, hash_integers(column_hashes)) + hash_integers(colours, salt=1)
        previous_maximum, colours = colours.max(), np.unique(hashes, return_inverse=True)[1]
        if colours.max() in (previous_maximum, len(matrix) - 1):
            break
    return colours
