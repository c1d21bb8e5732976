"""Classes given by words of 0 and 1, chosen or random."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from helly_solver.families.builders import create_named_class
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.limits import require_shape
from helly_solver.model.rationals import Number, parse_integer, parse_rational
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.errors import InputError, format_value


def rotations(words: str | Iterable[str]) -> ConceptClass:
    """The cyclic rotations of some words, as in words=00011,01011.

    >>> len(rotations("0101,0011"))
    6
    """
    items = [word.strip() for word in words.split(",")] if isinstance(words, str) else words
    word_list = list(items) if isinstance(items, Iterable) else []
    if not word_list or not all(isinstance(word, str) and word and not word.strip("01") for word in word_list):
        raise InputError(f"words must be like 00011,01011, got {format_value(words)}")
    n = len(word_list[0])
    if any(len(word) != n for word in word_list):
        raise InputError("the words differ in length")
    require_shape(n, n * len(word_list), n * "".join(word_list).count("1"))
    rows, ones = np.nonzero(np.array(list(map(list, word_list))) == "1")
    steps = np.arange(n)[:, None]
    sets = SetSystem.from_pairs((rows * n + steps).ravel(), ((ones + steps) % n).ravel(), n * len(word_list), n)
    return create_named_class(f"rotations words={','.join(word_list)}", sets.take_sets(sets.group_duplicates()[0]))


def warmuth() -> ConceptClass:
    """Warmuth's class: VC dimension 2 and recursive teaching dimension 3.

    >>> warmuth()
    <ConceptClass 'warmuth': 5 points, 10 concepts>
    """
    return replace(rotations("00011,01011"), name="warmuth")


def random(n: int, m: int, p: Number = "1/2", seed: int = 0) -> ConceptClass:
    """m draws of a concept that contains each of n points with probability p.

    Equal draws become one concept.

    >>> random(40, 300, seed=1)
    <ConceptClass 'random n=40 m=300 p=1/2 seed=1': 40 points, 300 concepts>
    """
    n, m, probability, seed = (
        parse_integer(n, "n", 1),
        parse_integer(m, "m", 1),
        parse_rational(p, "p"),
        parse_integer(seed, "seed"),
    )
    if not 0 <= probability <= 1:
        raise InputError(f"p must be from 0 to 1, got {format_value(str(p))}")
    expected = int(n * m * probability)
    require_shape(n, m, expected)
    # The gaps between the ones of the matrix are geometric, so the time is linear in the number of incidences.
    rng, cells = np.random.default_rng(seed), np.array([-1])
    while float(probability) and cells[-1] < n * m:
        gaps = rng.geometric(float(probability), expected + expected // 100 + 100).clip(1, n * m + 1)
        cells = np.append(cells, cells[-1] + np.cumsum(gaps))
    cells = cells[1 : np.searchsorted(cells, n * m)]
    return create_named_class(
        f"random n={n} m={m} p={probability} seed={seed}", SetSystem.from_pairs(cells // n, cells % n, m, n)
    )
