"""An upper bound on the size of an independent set, for `search/branch_and_reduce.py`.

An independent set has at most one vertex in each clique of a partition. If unit propagation from each vertex of some
clique empties another clique, then the cliques involved form a conflict: they cannot all contain a vertex of the set.
Each of several disjoint conflicts lowers the bound by 1 (Li and Quan, 2010).

`solvers/clique/search.py` also propagates over a partition, but cannot share these kernels. It tests one left-over
vertex to avoid a branch, on a fixed matrix with a row for each vertex. This module refutes whole cliques, and its graph
changes at every level and is stored by word, so that degrees vectorize: bit u of `adjacent[level, u // 64, v]`.
"""

from helly_solver.runtime.arrays import Array
from helly_solver.runtime.jit import count_trailing_zeros, inline, kernel, make_bit_mask, popcount

TABLE_ROW_COUNT, MASK_ROW_COUNT = 12, 3
DEGREE, ORDER, MEMBERS, CLIQUE_INDEX, REASON = range(5)  # rows of `table` with an entry for each vertex
START, LIVE_COUNT, STAMP, QUEUE, TRACE_STAMP, CONFLICT, CONFLICT_STAMP = range(5, TABLE_ROW_COUNT)  # for each clique
UNUSED, COMMON, LIVE = range(MASK_ROW_COUNT)  # rows of `masks`


@inline
def _sort_by_degree(alive: Array, level: int, table: Array) -> int:
    count = max_degree = 0
    for w in range(alive.shape[1]):
        word = alive[level, w]
        while word:
            table[QUEUE, count] = 64 * w + count_trailing_zeros(word)
            max_degree = max(max_degree, table[DEGREE, table[QUEUE, count]])
            word &= word - 1
            count += 1
    for degree in range(max_degree + 2):
        table[START, degree] = 0
    for i in range(count):
        table[START, table[DEGREE, table[QUEUE, i]] + 1] += 1
    for degree in range(max_degree):
        table[START, degree + 1] += table[START, degree]
    for i in range(count):
        degree = table[DEGREE, table[QUEUE, i]]
        table[ORDER, table[START, degree]] = table[QUEUE, i]
        table[START, degree] += 1
    return count


@kernel
def partition_into_cliques(adjacent: Array, alive: Array, level: int, table: Array, masks: Array) -> int:
    """Partition the vertices into cliques, each grown from a vertex of minimum degree, and return their number."""
    word_count, clique_count, assigned_count = alive.shape[1], 0, 0
    for w in range(word_count):
        masks[UNUSED, w] = alive[level, w]
    for i in range(_sort_by_degree(alive, level, table)):
        v = table[ORDER, i]
        if not masks[UNUSED, v >> 6] & make_bit_mask(v):
            continue
        table[START, clique_count] = assigned_count
        for w in range(word_count):
            masks[COMMON, w] = masks[UNUSED, w]
        while v >= 0:
            table[MEMBERS, assigned_count], table[CLIQUE_INDEX, v] = v, clique_count
            assigned_count += 1
            masks[UNUSED, v >> 6] &= ~make_bit_mask(v)
            for w in range(word_count):
                masks[COMMON, w] &= adjacent[level, w, v]
            best_key = -1 << 60
            for w in range(word_count):
                word = masks[COMMON, w]
                while word:
                    u = 64 * w + count_trailing_zeros(word)
                    word &= word - 1
                    common_count = 0
                    for z in range(word_count):
                        common_count += popcount(masks[COMMON, z] & adjacent[level, z, u])
                    best_key = max(best_key, (common_count << 32) - (table[DEGREE, u] << 16) + u)
            v = best_key & 0xFFFF if best_key > -1 << 60 else -1
        clique_count += 1
    table[START, clique_count] = assigned_count
    return clique_count


@inline
def _propagate_vertex(v: int, stamp: int, adjacent: Array, level: int, table: Array, masks: Array) -> int:
    """Put v in the independent set and propagate over the UNUSED cliques. Return a clique that becomes empty, or -1."""
    for w in range(masks.shape[1]):
        masks[LIVE, w] = masks[UNUSED, w]
    table[QUEUE, 0], first, last = table[CLIQUE_INDEX, v], 0, 1
    while first < last:
        clique = table[QUEUE, first]
        if first:
            for i in range(table[START, clique], table[START, clique + 1]):
                u = table[MEMBERS, i]
                v = u if masks[LIVE, u >> 6] & make_bit_mask(u) else v
        first += 1
        table[REASON, v] = clique
        for w in range(masks.shape[1]):
            word = adjacent[level, w, v] & masks[LIVE, w]
            masks[LIVE, w] ^= word
            while word:
                u = 64 * w + count_trailing_zeros(word)
                word &= word - 1
                other, table[REASON, u] = table[CLIQUE_INDEX, u], clique
                size = table[START, other + 1] - table[START, other]
                live_count = (table[LIVE_COUNT, other] if table[STAMP, other] == stamp else size) - 1
                if not live_count:
                    return other
                table[LIVE_COUNT, other], table[STAMP, other], table[QUEUE, last] = live_count, stamp, other
                last += (live_count == 1) & (other != clique)
    return -1


@inline
def _analyze_conflict(empty_clique: int, stamp: int, conflict_stamp: int, size: int, table: Array) -> int:
    """Add the cliques that emptied `empty_clique` to the conflict, and return its new size."""
    table[QUEUE, 0], table[TRACE_STAMP, empty_clique], stack_size = empty_clique, stamp, 1
    while stack_size:
        stack_size -= 1
        clique = table[QUEUE, stack_size]
        if table[CONFLICT_STAMP, clique] != conflict_stamp:
            table[CONFLICT_STAMP, clique], table[CONFLICT, size] = conflict_stamp, clique
            size += 1
        for i in range(table[START, clique], table[START, clique + 1]):
            reason = table[REASON, table[MEMBERS, i]]
            if table[TRACE_STAMP, reason] != stamp:
                table[TRACE_STAMP, reason], table[QUEUE, stack_size] = stamp, reason
                stack_size += 1
    return size


@kernel
def can_tighten_clique_bound(
    gap: int, clique_count: int, adjacent: Array, alive: Array, level: int, table: Array, masks: Array
) -> bool:
    """Return whether `gap` disjoint conflicts are found among the cliques of the last partition."""
    for w in range(alive.shape[1]):
        masks[UNUSED, w] = alive[level, w]
    for clique in range(clique_count):
        table[STAMP, clique] = table[TRACE_STAMP, clique] = table[CONFLICT_STAMP, clique] = 0
    stamp = 0
    for clique in range(clique_count - 1, -1, -1):
        first, last = table[START, clique], table[START, clique + 1]
        if not masks[UNUSED, table[MEMBERS, first] >> 6] & make_bit_mask(table[MEMBERS, first]):
            continue
        size, conflict_stamp, table[CONFLICT, 0] = 1, stamp + 1, clique
        for i in range(first, last):
            stamp += 1
            table[TRACE_STAMP, clique] = stamp  # its vertex is an assumption, which has no reason
            empty_clique = _propagate_vertex(table[MEMBERS, i], stamp, adjacent, level, table, masks)
            size = _analyze_conflict(empty_clique, stamp, conflict_stamp, size, table) if empty_clique >= 0 else 0
            if not size:
                break
        for i in range(size):
            for j in range(table[START, table[CONFLICT, i]], table[START, table[CONFLICT, i] + 1]):
                masks[UNUSED, table[MEMBERS, j] >> 6] &= ~make_bit_mask(table[MEMBERS, j])
        gap -= size > 0
        if not gap:
            return True
    return False
