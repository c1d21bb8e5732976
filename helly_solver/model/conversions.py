"""Set systems from Python objects: collections, numpy arrays, scipy matrices, pandas frames and networkx graphs.

An object that has two plausible readings is rejected, with the call that selects one.
"""

from __future__ import annotations

import sys
from collections.abc import Hashable, ItemsView, Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from helly_solver.model.attributes import require_known_order
from helly_solver.model.limits import require_shape
from helly_solver.model.names import NameIndex
from helly_solver.model.rationals import Number
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.errors import InputError, format_value

if TYPE_CHECKING:
    import networkx

Foreign = Any  # an object of a library that is recognized without importing the library
Converted = tuple[SetSystem, Sequence[Hashable], Sequence[Hashable] | None]  # with the point and concept names

MATRIX_ADVICE = "use from_matrix for rows of labels"


def convert_sets(sets: Foreign, points: Iterable[Hashable] | None, options: Mapping[str, object]) -> Converted:
    """`options` are the keywords of `from_sets`."""
    point_names = _list_names(points, "points")
    concept_names: tuple[Hashable, ...] | None = None
    if is_instance_of(sets, "pandas", "DataFrame") or hasattr(sets, "tocoo"):
        raise InputError(f"from_sets got a {type(sets).__name__}: {MATRIX_ADVICE}")
    if is_instance_of(sets, "networkx", "Graph") or type(sets).__name__.endswith(("NodeView", "DegreeView")):
        raise InputError("from_sets got a graph or its nodes: pass graph.edges, or use from_graph for neighbourhoods")
    if is_instance_of(sets, "networkx.classes.reportviews", "EdgeViewABC"):
        sets = [edge[:2] for edge in sets]  # it is a mapping to attributes, and may add keys or data to each edge
    elif isinstance(sets, Mapping) or is_instance_of(sets, "pandas", "Series"):
        concept_names, sets = tuple(sets.keys()), [concept for _, concept in sets.items()]
    elif isinstance(sets, Set) and not isinstance(sets, ItemsView):
        sets = sorted(sets, key=lambda concept: repr(_list_points(concept)))
    if isinstance(sets, str | bytes) or not isinstance(sets, Iterable):
        raise InputError(f"from_sets needs a collection of concepts, got {format_value(sets)}")
    sets = list(sets)
    _require_unambiguous_strings(sets, point_names)
    if point_names is None:
        _require_unlike_records(sets)
    rows = list(map(_list_points, sets))
    try:
        names = NameIndex(
            "point", tuple(dict.fromkeys(chain.from_iterable(rows))) if points is None else point_names or ()
        )
        names.require_distinct()
    except TypeError as error:
        raise InputError(f"each concept must be a collection of hashable points: {error}") from None
    if point_names is None and any(map(is_missing, names.names)):
        raise InputError("a point is None or NaN: remove the missing values from the concepts, or list it in points")
    if point_names is None:
        require_known_order(options, names.names)
    system = SetSystem.from_lists([list(map(names.index, row)) for row in rows], len(names))
    is_repeating = len(system.members) < sum(map(len, rows))
    if point_names is None and len(names) == 2 and not isinstance(sets[0], tuple | Set):
        is_repeating |= [0, 1] in rows and [1, 0] in rows
    if len(set(map(len, rows))) == 1 and _are_labels(chain.from_iterable(rows), is_repeating):
        raise InputError(f"from_sets got rows of equal length that contain only labels: {MATRIX_ADVICE}, or pass sets")
    return system, names.names, concept_names


def _require_unambiguous_strings(concepts: list[object], point_names: Sequence[Hashable] | None) -> None:
    """A string may be one name, a row of labels, or the shorthand "abc" for a set of one-character points."""
    strings = [concept for concept in concepts if isinstance(concept, str | bytes)]
    for text in strings:
        if point_names is None:
            is_shorthand = (
                len(strings) == len(concepts) and text.isalpha() and list(str(text)) == sorted(set(str(text)))
            )
        else:
            is_shorthand = text not in point_names and not set(text) <= set("01")
        if len(text) > 1 and not (is_shorthand and isinstance(text, str)):
            raise InputError(f"the concept {format_value(text)} is a string: pass a list of points, or {MATRIX_ADVICE}")


