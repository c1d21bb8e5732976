"""Enumeration of all hollow stars, counted by size or serialized as lines of text.

The search uses one example from each group of twins, so each solution represents every choice among the twins.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from helly_solver.runtime.arrays import Array, compute_offsets
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.jit import COPY_BLOCK_BYTES, copy_block, inline, kernel
from helly_solver.solvers.stars.kernel import EXAMPLE_COUNT, STAR_COUNT
from helly_solver.solvers.stars.problem import StarBounds, StarProblem
from helly_solver.solvers.stars.search import build_search_tree, count_work
from helly_solver.solvers.tree_search import SearchTree, search_tree

CHUNK_BYTES = 1 << 20


class StarBatch(NamedTuple):
    """Consecutive hollow stars: their sizes, their examples, and a private concept for each example."""

    sizes: Array
    examples: Array
    concepts: Array


def enumerate_hollow_stars(
    problem: StarProblem, bounds: StarBounds, context: SolveContext, handle_batch: Callable[[StarBatch], object]
) -> None:
    """Pass every hollow star to `handle_batch`, from any thread, and record the largest in `bounds`."""

    def drain_buffer(tree: SearchTree) -> None:
        *_, counters, sizes, output = tree.scratch
        batch = StarBatch(sizes[: counters[STAR_COUNT]], *output[:, : counters[EXAMPLE_COUNT]])
        if len(batch.sizes):
            largest = int(batch.sizes.argmax())
            if bounds.is_improvement(size := int(batch.sizes[largest])):
                examples = batch.examples[batch.sizes[:largest].sum() :][:size]
                bounds.update_incumbent(size, problem.decode_sample(examples.tolist()))
            handle_batch(batch)
        counters[STAR_COUNT] = counters[EXAMPLE_COUNT] = 0

    tree = build_search_tree(problem, context.params.stars.enumeration_buffer_size)
    search_tree(tree, bounds, context, drain=drain_buffer, solver="star-enumeration", count_steps=count_work)


class StarSizeHistogram:
    """The number of hollow stars of each size that the batches represent. It is thread-safe."""

    def __init__(self, problem: StarProblem) -> None:
        self._twin_counts = np.array([len(group) for group in problem.twins], np.int64)
        self._counts: Counter[int] = Counter()
        self._lock = threading.Lock()

    def add_batch(self, batch: StarBatch) -> None:
        totals, max_twin_count = np.bincount(batch.sizes), int(self._twin_counts.max())
        if max_twin_count > 1:
            dtype = np.int64 if max_twin_count ** (len(totals) - 1) * len(batch.sizes) < 2**63 else object
            factors, totals = self._twin_counts.astype(dtype)[batch.examples], np.zeros(len(totals), dtype)
            np.add.at(totals, batch.sizes, np.multiply.reduceat(factors, compute_offsets(batch.sizes)[:-1]))
        with self._lock:
            self._counts.update(dict(enumerate(totals.tolist())))

    def to_dict(self) -> dict[int, int]:
        with self._lock:
            return {size: count for size, count in sorted(self._counts.items()) if count}


class StarSerializer:
    """Writes each hollow star as `prefix`, its examples, `infix`, its concepts and `suffix`, with commas between items.

    `examples` has the text of each twin in each group, and `concepts` that of each concept.
    """

    def __init__(
        self, examples: Sequence[Sequence[bytes]], concepts: Sequence[bytes], prefix: bytes, infix: bytes, suffix: bytes
    ) -> None:
        self._twin_offsets = compute_offsets(np.array([len(group) for group in examples], np.int64))
        items = [text + b", " for text in (*(text for group in examples for text in group), *concepts)]
        tokens = [*items, prefix, infix, suffix]
        self._lengths = np.array([len(token) for token in tokens], np.int64)
        self._starts = compute_offsets(self._lengths)
        self._text = np.frombuffer(bytearray().join(tokens) + bytes(COPY_BLOCK_BYTES), np.uint8)

    def serialize_batch(self, batch: StarBatch, context: SolveContext) -> Iterator[memoryview]:
        """Yield chunks of complete lines. Each is valid until the next is requested."""
        max_size, mean_twin_count = int(batch.sizes.max()), self._twin_offsets[-1] / (len(self._twin_offsets) - 1)
        output = np.empty(CHUNK_BYTES + (2 * max_size + 3) * int(self._lengths.max()) + COPY_BLOCK_BYTES, np.uint8)
        cursor, twin_indices = np.zeros(2, np.int64), np.zeros(max_size, np.int64)
        tables = (self._twin_offsets, self._text, self._starts, self._lengths)
        steps = 100 * len(batch.examples) * mean_twin_count ** min(max_size, 40)
        while cursor[0] < len(batch.sizes):
            context.raise_if_cancelled()
            length = _write_lines.select_implementation(steps)(*batch, *tables, cursor, twin_indices, output)
            yield output.data[:length]


@inline
def _append_token(token: int, text: Array, starts: Array, lengths: Array, output: Array, end: int) -> int:
    start, length, copied_length = starts[token], lengths[token], 0
    while copied_length < length:  # the next token overwrites the excess
        copy_block(text, start + copied_length, output, end + copied_length)
        copied_length += COPY_BLOCK_BYTES
    return end + length


@kernel
def _write_lines(
    sizes: Array, examples: Array, concepts: Array, twin_offsets: Array, text: Array, starts: Array, lengths: Array,
    cursor: Array, twin_indices: Array, output: Array,
) -> int:  # fmt: skip
    """Fill `output` from star `cursor[0]`, whose examples start at `cursor[1]`, and return the number of bytes.

    `twin_indices` is a mixed-radix counter over the choices of twins.
    """
    end, prefix = 0, len(lengths) - 3
    while end < CHUNK_BYTES and cursor[0] < len(sizes):
        size, first = sizes[cursor[0]], cursor[1]
        end = _append_token(prefix, text, starts, lengths, output, end)
        for i in range(size):
            end = _append_token(twin_offsets[examples[first + i]] + twin_indices[i], text, starts, lengths, output, end)
        end = _append_token(prefix + 1, text, starts, lengths, output, end - 2)
        for i in range(size):
            end = _append_token(twin_offsets[-1] + concepts[first + i], text, starts, lengths, output, end)
        end = _append_token(prefix + 2, text, starts, lengths, output, end - 2)
        for i in range(size):
            twin_indices[i] += 1
            if twin_offsets[examples[first + i]] + twin_indices[i] < twin_offsets[examples[first + i] + 1]:
                break
            twin_indices[i] = 0
        else:
            cursor[0] += 1
            cursor[1] += size
    return end
