"""What the writers share. A merged concept is written once under each of its names, so that no name is lost."""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import filterfalse, pairwise

import numpy as np

from helly_solver.formats.numerals import create_numbered_names, poll_items, split_batches
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.names import NameIndex
from helly_solver.model.rationals import Exact
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value

log = logging.getLogger(__name__)

ENTRIES_PER_BATCH = 1 << 20


def list_texts(index: NameIndex, names: Iterable[Hashable] | None = None) -> list[str]:
    """Return the text of each of `names`, which default to all names of `index` without its aliases."""
    texts: list[str] = []
    for batch in split_batches(index.names if names is None else names):
        texts += batch if set(map(type, batch)) <= {str} else map(index.to_text, batch)  # type: ignore[arg-type]
    return texts


def list_rows(concepts: ConceptClass) -> tuple[list[str], Array]:
    """Return every name of a concept, aliases last, and the index of the concept of each name."""
    names = concepts.concept_names
    indices = np.append(np.arange(len(names)), np.array(list(names.aliases.values()), np.int64))
    return list_texts(names) + list_texts(names, names.aliases), indices


def list_concept_costs(concepts: ConceptClass) -> list[Exact] | None:
    """Return the cost of each row of `list_rows`, or None if the concepts have no costs."""
    if not concepts.concept_costs:
        return None
    return [*concepts.concept_costs, *map(concepts.get_concept_cost, concepts.concept_names.aliases)]


def format_sets(sets: SetSystem, indices: Array, words: Sequence[str], separator: str) -> Iterator[str]:
    """Yield each of the sets with these indices as the words of its members."""
    word_array = np.array(list(words), object)
    step = max(1, ENTRIES_PER_BATCH * len(sets) // (len(sets.members) + len(sets) + 1))
    for first in range(0, len(indices), step):
        batch = sets.take_sets(indices[first : first + step])
        members = word_array[batch.members].tolist()
        yield from (separator.join(members[start:end]) for start, end in pairwise(batch.offsets.tolist()))


def format_dense_rows(concepts: ConceptClass, indices: Array, false_cell: bytes, true_cell: bytes) -> Iterator[str]:
    """Yield the labels of the concepts with these indices. The two cells must have the same length."""
    cells = np.array([false_cell, true_cell])
    step = max(1, ENTRIES_PER_BATCH // (len(concepts.points) + 1))
    for first in range(0, len(indices), step):
        labels = concepts.deviations.take_sets(indices[first : first + step]).to_matrix() ^ concepts.base
        yield from (row.tobytes().decode() for row in cells[labels.view(np.uint8)])


def format_id_lines(concepts: ConceptClass, ids: Sequence[str]) -> Iterator[str]:
    """Return a line of point ids for each concept, for a format that ignores empty lines."""
    for index in np.flatnonzero(concepts.sets.sizes == 0)[:1]:
        raise InputError(f"it cannot store the empty concept, {format_value(concepts.concepts[index])}")
    names = concepts.concept_names
    if names.aliases or not all(map(str.__eq__, list_texts(names), create_numbered_names(len(names)))):
        log_dropped_names("concept")
    return (f"{line}\n" for line in format_sets(concepts.sets, np.arange(len(concepts)), ids, " "))


def select_names(names: list[str], kind: str, can_store: Callable[[str], bool]) -> Sequence[str]:
    """Return `names`, or numbers in their place if one of them would not be read back unchanged."""
    for name in filterfalse(can_store, poll_items(names)):
        log_dropped_names(kind, f", since this format cannot store {format_value(name)}")
        return create_numbered_names(len(names))
    return names


def log_dropped_names(kind: str, reason: str = "") -> None:
    log.warning("dropped the %s names%s: the %ss are numbered from 1, in order", kind, reason, kind)
