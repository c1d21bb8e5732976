"""`check` recomputes the upper bound of the capacity."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from samples import generate_matrices

import helly_solver as hs
from helly_solver.checker.documents import create_class_view, parse_result
from helly_solver.checker.queries.capacity import check_witness


def compute_capacity(matrix, weights, eps):
    measures = np.array([Fraction(mass, sum(weights)) for mass in matrix @ weights])
    scales = {max(eps, measure) for measure in measures}
    unions = {scale: Fraction(matrix[measures <= scale].any(axis=0) @ weights, sum(weights)) for scale in scales}
    return max(1, *(union / scale for scale, union in unions.items()))


def test_upper_bound_is_accepted_exactly_if_it_is_true():
    rng, rejected_count = np.random.default_rng(1), 0
    for index, matrix in enumerate(generate_matrices(60, 8, 12, seed=1)):
        weights = rng.integers(0, 4, matrix.shape[1]).astype(object) * (10**30 if index % 5 == 0 else 1)
        weights[0] += 1
        source, eps = hs.ConceptClass.from_matrix(matrix, weights=weights.tolist()), Fraction(1, 2 + index % 11)
        result, expected = hs.capacity(source, eps), compute_capacity(matrix, weights, eps)
        report = hs.check(source, result)
        assert report.complete and report.lower == report.upper == expected
        document = result.to_dict()
        false = replace(parse_result(create_class_view(source, document), document), upper=expected - Fraction(1, 1000))
        assert check_witness(replace(false, is_solver_check=True)).upper is None
        if expected > 1:
            rejected_count += 1
            with pytest.raises(hs.CheckError, match="is above"):
                check_witness(false)
    assert rejected_count > 10
