"""A list of incidences: a concept and one of its points on each row, and optionally the cost of the concept."""

import logging
import re
from collections.abc import Sequence

import numpy as np

from helly_solver.formats.format import TABULAR_OPTIONS, Format
from helly_solver.formats.integers import compact_ids
from helly_solver.formats.numerals import Numerals, create_numerals, poll_items
from helly_solver.formats.tabular.cells import BLANK, COST_TITLES, TEXT, classify_cell, parse_costs
from helly_solver.formats.tabular.pair_list import PairList, PairSchema
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.rationals import Exact, parse_rational
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)

CONCEPT_TITLE = re.compile(r"(concept|set|subset|edge|hyperedge|object)s?([ _.]?(id|name))?")
POINT_TITLE = re.compile(r"(point|element|member|item|node|vertex|attribute)s?([ _.]?(id|name))?")
POINT_LIST = re.compile(r"[\s,;|]")
SAMPLE_SIZE = 1000


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    pairs = PairList(text, params, SCHEMA)
    cost_columns = [column for column, key in enumerate(pairs.keys) if key in COST_TITLES]
    if len(cost_columns) > 1:
        raise InputError(f"{len(cost_columns)} columns give the cost")
    names, indices = pairs.parse_rows(*cost_columns)
    (concept_ids, owners), (point_ids, members) = compact_ids(indices[:, 0]), compact_ids(indices[:, 1])
    concepts, points = _take_names(names, concept_ids), _take_names(names, point_ids)
    if params.columns is None and len(concepts) == len(indices):
        for name in filter(POINT_LIST.search, points[:SAMPLE_SIZE]):
            raise pairs.create_column_error(
                f"{format_value(name)} may be several points, which need a row each; if not"
            )
    costs = _parse_costs(names, indices[:, 2], owners, concepts, pairs.delimiter) if indices.shape[1] > 2 else None
    sets = SetSystem.from_pairs(owners, members, len(concepts), len(point_ids))
    return ConceptClass.from_set_system(sets, points, concepts, concept_costs=costs)


def _select_columns(pairs: PairList) -> list[int]:
    keys = pairs.keys
    if pairs.is_konect:
        if pairs.width > 2:
            log.warning("ignored the weights and times of the incidences, which do not affect the sets")
        return [0, 1]
    columns = [column for column in pairs.used_columns if keys[column] not in COST_TITLES]
    titled = pairs.find_titled_columns(keys)
    others = [
        cell
        for column in columns
        if titled and column not in titled
        for cell in pairs.get_cells(column, pairs.sample_rows)
    ]
    if titled and set(map(classify_cell, others)) <= {TEXT, BLANK}:  # a number may be a cost, and a label may be 0
        if others:
            log.warning("ignored the further columns, which contain only text")
        return titled
    if len(columns) != 2:
        error = pairs.create_column_error(f"besides the costs, there are {len(columns)} columns, not 2")
        raise InputError(f"{error}, followed by the column of costs if there is one")
    if POINT_TITLE.fullmatch(keys[columns[0]]) or CONCEPT_TITLE.fullmatch(keys[columns[1]]):
        raise pairs.create_column_error(f"under the header {format_value(pairs.titles)}, the point may come first")
    return columns


def _take_names(names: Sequence[str], indices: Array) -> Sequence[str]:
    if isinstance(names, Numerals):
        return create_numerals(names.values[indices])
    return tuple(names[index] for index in poll_items(indices.tolist()))


def _parse_costs(
    names: Sequence[str], cost_indices: Array, owners: Array, concepts: Sequence[str], delimiter: str
) -> list[Exact]:
    """Return the cost of each concept. Its rows must agree, and all but one may leave the cost empty."""
    distinct_pairs = compact_ids(owners * len(names) + cost_indices)[0]
    owner_list, cell_indices = (array.tolist() for array in np.divmod(distinct_pairs, len(names)))
    costs: dict[int, Exact] = {}
    for owner, cell in poll_items(
        zip(owner_list, parse_costs([names[k] for k in cell_indices], delimiter), strict=True)
    ):
        if cell:
            cost = parse_rational(cell, f"concept {format_value(concepts[owner])}: the cost")
            if costs.setdefault(owner, cost) != cost:
                raise InputError(f"the concept {format_value(concepts[owner])} has the costs {costs[owner]} and {cost}")
    for owner in sorted(set(range(len(concepts))) - costs.keys())[:1]:
        raise InputError(f"the concept {format_value(concepts[owner])} has no cost")
    return [costs[owner] for owner in range(len(concepts))]


SCHEMA = PairSchema("a (concept, point) pair", (CONCEPT_TITLE, POINT_TITLE), _select_columns, is_graph=False)
FORMAT = Format(parse_text, TABULAR_OPTIONS)
