"""The JSON format of this package, which is the only one that stores everything in a class."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from helly_solver.formats.documents import (
    Document,
    describe_value,
    parse_document,
    require_keys,
    require_names,
    require_type,
    require_unicode,
)
from helly_solver.formats.files import add_error_context
from helly_solver.formats.format import Feature, Format
from helly_solver.formats.numerals import NameEncoder, create_numbered_names, poll_items, split_batches
from helly_solver.formats.serialization import format_sets, list_concept_costs, list_rows, list_texts
from helly_solver.model.attributes import require_known_order
from helly_solver.model.concept_class import ConceptClass
from helly_solver.model.names import NameIndex
from helly_solver.model.rationals import encode_rational
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.reading import ReadParams

KEYS = ("format", "name", "points", "concepts", "weights", "candidates", "costs", "base", "empty_range_exempt")
FORMAT_2_KEYS = ("concept_costs",)
MAX_PLAIN_INCIDENCES = 5_000_000  # up to this, the concepts are written in full even if a base would be shorter

encode_json = partial(json.dumps, ensure_ascii=False, default=encode_rational)


def parse_text(text: str, params: ReadParams) -> ConceptClass:
    """Parse an instance or a HIF file. They share the suffix .json, and no key."""
    document = parse_document(text)
    if isinstance(document, dict) and "concepts" not in document and {"incidences", "nodes"} & document.keys():
        from helly_solver.formats import hif

        return hif.build_class(document, params)
    if params.directed is not None:
        raise InputError(f"--{'no-' * (not params.directed)}directed does not apply to the format json")
    return build_class(document)


def build_class(document: Document) -> ConceptClass:
    require_keys(document, ["concepts"], KEYS + FORMAT_2_KEYS, "an instance")
    version = document.get("format", 1)
    if isinstance(version, dict | list) or str(version) not in ("1", "1.0", "2", "2.0"):
        raise InputError(f"format is {describe_value(version)}, and this version reads formats 1 and 2")
    fields = {key: value for key, value in document.items() if value is not None}
    if not isinstance(rows := document["concepts"], dict | list):
        raise InputError(f"concepts must be an object or a list, got {describe_value(rows)}")
    concepts = tuple(rows) if isinstance(rows, dict) else create_numbered_names(len(rows))
    rows = list(rows.values()) if isinstance(rows, dict) else rows
    declared_points = _parse_names(fields["points"], "points") if "points" in fields else None
    points, sets = _parse_sets(rows, concepts, declared_points)
    if declared_points is None:
        _require_unambiguous_points(fields, rows, points)
    name = require_type(fields.get("name", ""), str, "name")
    require_unicode(chain(map(str, points.names), concepts, [name]))
    base = np.zeros(len(points), bool)
    base[_find_indices(fields.get("base", []), points, "base")] = True
    if "candidates" in fields:
        fields["candidates"] = [points.names[x] for x in _find_indices(fields["candidates"], points, "candidates")]
    return ConceptClass.from_set_system(
        sets,
        points.names,
        concepts,
        base=base,
        name=name or None,
        weights=_check_numbers(fields, "weights"),
        costs=_check_numbers(fields, "costs"),
        concept_costs=_check_numbers(fields, "concept_costs"),
        candidates=fields.get("candidates"),
        empty_range_exempt=require_type(fields.get("empty_range_exempt", False), bool, "empty_range_exempt"),
    )


def serialize_class(
    concepts: ConceptClass, file_name: str, max_plain_incidences: int = MAX_PLAIN_INCIDENCES
) -> Iterator[str]:
    points, deviations = list_texts(concepts.point_names), concepts.deviations
    base = np.flatnonzero(concepts.base)
    incidence_count = len(deviations.members) + len(deviations) * len(base) - 2 * int(deviations.degrees[base].sum())
    uses_base = incidence_count > max(max_plain_incidences, 4 * len(deviations.members))
    names, indices = list_rows(concepts)
    concept_costs = list_concept_costs(concepts)
    yield f'{{\n  "format": {1 if concept_costs is None else 2},\n'
    if concepts.name is not None:
        yield f'  "name": {encode_json(concepts.name)},\n'
    yield from _format_field("points", points, list)
    for key, keys, numbers in (
        ("weights", points, concepts.weights),
        ("costs", points, concepts.costs),
        ("concept_costs", names, concept_costs),
    ):
        if numbers is not None:
            yield from _format_field(key, zip(keys, numbers, strict=True), dict)
    if concepts.candidates is not None:
        yield from _format_field("candidates", map(points.__getitem__, concepts.candidates.tolist()), list)
    if concepts.empty_range_exempt:
        yield '  "empty_range_exempt": true,\n'
    if uses_base:
        yield from _format_field("base", map(points.__getitem__, base.tolist()), list)
    quote = json.JSONEncoder(ensure_ascii=False).encode
    words = [quote(point) for point in poll_items(points)]
    rows = format_sets(deviations if uses_base else concepts.sets, indices, words, ", ")
    yield '  "concepts": {'
    for index, (name, row) in enumerate(zip(names, rows, strict=True)):
        yield f"{',' if index else ''}\n    {quote(name)}: [{row}]"
    yield "\n  }\n}\n"


def _format_field(key: str, items: Iterable[object], container_type: type) -> Iterator[str]:
    opener, closer = "[]" if container_type is list else "{}"
    yield f'  "{key}": {opener}'
    for index, batch in enumerate(split_batches(items)):
        yield ", " * (index > 0) + encode_json(container_type(batch))[1:-1]
    yield f"{closer},\n"


def _parse_sets(
    rows: list[Document], concepts: Sequence[str], declared_points: list[str] | None
) -> tuple[NameIndex, SetSystem]:
    """Return the points and the sets. The concepts are examined one by one only to locate an error."""
    try:
        if not set(map(type, rows)) <= {list}:
            raise InputError
        value_encoder, point_encoder = NameEncoder[str | int](), NameEncoder[str]()
        values = value_encoder.encode_names(chain.from_iterable(rows))
        require_names(value_encoder.names, "concepts")
        if not {0, 1}.isdisjoint(value_encoder.names):  # true and false are equal to these
            for batch in split_batches(chain.from_iterable(rows)):
                require_names(batch, "concepts")
        point_encoder.encode_names(declared_points or ())
        members = point_encoder.encode_names(map(str, value_encoder.names))[values]  # 5 is "5"
        points = NameIndex("point", point_encoder.names)
        if declared_points is not None and list(points.names) != declared_points:
            raise InputError
        poll_cancellation()
        owners = np.repeat(np.arange(len(rows)), np.fromiter(map(len, rows), np.int64, len(rows)))
        sets = SetSystem.from_pairs(owners, members, len(rows), len(points))
        if len(sets.members) < len(members):
            raise InputError
        return points, sets
    except (InputError, TypeError):  # a list or an object is not hashable
        declared = None if declared_points is None else NameIndex("point", declared_points)
        if declared is not None:
            declared.require_distinct()
        for concept, row in poll_items(zip(concepts, rows, strict=True), 1 << 10):
            if row == []:
                continue
            description = f"concept {format_value(concept)}"
            known = NameIndex("point", _parse_names(row, description)) if declared is None else declared
            _find_indices(row, known, description)
        raise


def _require_unambiguous_points(fields: dict[str, Document], rows: list[Document], points: NameIndex) -> None:
    """Reject what has a second reading in an instance without the key `points`."""
    if len(points) == 2 and [0, 1] in rows and [1, 0] in rows:
        raise InputError('the concepts [0, 1] and [1, 0] may be rows of labels: list members, and declare "points"')
    require_known_order(fields, points.names)


def _parse_names(values: object, description: str) -> list[str]:
    require_names(names := require_type(values, list, description), description)
    return list(map(str, poll_items(names)))


def _find_indices(values: object, index: NameIndex, description: str) -> list[int]:
    names = _parse_names(values, description)
    with add_error_context(description):
        if len(set(names)) < len(names):
            raise InputError(f"the {index.kind} {format_value(Counter(names).most_common(1)[0][0])} is repeated")
        return [index.index(name) for name in poll_items(names)]


def _check_numbers(fields: dict[str, Document], key: str) -> Document:
    """Return the value of `key`, which must be absent, or numbers by name or in order."""
    if (values := fields.get(key)) is None:
        return None
    if not isinstance(values, dict | list):
        raise InputError(f"{key} must be an object or a list, got {describe_value(values)}")
    for value in values.values() if isinstance(values, dict) else values:
        if isinstance(value, dict | list):
            raise InputError(f"{key} must be numbers, got {describe_value(value)}")
    return values


FORMAT = Format(parse_text, ("directed",), serialize_class, features=~Feature.NONE)
