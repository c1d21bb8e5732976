"""Seeded inputs for the property tests."""

import os
from itertools import combinations, product
from pathlib import Path

import numpy as np

from helly_solver import ConceptClass

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
SCALE = int(os.environ.get("HELLY_TEST_SCALE", "1"))  # multiplies the number of random cases


def generate_matrices(count, points=6, concepts=12, seed=0):
    """Small Boolean matrices of every density, often with equal, opposite and constant columns."""
    rng = np.random.default_rng(seed)
    for _ in range(count * SCALE):
        n, m = rng.integers(1, points + 1), rng.integers(1, concepts + 1)
        matrix = rng.random((m, n)) < rng.choice([0.15, 0.3, 0.5, 0.5, 0.8])
        if rng.random() < 0.3:
            matrix[:, rng.integers(n)] = matrix[:, rng.integers(n)] ^ (rng.random() < 0.5)
        yield matrix


def generate_classes(count, points=6, concepts=12, seed=0):
    """Half are stored against a base that is not empty, as a class around a target is."""
    for index, matrix in enumerate(generate_matrices(count, points, concepts, seed)):
        if index % 2:
            yield ConceptClass.from_matrix(matrix ^ matrix[-1], base=matrix[-1].copy())
        else:
            yield ConceptClass.from_matrix(matrix)


def generate_arrangement_class(n, d, seed):
    """The cells of n random hyperplanes in R^d, found around their vertices: a maximum class."""
    planes, cells = np.random.default_rng(seed).normal(size=(n, d + 1)), []
    for chosen in map(list, combinations(range(n), d)):
        row = planes[:, :d] @ np.linalg.solve(planes[chosen, :d], planes[chosen, d]) > planes[:, d]
        for row[chosen] in product((False, True), repeat=d):
            cells.append(row.copy())
    return ConceptClass.from_matrix(cells)


def list_rows(concepts):
    """A class as a list of tuples of labels."""
    return [tuple(row) for row in concepts.matrix().astype(int).tolist()]
