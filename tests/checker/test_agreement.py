import numpy as np
import pytest
from samples import generate_classes

from helly_solver.checker.agreement import AgreementIndex


@pytest.mark.parametrize("thresholds", [(), (4, 3, 5), (1, 64, 1), (8, 1, 50)])
def test_agreeing_pairs_match_definition(thresholds):
    rng = np.random.default_rng(thresholds)
    for concepts in generate_classes(25, 9, 150, seed=sum(thresholds)):
        order, point_count = rng.permutation(len(concepts)), len(concepts.points)
        labels = concepts.matrix()[order]
        samples = [[(rng.integers(point_count), rng.integers(2)) for _ in range(rng.integers(5))] for _ in order]
        agrees = np.array([[all(row[x] == label for x, label in sample) for row in labels] for sample in samples])
        index = AgreementIndex(concepts, dict(zip(order.tolist(), samples, strict=True)), order, *thresholds)
        assert (index.test_pairs(*np.indices(agrees.shape).reshape(2, -1)) == agrees.ravel()).all()
        for later_only, expected in ((True, np.triu(agrees, 1)), (False, agrees & ~np.eye(len(order), dtype=bool))):
            blocks = index.iterate_pairs(np.arange(len(order)), later_only=later_only)
            pairs = sorted(pair for block in blocks for pair in np.transpose(block).tolist())
            assert pairs == np.argwhere(expected).tolist()
