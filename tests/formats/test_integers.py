"""The tokenizer, against Python's own splitting."""

import random

import numpy as np
from samples import SCALE

from helly_solver.formats import integers


def test_tokens_agree_with_str_split():
    rng = random.Random(0)
    for _ in range(100 * SCALE):
        choices = ["0", "7", "042", "9" * 18, "9" * 19, "1.5", "é", "-3", "1x", str(rng.randrange(10**12))]
        text = "".join(rng.choice(choices) + rng.choice([" ", "\t", "\n", " \n\n"]) for _ in range(rng.randrange(40)))
        lines = {number: line.split() for number, line in enumerate(text.split("\n"), 1) if line.split()}
        tokens = integers.tokenize_text(text, block_length=32)
        assert (tokens.line_numbers.tolist(), tokens.sizes.tolist()) == (list(lines), list(map(len, lines.values())))
        assert tokens.values.tolist() == [int(w) if w.isdigit() and len(w) < 19 else -1 for w in text.split()]


def test_find_line_start_across_blocks():
    text = "".join("x" * (index % 7) + "\n" for index in range(100_000))
    starts = [0, *np.cumsum([len(line) for line in text.splitlines(keepends=True)]).tolist(), len(text)]
    for line_number in (1, 2, *range(32_760, 32_780), 100_000, 100_001, 100_002):
        assert integers.find_line_start(text, line_number) == starts[line_number - 1]


def test_compact_ids_agrees_with_numpy_on_many_sparse_ids():
    ids = np.random.default_rng(0).integers(0, 10**5, 17 * integers.BLOCK_LENGTH) * 10**9
    assert all(map(np.array_equal, integers.compact_ids(ids), np.unique(ids, return_inverse=True)))
