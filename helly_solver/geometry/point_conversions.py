"""Coordinates, names and labels from Python objects. An object with two plausible readings is rejected."""

from __future__ import annotations

import logging
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set, Sized
from itertools import chain

import numpy as np

from helly_solver.model.columns import ROLES, Role, assign_columns, is_axis_title
from helly_solver.model.conversions import Foreign, is_instance_of, is_missing
from helly_solver.model.names import NameIndex, parse_names
from helly_solver.model.rationals import parse_rational
from helly_solver.model.samples import Example, parse_label, parse_sample
from helly_solver.runtime.arrays import Array
from helly_solver.runtime.errors import InputError, format_value

log = logging.getLogger(__name__)

Rows = Array | list[Sequence[object]]  # an array has integers or finite or infinite doubles
Attributes = dict[Role, Foreign]

COLUMNS_OPTION = "PointSet(..., columns=[...])"
TEXT_SAMPLE_SIZE = 1_000  # cells that decide whether a column contains text


def convert_points(source: Foreign, given: Attributes, columns: Iterable[Hashable] | None) -> tuple[Rows, Attributes]:
    """Return a private copy of the coordinates, and the attributes in `given` completed by those in `source`."""
    given = {role: value for role, value in given.items() if value is not None}
    _require_supported_type(source)
    if not hasattr(source, "items") and not isinstance(source, np.ndarray | Set):
        source = np.asarray(source) if hasattr(source, "__array__") else list(source)
    if isinstance(given.get("name"), Set | Mapping) or not isinstance(given.get("name", ()), Iterable):
        raise InputError(f"names must be a list in the order of the points, got {format_value(given['name'])}")
    if "name" in given and not isinstance(given["name"], str):
        given["name"] = _list_values(given["name"])
    own: Attributes = {}
    if (table := _list_columns(source, columns is not None)) is not None:
        rows, own = _convert_table(table, given, parse_names(columns))
        if is_instance_of(source, "pandas", "DataFrame"):
            own.setdefault("name", source.index.tolist())
    elif columns is not None:
        raise InputError(f"columns needs a frame, a structured array or a mapping, got {type(source).__name__}")
    elif isinstance(source, Mapping):
        own["name"] = given["name"] = _list_point_keys(source, given.get("name"))
        rows = _convert_rows([source[name] for name in own["name"]])
    elif is_instance_of(source, "pandas", "Series"):
        rows, own["name"] = _convert_rows(source.to_numpy()), source.index.tolist()
    else:
        rows = _convert_rows(_order_set(source, given) if isinstance(source, Set) else source)
    attributes = own | given
    _validate_names(attributes.get("name", ()), own.get("name", ()), rows)
    return rows, attributes


def _require_supported_type(source: Foreign) -> None:
    kind = type(source).__name__
    if hasattr(source, "tocoo"):
        raise InputError(f"the coordinates are a sparse {kind}: pass its toarray()")
    if is_instance_of(source, "networkx", "Graph"):
        raise InputError("the coordinates are a graph: pass networkx.get_node_attributes(graph, 'pos')")
    if hasattr(source, "columns") and not is_instance_of(source, "pandas", "DataFrame"):
        raise InputError(f"the coordinates are a {kind} that is not from pandas: pass its to_pandas()")
    is_collection = isinstance(source, Iterable) or hasattr(source, "__array__")
    if isinstance(source, str | bytes) or hasattr(source, "listed") or not is_collection:
        advice = "; hs.read reads a file" * isinstance(source, str)
        raise InputError(f"expected a row of coordinates for each point, not {kind}{advice}")


def _list_columns(source: Foreign, has_selection: bool) -> list[tuple[str, Array]] | None:
    """Return the titled columns of a table. Each keeps its own type, so that integers beside floats stay exact."""
    if is_instance_of(source, "pandas", "DataFrame"):
        return [
            (str(title), column.to_numpy(object, na_value=np.nan) if column.hasnans else column.to_numpy())
            for title, column in source.items()
        ]
    if isinstance(source, np.ndarray) and source.dtype.names:
        return [(title, source[title]) for title in source.dtype.names]
    if isinstance(source, list) and source and hasattr(source[0], "_fields"):
        if any(getattr(row, "_fields", None) != source[0]._fields for row in source):
            raise InputError("the points are named tuples with different fields")
        source, has_selection = dict(zip(source[0]._fields, zip(*source, strict=True), strict=True)), True
    if isinstance(source, Mapping) and has_selection:
        return [(str(title), np.fromiter(_list_row(column), object)) for title, column in source.items()]
    return None


