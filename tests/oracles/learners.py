"""The learners and compression schemes as the papers define them, without optimizations.

A class is a list of tuples of labels, and a sample a list of (point, label).
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement, count, product
from math import prod

from flint import fmpq, fmpq_mat
from oracles.stars import enumerate_samples, is_realizable
from pysat.formula import IDPool
from pysat.solvers import Glucose4


def list_consistent(rows, sample):
    return [h for h, row in enumerate(rows) if all(row[x] == label for x, label in sample)]


def find_erm(rows, sample):
    return list_consistent(rows, sample)[0]


def find_projection(rows, voters, k):
    ones = [sum(column) for column in zip(*(rows[h] for h in voters), strict=True)]
    v = len(voters)
    binding = [(x, int(2 * one > v)) for x, one in enumerate(ones) if k * min(one, v - one) < v]
    return next(iter(list_consistent(rows, binding)), None)


def compute_projection_number(rows, max_voters):
    """Return the minimum k at which every multiset of at most `max_voters` concepts has a projection."""
    sizes = range(1, max_voters + 1)
    multisets = [each for v in sizes for each in combinations_with_replacement(range(len(rows)), v)]
    return next(k for k in count(2) if all(find_projection(rows, each, k) is not None for each in multisets))


def compute_dual_helly_number(rows):
    examples = list(product(range(len(rows[0])), (0, 1)))
    all_samples = [part for size in range(len(examples) + 1) for part in combinations(examples, size)]
    unrealizable = [set(part) for part in all_samples if not is_realizable(rows, part)]  # by increasing size
    return max(next(len(part) for part in unrealizable if part <= sample) for sample in unrealizable)


def compute_proper_distribution(rows, sample, k, extra=()):
    """Return the probability of each output of A(S; T)."""
    if len(sample) < 4:
        return {find_erm(rows, [*sample, *extra]): Fraction(1)}
    half = -(-len(sample) // 2)
    subsamples, one_call, outputs = list(combinations(sample[half:], len(sample) // 4)), Counter(), Counter()
    for subsample in subsamples:
        for h, p in compute_proper_distribution(rows, sample[:half], k, (*extra, *subsample)).items():
            one_call[h] += p / len(subsamples)
    for voters in product(one_call, repeat=k + 1):
        outputs[find_projection(rows, voters, k)] += prod(one_call[h] for h in voters)
    return outputs


def run_proper_erm(rows, sample, k):
    @cache
    def run_recursion(sample):
        if len(sample) <= k:
            return find_erm(rows, sample)
        cuts = [i * (len(sample) // (k + 1)) for i in range(k + 1)] + [len(sample)]
        return find_projection(
            rows, [run_recursion(sample[: cuts[i]] + sample[cuts[i + 1] :]) for i in range(k + 1)], k
        )

    return run_recursion(tuple(sample))


def run_majority(rows, sample):
    def list_leaves(sample, extra):
        if len(sample) <= 3:
            return [rows[find_erm(rows, sample + extra)]]
        q = len(sample) // 4
        rest, a, b, c = sample[: -3 * q], sample[-3 * q : -2 * q], sample[-2 * q : -q], sample[-q:]
        return list_leaves(rest, extra + b + c) + list_leaves(rest, extra + a + c) + list_leaves(rest, extra + a + b)

    return tuple(int(2 * sum(column) > len(column)) for column in zip(*list_leaves(sample, []), strict=True))


def find_max_margin_halfspace(points, labels):
    """Return the (normal, bias) of minimum norm with all margins at least 1, or None. Try each set of tight points."""
    rows = [[fmpq(*Fraction(value).as_integer_ratio()) for value in point] for point in points]
    signs, solutions = [2 * label - 1 for label in labels], []

    def compute_dot(one, other):
        return sum(a * b for a, b in zip(one, other, strict=True))

    for tight in (each for size in range(2, len(rows[0]) + 2) for each in combinations(range(len(rows)), size)):
        system = fmpq_mat(
            [[compute_dot(rows[i], rows[j]) for j in tight] + [1] for i in tight] + [[1] * len(tight) + [0]]
        )
        if system.det():
            *weights, bias = system.solve(fmpq_mat([[signs[i]] for i in tight] + [[0]])).entries()
            normal = [compute_dot(weights, column) for column in zip(*(rows[i] for i in tight), strict=True)]
            if all(sign * (compute_dot(normal, row) + bias) >= 1 for sign, row in zip(signs, rows, strict=True)):
                solutions.append((compute_dot(normal, normal), [Fraction(str(value)) for value in (*normal, bias)]))
    return (tuple(min(solutions)[1][:-1]), min(solutions)[1][-1]) if solutions else None


def is_sufficient(points, examples, halfspace):
    """Return whether the examples lie on the margins, and prove them maximal with unique positive weights."""
    (normal, bias), signs = halfspace, [2 * label - 1 for _, label in examples]
    rows = [points[x] for x, _ in examples]
    if [sum(a * b for a, b in zip(normal, row, strict=True)) + bias for row in rows] != signs:
        return False
    columns = [[*(sign * value for value in row), sign] for sign, row in zip(signs, rows, strict=True)] + [[*normal, 0]]
    echelon, rank = (
        fmpq_mat([[fmpq(*value.as_integer_ratio()) for value in each] for each in columns]).transpose().rref()
    )
    return rank == len(rows) and all(echelon[i, i] == 1 and echelon[i, rank] > 0 for i in range(rank))


def compute_compression_size(rows, proper, stable):
    """Definitions 13 and 14, clause for clause."""
    all_samples = [tuple(sample) for sample in enumerate_samples(len(rows[0])) if is_realizable(rows, sample)]
    for size in count():
        variable = IDPool().id
        with Glucose4() as solver:
            for sample in all_samples:
                parts = [part for length in range(size + 1) for part in combinations(sample, length)]
                solver.add_clause([variable(("keeps", sample, part)) for part in parts])
                for pair in combinations(parts, 2):
                    solver.add_clause([-variable(("keeps", sample, part)) for part in pair])
                for part, (x, label) in product(parts, sample):
                    keeps = variable(("keeps", sample, part))
                    solver.add_clause([-keeps, (2 * label - 1) * variable(("labels", part, x))])
                    if stable and (x, label) not in part:
                        shorter = tuple(example for example in sample if example[0] != x)
                        solver.add_clause([-keeps, variable(("keeps", shorter, part))])
                for row in set(product((0, 1), repeat=len(rows[0]))) - set(rows) if proper else ():
                    solver.add_clause([(1 - 2 * y) * variable(("labels", sample, x)) for x, y in enumerate(row)])
            if solver.solve():
                return size
