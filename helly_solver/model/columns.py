"""The meaning of each column of a table of points, from its title. Point files and pandas frames share this rule."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from typing import Literal, NamedTuple

from helly_solver.runtime.errors import InputError, format_value

Role = Literal["name", "weight", "cost", "label"]

TITLES_BY_ROLE: dict[Role, tuple[str, ...]] = {
    "name": ("name", "names", "id", "index", "point", "node", "no", "no.", "nr", "#", "unnamed: 0"),
    "weight": ("weight", "weights"),
    "cost": ("cost", "costs"),
    "label": ("label", "labels", "class"),
}
ROLES = {title: role for role, titles in TITLES_BY_ROLE.items() for title in titles}
EXTENT_TITLES = (  # of boxes or intervals
    {"left", "right"}, {"left", "top"}, {"left", "bottom"}, {"start", "end"}, {"min", "max"}, {"lo", "hi"},
    {"low", "high"}, {"lower", "upper"},
)  # fmt: skip
MAX_TITLES_SHOWN = 8

_AFFIX = "coordinates?|coords?|position|pos|min|max|start|end|lo|low|hi|high"
_CARTESIAN = re.compile(rf"(|.*[^a-z]|[pc]|{_AFFIX})([xyz])(|[^a-z].*|{_AFFIX})")
_GEOGRAPHIC = re.compile(r"(|.*[^a-z])(lat|latitude|lon|long|lng|longitude|east|easting|north|northing)(|[^a-z].*)")
_IDENTIFIER = re.compile(r"(?i:.*[ _.](id|no|nr|index))|.*[a-z]I[dD]")
_NUMBERED = re.compile(r"(\D*)(\d{1,9})")


class ColumnLayout(NamedTuple):
    """Column indices."""

    coordinates: list[int]  # in the order of the axes
    roles: dict[Role, int]
    ignored: list[int]  # for the caller to report


def assign_columns(
    titles: Sequence[str],
    text_indices: Collection[int] = (),
    selection: Sequence[Hashable] | None = None,
    option: str = "--columns",
) -> ColumnLayout:
    """Return the meaning of each column, or raise an `InputError` that names `option` if there are two readings.

    A missing title is "". `text_indices` are the columns that contain text and not numbers. `selection` lists the
    coordinates, each by its title or by its number from 1.

    >>> assign_columns(["city", "y", "x", "Weight", "note"], text_indices=[0, 4])
    ColumnLayout(coordinates=[2, 1], roles={'weight': 3, 'name': 0}, ignored=[4])
    """
    keys = [title.strip().lower() for title in titles]
    selected = None if selection is None else resolve_selection(titles, selection, option)
    roles: dict[Role, int] = {}
    for index, key in enumerate(keys):
        if key in ROLES and index not in (selected or ()):
            if ROLES[key] in roles:
                count = sum(ROLES.get(other) == ROLES[key] for other in keys)
                raise InputError(f"{count} columns give the {ROLES[key]}: rename or delete all but one")
            roles[ROLES[key]] = index
    others = [index for index in range(len(keys)) if index not in roles.values() and index not in (selected or ())]
    is_row_index = bool(keys) and not keys[0] and any(keys)
    if others[:1] == [0] and (is_row_index or (0 in text_indices and not is_axis_title(titles[0]))):
        roles.setdefault("name", others.pop(0))
    if selected is None:
        numeric = [index for index in others if index not in text_indices or is_axis_title(titles[index])]
        if "weight" in roles and "height" in keys and not any(is_axis_title(titles[index]) for index in numeric):
            raise InputError(f"weight beside height may be a coordinate or the measure: list the axes with {option}")
        selected = [numeric[rank] for rank in _order_axes([titles[index].strip() for index in numeric], option)]
    if not selected:
        raise InputError("there is no column of coordinates")
    return ColumnLayout(selected, roles, sorted(set(others) - set(selected)))


def resolve_selection(titles: Sequence[str], selection: Sequence[Hashable], option: str = "--columns") -> list[int]:
    """Return the indices of the columns that `selection` lists by title or by number from 1."""
    selected = []
    for text in (str(item).strip() for item in selection):
        matches = [index for index, title in enumerate(titles) if title.strip() == text]
        matches = matches or [index for index, title in enumerate(titles) if title.strip().lower() == text.lower()]
        if not any(title.strip().isdigit() for title in titles):  # otherwise a number is a title
            matches = matches or [index for index in range(len(titles)) if str(index + 1) == text]
        if len(matches) != 1:
            columns = _join_titles(titles) if any(titles) else f"1 to {len(titles)}"
            raise InputError(f"{option}: {format_value(text)} matches {len(matches)} columns; they are {columns}")
        if matches[0] in selected:
            raise InputError(f"{option} repeats the column {format_value(text)}")
        selected += matches
    return selected


def is_axis_title(title: str) -> bool:
    return _parse_axis(title) is not None


def _parse_axis(title: str) -> tuple[str, str] | None:
    """Return the axis that a title names and the rest of the title, such as ("x", "pos_?") for "pos_x"."""
    text = re.sub("(?<=[a-z])(?=[A-Z])", "_", title.strip()).lower()
    match = _GEOGRAPHIC.fullmatch(text) or _CARTESIAN.fullmatch(text)
    return (match[2], f"{match[1]}?{match[3]}") if match else None


def _order_axes(titles: list[str], option: str) -> list[int]:
    """Return the indices of the titles in the order of the axes, if they are one coordinate system or name no axis."""
    indices = range(len(titles))
    numbered = [_NUMBERED.fullmatch(title.lower()) for title in titles]
    stems = Counter(match[1] for match in numbered if match)
    numbers = [int(match[2]) for match in numbered if match]
    if len(stems) == 1 and len(set(numbers)) == len(titles):
        return sorted(indices, key=numbers.__getitem__)
    axes = [axis for axis in map(_parse_axis, titles) if axis]
    if len({name for name, _ in axes}) == len(titles) and len({(len(name) == 1, rest) for name, rest in axes}) == 1:
        return sorted(indices, key=axes.__getitem__) if len(axes[0][0]) == 1 else list(indices)
    has_extents = any(extents <= {title.lower() for title in titles} for extents in EXTENT_TITLES)
    if axes or has_extents or any(map(_IDENTIFIER.fullmatch, titles)) or max(stems.values(), default=0) > 1:
        raise InputError(
            f"the columns {_join_titles(titles)} are not the axes of one coordinate system: "
            f"select the coordinates with {option}"
        )
    return list(indices)


def _join_titles(titles: Sequence[str]) -> str:
    return ", ".join(map(format_value, titles[:MAX_TITLES_SHOWN])) + ", ..." * (len(titles) > MAX_TITLES_SHOWN)