def _require_unlike_records(concepts: list[Foreign]) -> None:
    """Reject tuples whose positions have different meanings, as those of `items()` and of weighted edges do."""
    if not concepts or not all(isinstance(concept, tuple) for concept in concepts):
        return
    if getattr(concepts[0], "_fields", ())[:1] == ("Index",):
        raise InputError(f"the tuples start with the index of a frame: pass index=False, or {MATRIX_ADVICE}")
    containers = tuple, list, Set
    if all(len(each) == 2 and isinstance(each[1], containers) > isinstance(each[0], containers) for each in concepts):
        raise InputError("each concept may be a name and its points: pass dict(...) of them, or pass sets")
    if all(
        len(each) == 3 and isinstance(each[2], int | float) and type(each[0]) is type(each[1]) is not type(each[2])
        for each in concepts
    ):
        raise InputError("each concept may be an edge and its weight: pass only the endpoints, or pass sets")


def is_missing(value: object) -> bool:
    """Whether `value` is None, NaN, or a missing value of pandas."""
    return value is None or (not isinstance(value, str | int) and str(value) in ("nan", "NaN", "<NA>", "NaT"))


def _are_labels(values: Iterator[Hashable], is_repeating: bool) -> bool:
    """Rows such as [0, 1] are valid sets of points. They are labels if they are Booleans or repeat."""
    first = next(values, None)
    if not is_repeating and not isinstance(first, bool | np.bool_):
        return False
    return all(value in (0, 1, -1, "0", "1") for value in chain([first], values))


def _list_points(concept: Foreign) -> list[Hashable]:
    if isinstance(concept, Set):
        # The iteration order of a set of strings varies between runs, and the witness would vary with it.
        return sorted(concept, key=lambda point: (0, point, "") if isinstance(point, int) else (1, 0, repr(point)))
    is_labelling = isinstance(concept, Mapping) and not all(isinstance(value, Mapping) for value in concept.values())
    if is_labelling or (is_instance_of(concept, "pandas", "Series") and concept.index.dtype.kind != "i"):
        raise InputError(
            f"the concept {format_value(concept)} maps names to values: pass a list of points, or {MATRIX_ADVICE}"
        )
    if not isinstance(concept, Iterable):
        raise InputError(f"each concept must be a collection of hashable points, got {format_value(concept)}")
    return concept.tolist() if isinstance(concept, np.ndarray) else list(concept)


def convert_matrix(
    matrix: Foreign, points: Iterable[Hashable] | None, concepts: Iterable[Hashable] | None
) -> Converted:
    point_names, concept_names = _list_names(points, "points"), _list_names(concepts, "concepts")
    columns: Sequence[Hashable] | None = None
    rows: Sequence[Hashable] | None = None
    if is_instance_of(matrix, "pandas", "DataFrame"):
        columns, rows = tuple(matrix.columns), tuple(matrix.index)
        _require_no_reordering(point_names, columns, "points")
        _require_no_reordering(concept_names, rows, "concepts")
        if point_names is None and any(str(name).strip().lower() in ("cost", "costs") for name in columns):
            raise InputError("the frame has a cost column: pass it as concept_costs=frame.pop(...), or name all points")
        values = np.asarray(matrix)
        matrix = matrix.to_numpy(object, na_value=np.nan) if values.dtype == object else values
    elif isinstance(matrix, Mapping):
        raise InputError("a mapping may contain rows or columns: pass a pandas frame, or a list of rows with concepts=")
    elif is_instance_of(matrix, "pandas", "Series"):
        rows, matrix = tuple(matrix.index), matrix.tolist()
    sets = _convert_sparse(matrix) if hasattr(matrix, "tocoo") else _convert_dense(matrix, rows, columns)
    return sets, _choose_names(point_names, columns, sets.universe), _choose_names(concept_names, rows, len(sets))


def _choose_names(given: Sequence[Hashable] | None, own: Sequence[Hashable] | None, count: int) -> Sequence[Hashable]:
    return given if given is not None else own if own is not None else range(count)


def _require_no_reordering(given: Sequence[Hashable] | None, own: Sequence[Hashable], key: str) -> None:
    if given is not None and tuple(given) != own and set(given) <= set(own) and own != tuple(range(len(own))):
        raise InputError(
            f"{key} renames by position, but has the frame's own labels in another order: reindex the frame"
        )