def _convert_table(
    table: list[tuple[str, Array]], given: Attributes, selection: list[Hashable] | None
) -> tuple[Rows, Attributes]:
    """A string in `given` that is the title of a column is removed from `given`, and selects that column."""
    if len({column.shape for _, column in table}) != 1 or table[0][1].ndim != 1:
        raise InputError("a table of points needs columns of equal length, with one number in each cell")
    references = {role: value for role, value in given.items() if isinstance(value, str) and value in dict(table)}
    own: Attributes = {role: dict(table)[given.pop(role)] for role in references}
    table = [entry for entry in table if entry[0] not in references.values() or entry[0] in (selection or ())]
    text_indices = [index for index, (_, column) in enumerate(table) if _is_text(column)]
    layout = assign_columns([title for title, _ in table], text_indices, selection, COLUMNS_OPTION)
    for index in layout.ignored if selection is None else ():
        log.warning("ignored the column %s, which contains no number", format_value(table[index][0]))
    axes = [table[index][1] for index in layout.coordinates]
    if selection is not None:
        axes = [axis * 1 if axis.dtype == bool else axis for axis in axes]
    is_uniform = len({axis.dtype for axis in axes}) == 1
    stack = np.ma.column_stack if any(hasattr(axis, "mask") for axis in axes) else np.column_stack
    rows = _convert_rows(stack(axes) if is_uniform else list(zip(*axes, strict=True)))
    own = {role: table[index][1] for role, index in layout.roles.items()} | own
    return rows, {role: _list_values(column) for role, column in own.items()}


def _is_text(column: Array) -> bool:
    def is_number(cell: object) -> bool:
        try:
            return parse_rational(cell) is not None
        except InputError:
            return False

    if column.dtype.kind not in "OSU":
        return column.dtype.kind in "Mm"
    cells = column[:TEXT_SAMPLE_SIZE].tolist()
    return any(isinstance(cell, str | bytes) for cell in cells) and not any(map(is_number, cells))


def _list_point_keys(mapping: Mapping[Hashable, object], names: Sequence[Hashable] | None) -> list[Hashable]:
    """Return the keys of a mapping from names to coordinates, which must not look like a mapping to columns."""
    if names is not None:
        if len(names) != len(mapping) or not all(isinstance(name, Hashable) and name in mapping for name in names):
            raise InputError("the keys of the mapping name the points, so names must list exactly those keys")
        return list(names)
    titles = [key for key in mapping if isinstance(key, str)]
    values = [value for value in mapping.values() if isinstance(value, Sized) and not isinstance(value, str)]
    title_count = sum(is_axis_title(title) or title.strip().lower() in ROLES for title in titles)
    is_tall = any(len(value) > len(mapping) and not isinstance(value, tuple) for value in values)
    if len(titles) == len(values) == len(mapping) > 0 and (2 * title_count > len(mapping) or is_tall):
        raise InputError(
            f"the keys {format_value(titles)} may name points or columns: "
            "pass names=list(mapping) for points, or columns=[...] for the columns of coordinates"
        )
    return list(mapping)


def _order_set(points: Set[object], given: Attributes) -> list[object]:
    if given:
        raise InputError(f"a set of points has no order for the {next(iter(given))}s to follow: pass a list")
    try:
        return sorted(points)  # type: ignore[type-var]
    except TypeError:
        return sorted(points, key=repr)


