import io
import json
from collections import Counter

import numpy as np
from oracles import stars as oracle
from samples import generate_classes, list_rows

import helly_solver as hs
from helly_solver.params.tree_search import TreeSearchParams


def to_example_set(sample):
    return frozenset((str(example["point"]), example["label"]) for example in sample)


def test_enumeration_finds_each_hollow_star_once(kernel_mode):
    for concepts in generate_classes(60, 5, seed=2):
        expected, actual = oracle.list_hollow_stars(list_rows(concepts)), hs.hollow_stars(concepts)
        assert Counter(to_example_set(star.sample) for star in actual) == Counter(
            frozenset((str(x), label) for x, label in star) for star in expected
        )
        for star in actual:
            for example, concept in zip(star.sample, star.concepts, strict=True):
                assert [e for e in star.sample if (e["point"] in concepts[concept]) != e["label"]] == [example]
        assert hs.hollow_star(concepts, count=True).witness.sizes == Counter(map(len, expected))


def test_count_beyond_64_bits_is_exact():
    concepts = hs.ConceptClass.from_matrix(np.repeat(np.eye(30, dtype=bool), 5, axis=1))
    assert hs.hollow_star(concepts, count=True).witness.sizes[30] == 5**30


def test_thread_count_does_not_change_enumerated_stars():
    concepts, listings = hs.families.random(13, 60, "1/2", 1), []
    params = hs.SolverParams(tree_search=TreeSearchParams(sequential_phase_seconds=0))
    for threads in (1, 4):
        hs.hollow_star(concepts, all=(stream := io.BytesIO()), threads=threads, params=params)
        listings.append(Counter(to_example_set(json.loads(line)["sample"]) for line in stream.getvalue().splitlines()))
    assert listings[0] == listings[1]
    assert len(listings[0]) > 4_000
