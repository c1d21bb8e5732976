"""The Hypergraph Interchange Format, schema 0.1.0. Nodes are points, edges are concepts, and weights are costs."""

import json
import logging
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter

from helly_solver.formats.documents import (
    DecimalLiteral,
    Document,
    describe_value,
    parse_document,
    require_keys,
    require_names,
    require_type,
    require_unicode,
)
from helly_solver.formats.format import Format
from helly_solver.formats.numerals import NameEncoder, poll_items
from helly_solver.formats.serialization import format_sets, list_rows, list_texts
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.names import NameIndex
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

log = logging.getLogger(__name__)

Record = dict[str, Document]

KEYS = ("network-type", "metadata", "incidences", "nodes", "edges")
RECORD_KEYS = {  # required and optional
    "incidences": (("edge", "node"), ("weight", "direction", "attrs")),
    "nodes": (("node",), ("weight", "attrs")),
    "edges": (("edge",), ("weight", "attrs")),
}
NETWORK_TYPES = ("undirected", "directed", "asc")


def build_class(document: Document, params: ReadParams) -> ConceptClass:
    require_keys(document, ["incidences"], KEYS, "a HIF file")
    network_type = require_type(document.get("network-type", "undirected"), str, "network-type")
    if network_type not in NETWORK_TYPES:
        raise InputError(f"network-type must be one of {', '.join(NETWORK_TYPES)}, got {format_value(network_type)}")
    name = require_type(document.get("metadata", {}), dict, "metadata").get("name")
    name = name if isinstance(name, str) else ""
    (incidences, annotated), (nodes, _), (edges, _) = (_parse_records(document, key) for key in RECORD_KEYS)
    is_directed = network_type == "directed" and any("direction" in record for record in annotated)
    if params.directed or (is_directed and params.directed is None):
        raise InputError("a directed hypergraph is not a class: give --no-directed to merge each head with its tail")
    points, members, costs = _parse_ids("node", nodes, incidences)
    concepts, owners, concept_costs = _parse_ids("edge", edges, incidences)
    require_unicode(chain(points, concepts, [name]))
    if network_type == "asc":
        log.warning("this is a simplicial complex: only the faces that it lists are concepts")
    if any(_get_weight(record) is not None for record in annotated):
        log.warning("ignored the weights of the incidences, which do not affect the sets")
    sets = SetSystem.from_pairs(owners, members, len(concepts), len(points))
    return ConceptClass.from_set_system(
        sets, points, concepts, name=name or None, costs=costs, concept_costs=concept_costs
    )


def serialize_class(concepts: ConceptClass, file_name: str) -> Iterator[str]:
    quote = json.JSONEncoder(ensure_ascii=False).encode
    names, indices = list_rows(concepts)
    nodes = [f'"node": {quote(x)}}}' for x in poll_items(list_texts(concepts.point_names))]
    edges = [f'{{"edge": {quote(name)}' for name in poll_items(names)]
    rows = zip(edges, format_sets(concepts.sets, indices, nodes, "\n"), strict=True)
    incidences = (f"{edge}, " + row.replace("\n", f",\n    {edge}, ") for edge, row in rows if row)
    metadata = {"name": concepts.name} if concepts.name else {}
    yield f'{{\n  "network-type": "undirected",\n  "metadata": {quote(metadata)}'
    yield from _format_list("nodes", (f"{{{node}" for node in nodes))
    yield from _format_list("edges", (f"{edge}}}" for edge in edges))
    yield from _format_list("incidences", incidences)
    yield "\n}\n"


def _format_list(key: str, records: Iterable[str]) -> Iterator[str]:
    yield f',\n  "{key}": ['
    yield from (f"{',' if index else ''}\n    {record}" for index, record in enumerate(records))
    yield "\n  ]"


def _parse_records(document: Record, key: str) -> tuple[list[Record], list[Record]]:
    """Return the validated records under `key`, and those of them that have an optional key."""
    required, optional = RECORD_KEYS[key]
    records, required_keys, annotated = require_type(document.get(key, []), list, key), set(required), []
    for number, record in enumerate(poll_items(records), 1):
        if type(record) is dict and record.keys() == required_keys:
            continue
        description = f"record {number} of {key}"
        require_keys(record, required, required + optional, description)
        require_type(record.get("attrs", {}), dict, f"attrs in {description}")
        if type(weight := record.get("weight", 0)) not in (int, DecimalLiteral):
            raise InputError(f"the weight in {description} must be a number, got {describe_value(weight)}")
        if (direction := record.get("direction", "head")) not in ("head", "tail"):
            raise InputError(f"the direction in {description} must be head or tail, got {describe_value(direction)}")
        annotated.append(record)
    return records, annotated


def _parse_ids(
    key: str, declared: list[Record], incidences: list[Record]
) -> tuple[tuple[str, ...], Array, list[str] | None]:
    """Return the names of all nodes or all edges, the index of the one in each incidence, and their costs."""
    ids = list(map(itemgetter(key), poll_items(chain(declared, incidences))))
    require_names(ids, f"the {key} ids")
    encoder = NameEncoder[str | int]()
    indices = encoder.encode_names(ids)
    names = tuple(list_texts(NameIndex(key, encoder.names)))
    weights: dict[int, str] = {}
    for index, record in zip(indices[: len(declared)].tolist(), declared, strict=True):
        if (weight := _get_weight(record)) is not None and weights.setdefault(index, weight) != weight:
            raise InputError(f"the {key} {format_value(names[index])} has two weights")
    has_costs = bool(set(weights.values()) - {"1", "1.0"})
    return names, indices[len(declared) :], [weights.get(k, "1") for k in range(len(names))] if has_costs else None


def _get_weight(record: Record) -> str | None:
    weight = record.get("weight", record["attrs"].get("weight") if "attrs" in record else None)
    return str(weight) if type(weight) in (int, DecimalLiteral) else None


FORMAT = Format(lambda text, params: build_class(parse_document(text), params), ("directed",), serialize_class)