def _convert_dense(matrix: Foreign, rows: Sequence[Hashable] | None, columns: Sequence[Hashable] | None) -> SetSystem:
    if is_instance_of(matrix, "networkx", "Graph"):
        raise InputError("from_matrix got a graph: use from_graph")
    if isinstance(matrix, np.ma.MaskedArray):  # a masked cell is a missing value
        matrix = np.ma.filled(matrix.astype(object), np.nan)
    elif isinstance(matrix, Iterable) and not isinstance(matrix, str) and not hasattr(matrix, "__array__"):
        matrix = sorted(matrix, key=repr) if isinstance(matrix, Set) else list(matrix)
    if isinstance(matrix, list | np.ndarray) and np.ndim(matrix[:1]) == 1 and all(isinstance(r, str) for r in matrix):
        matrix = [[{"0": 0, "1": 1}.get(cell, cell) for cell in (row.split() if " " in row else row)] for row in matrix]
        matrix = np.array(matrix, object) if len(set(map(len, matrix))) == 1 else matrix
    if isinstance(matrix, list) and any(isinstance(row, Set) for row in matrix):
        raise InputError("the rows of a matrix are sequences of labels: use from_sets for sets of points")
    try:
        cells = np.asarray(matrix)
    except ValueError:
        raise InputError("the rows of the matrix differ in length") from None
    if cells.shape == (0,):
        cells = cells.reshape(0, 0)
    _require_two_dimensions(cells.shape)
    if cells.dtype == bool:
        return SetSystem.from_matrix(cells)
    is_one, is_zero = cells == 1, cells == 0
    is_label = is_one | (is_zero if is_zero.any() else cells == -1)
    if not is_label.all():
        row, column = np.argwhere(~is_label)[0].tolist()
        raise _create_cell_error(
            rows[row] if rows else row, columns[column] if columns else column, cells[row].tolist()[column]
        )
    return SetSystem.from_matrix(is_one)


def _convert_sparse(matrix: Foreign) -> SetSystem:
    _require_two_dimensions(matrix.shape)
    require_shape(matrix.shape[1], matrix.shape[0], matrix.nnz)
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    for k in np.flatnonzero(entries.data != 1)[:1]:
        raise _create_cell_error(int(entries.row[k]), int(entries.col[k]), entries.data[k].item())
    return SetSystem.from_pairs(entries.row, entries.col, *matrix.shape)


def _require_two_dimensions(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise InputError(f"a matrix must have 2 dimensions, got {len(shape)}")


def _create_cell_error(row: Hashable, column: Hashable, value: object) -> InputError:
    return InputError(
        f"row {format_value(row)}, column {format_value(column)}: {format_value(value)} is neither 0 nor 1"
    )


def convert_graph(graph: networkx.Graph) -> tuple[SetSystem, Sequence[Hashable]]:
    """Return, for each vertex, the set of vertices that dominate it, and the vertices."""
    if not is_instance_of(graph, "networkx", "Graph"):
        raise InputError(f"expected a networkx graph, not {type(graph).__name__}")
    indices = {vertex: index for index, vertex in enumerate(graph)}
    ends = np.fromiter(map(indices.__getitem__, chain.from_iterable(graph.edges())), np.int64)
    return SetSystem.from_neighbourhoods(ends[::2], ends[1::2], len(indices), graph.is_directed()), tuple(indices)


def read_node_attribute(graph: networkx.Graph, attribute: str, key: str) -> list[Number]:
    for vertex, attributes in graph.nodes(data=True):
        if attribute not in attributes:
            raise InputError(f"{key}={attribute!r} names a node attribute, but node {format_value(vertex)} lacks it")
    return [value for _, value in graph.nodes(data=attribute)]


def _list_names(names: Iterable[Hashable] | None, key: str) -> Sequence[Hashable] | None:
    if names is None:
        return None
    if not isinstance(names, Iterable) or (isinstance(names, str) and not names.isalnum() and names):
        raise InputError(f"{key} must be a list of names, got {format_value(names)}")
    return tuple(_list_points(names) if isinstance(names, Set | np.ndarray) else names)


def is_instance_of(value: object, module: str, class_name: str) -> bool:
    """Test for a library's class without importing the library, which its instance would have done already."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], class_name))
