"""A CNF that is satisfiable if and only if a class has a compression scheme of size ℓ.

The variable serves(S, T) states that the realizable sample S keeps its subsample T.

- Every sample keeps some subsample, and a subsample that serves S serves each sample between the two.
- So T labels x as T + x does, if it serves that sample. It may not serve both labels of x.
- Proper: a variable for each concept that agrees with T states that T is reconstructed as it. One is true, and T then
  serves no example that refutes that concept.
- Stable: no sample keeps two subsamples. It suffices to require this of their union.

A stable scheme can be assumed to keep exactly ℓ examples of every sample that has as many: pad the kept set with the
first other examples, and reconstruct as before. That preserves stability, and removes much of the symmetry.
"""

from itertools import combinations

import numpy as np

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.context import SolveContext
from helly_solver.solvers.backends.sat import CLAUSES_PER_CHUNK, Formula
from helly_solver.solvers.chunks import iterate_chunks
from helly_solver.solvers.compression.samples import SampleSpace, SchemeTable


def is_kept_size(sizes: Array, size: int, stable: bool) -> Array:
    """Return which of `sizes` the kept set of a sample with at least `size` examples may have."""
    return sizes == size if stable else sizes <= size


class SchemeEncoding:
    def __init__(self, samples: SampleSpace, size: int, proper: bool, stable: bool, context: SolveContext) -> None:
        self.samples, self.size, self.context = samples, size, context
        self.domains = np.flatnonzero(is_kept_size(np.bitwise_count(np.arange(1 << samples.point_count)), size, stable))
        is_subset = samples.domains[:, None] & self.domains == self.domains
        self.serves = np.cumsum(is_subset).reshape(is_subset.shape) * is_subset  # by S and the domain of T; 0 is none
        self.formula = Formula(int(is_subset.sum()))
        context.raise_if_cancelled()
        self.formula.clauses += [row[row > 0].tolist() for row in self.serves[samples.sizes >= size]]
        self.kept = np.flatnonzero(is_kept_size(samples.sizes, size, stable))
        is_absent = (samples.digits[self.kept] == 0)[..., None]
        extended = samples.indices[samples.codes[self.kept, None, None] + is_absent * np.outer(samples.powers, [1, 2])]
        columns = np.searchsorted(self.domains, samples.domains[self.kept])[:, None, None]
        # By kept set, point and label: the variable which states that the kept set serves that example too.
        self.labels = np.where(is_absent & (extended >= 0), self.serves[extended, columns], 0)

        self._exclude_pairs(self.labels[..., 0], self.labels[..., 1])
        self._add_downward_closure()
        if proper:
            self._add_properness()
        if stable:
            self._add_stability()

    def decode_scheme(self, true_variables: set[int]) -> SchemeTable:
        samples, is_true = self.samples, np.zeros(self.formula.variables + 1, bool)
        is_true[list(true_variables)] = True
        subsamples = samples.restrict_samples(self.domains[is_true[self.serves].argmax(axis=1)])
        positives, domains = samples.positives.copy(), samples.domains.copy()
        positives[self.kept] |= is_true[self.labels[..., 1]] @ samples.bits
        domains[self.kept] |= is_true[self.labels].any(axis=2) @ samples.bits
        kept = np.where(samples.sizes < self.size, np.arange(len(samples)), subsamples)
        for sample in np.unique(kept):  # a consistent concept, if there is one, supplies the unconstrained labels
            consistent = samples.concepts[samples.concepts & domains[sample] == positives[sample]]
            positives[sample] = consistent[0] if len(consistent) else positives[sample]
        return SchemeTable(kept, positives)

    def _exclude_pairs(self, first: Array, second: Array) -> None:
        """Add a clause against each pair of corresponding literals of which neither is 0."""
        pairs = np.stack(np.broadcast_arrays(first, second), axis=-1).reshape(-1, 2)
        clauses = -pairs[pairs.all(axis=1)]
        for chunk in iterate_chunks(len(clauses), chunk_cells=CLAUSES_PER_CHUNK):
            self.context.raise_if_cancelled()
            self.formula.clauses += clauses[chunk].tolist()

    def _add_downward_closure(self) -> None:
        for point, reduced in enumerate(self.samples.without_point.T):
            containing = np.flatnonzero(self.samples.digits[:, point])
            self._exclude_pairs(self.serves[containing], -self.serves[reduced[containing]])

    def _add_properness(self) -> None:
        samples = self.samples
        for kept, labels in zip(self.kept, self.labels, strict=True):
            rows = samples.matrix[samples.concepts & samples.domains[kept] == samples.positives[kept]]
            selectors = self.formula.create_variables(len(rows))
            self.formula.add_clause(selectors)
            self._exclude_pairs(np.array(selectors)[:, None], np.where(rows, labels[:, 0], labels[:, 1]))

    def _add_stability(self) -> None:
        domains = self.samples.domains
        by_domain = np.split(np.argsort(domains, kind="stable"), np.cumsum(np.bincount(domains))[:-1])
        for (i, first), (j, second) in combinations(enumerate(self.domains.tolist()), 2):
            unions = by_domain[first | second]
            self._exclude_pairs(self.serves[unions, i], self.serves[unions, j])