def _convert_rows(source: Array | list[object] | list[tuple[object, ...]]) -> Rows:
    if isinstance(source, np.ndarray):
        if source.ndim not in (1, 2):
            raise InputError(f"coordinates need a row for each point, but the array has {source.ndim} dimensions")
        if source.dtype.kind in "MmV":
            raise InputError(f"coordinates must be numbers, got the type {source.dtype}: convert them with astype")
        if np.ma.is_masked(source):
            source = np.ma.filled(source.astype(object), np.nan)
        if source.dtype.kind == "f" and source.dtype != np.float64:  # 0.1 is 1/10 at any precision
            source = source.astype(str)
        if source.dtype.kind in "biuf" and source.size:
            return np.array(source).reshape(len(source), -1) * 1
        source = list(np.asarray(source))
    is_binary = all(isinstance(row, str) and len(row) > 1 and not row.strip("01") for row in source)
    if is_binary and len({len(str(row)) for row in source}) == 1:
        raise InputError(f"{format_value(str(source[0]))} may be a number or a row of bits: pass numbers or lists")
    rows: list[Sequence[object]] = [
        tuple(row) if type(row) is tuple or type(row) is list else _list_row(row) for row in source
    ]
    if not rows or not rows[0]:
        raise InputError("a point set needs at least one point with at least one coordinate")
    types = set(map(type, chain.from_iterable(rows)))
    if any(issubclass(kind, complex | np.complexfloating) for kind in types):
        raise InputError("a coordinate is a complex number: pass the pairs (z.real, z.imag)")
    if types <= {bool, np.bool_}:
        return [[int(bool(cell)) for cell in row] for row in rows]
    if types & {bool, np.bool_}:
        raise InputError("the coordinates mix Booleans and numbers: pass labels as labels=, or convert them with int")
    return rows


def _list_row(row: object) -> Sequence[object]:
    if isinstance(row, Set | bytes) or hasattr(row, "items"):
        advice = "a pandas frame" if hasattr(row, "items") else "tuples"
        raise InputError(f"expected a sequence of coordinates, got {format_value(row)}: pass {advice}")
    if isinstance(row, np.ndarray):
        return tuple(np.atleast_1d(row))
    return tuple(row) if isinstance(row, Iterable) and not isinstance(row, str) else (row,)


def _list_values(values: Foreign) -> list[Foreign]:
    if getattr(values, "dtype", None) in (np.float16, np.float32):
        return [float(str(value)) for value in np.asarray(values)]
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _validate_names(names: Sequence[Hashable], own_names: Sequence[Hashable], rows: Rows) -> None:
    if set(map(type, names)) <= {str} and not own_names:
        return
    if any(map(is_missing, names)):
        raise InputError("a name is missing (None or NaN): name every point with names=")
    if list(names) != list(own_names) != list(range(len(own_names))) and {*map(repr, names)} == {*map(repr, own_names)}:
        raise InputError("names renames by position, but has the existing names in another order: reindex the points")
    is_flat = len(rows[0]) == 1 and names is not own_names
    if is_flat and any(isinstance(name, float) for name in names) and list(names) != [row[0] for row in rows]:
        raise InputError("the second argument, names, contains floats: for two axes, pass list(zip(xs, ys))")


def parse_labels(labels: Foreign, names: NameIndex) -> list[Example]:
    """Return the examples of a sample, or of a label for each point. None and NaN are no label."""
    if isinstance(labels, str):
        return parse_sample(labels, names)
    if isinstance(labels, Set) or not isinstance(labels, Iterable):
        raise InputError(f"labels must be a mapping from points or a sequence, got {format_value(labels)}")
    if hasattr(labels, "items"):
        pairs = [(names.index(name), label) for name, label in labels.items()]
    elif len(pairs := list(enumerate(_list_values(labels)))) != len(names):
        raise InputError(f"{len(pairs):,} labels were given for {len(names):,} points")
    texts = [(index, str(label)) for index, label in pairs if not is_missing(label)]
    parsed = {text: parse_label(text) for text in dict.fromkeys(text for _, text in texts)}
    if parsed.keys() & {"-1", "-1.0"} and parsed.keys() & {"0", "0.0"}:
        raise InputError("labels contains both -1 and 0: use 0 and 1, with None for a point that has no label")
    return [(index, parsed[text]) for index, text in texts]
