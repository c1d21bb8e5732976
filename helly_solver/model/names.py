"""The user's names for points or concepts, and the index of each name."""

from __future__ import annotations

import copy
import csv
import io
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property

from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError, format_value


class NameIndex:
    """Names by index. An alias is a further name of an index. `names` may be a lazy sequence.

    Results and the command line refer to a name by its text, so a lookup takes the name or its text.
    """

    def __init__(self, kind: str, names: Sequence[Hashable], aliases: Mapping[Hashable, int] | None = None) -> None:
        self.kind = kind
        self.names = names
        self.aliases = dict(aliases or {})

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        try:
            self.index(name)
        except InputError:
            return False
        return True

    def with_kind(self, kind: str) -> NameIndex:
        other = copy.copy(self)
        other.kind = kind
        return other

    def require_distinct(self) -> None:
        try:
            is_distinct = not isinstance(self.names, list | tuple) or len(set(self.names)) == len(self.names)
        except TypeError as error:
            raise InputError(f"the name of a {self.kind} must be hashable: {error}") from None
        if not is_distinct:
            repeated = next(name for name, count in Counter(self.names).items() if count > 1)
            raise InputError(f"the {self.kind} name {format_value(repeated)} is repeated")

    def index(self, name: Hashable) -> int:
        try:
            return self._indices[name] if name in self._indices else self._indices[self._names_by_text[name]]
        except (KeyError, TypeError):
            raise InputError(f"there is no {self.kind} named {format_value(name)}") from None

    def resolve_name(self, name: Hashable) -> Hashable:
        """Return the name or alias that `name` is, or is the text of."""
        self.index(name)
        return name if name in self._indices else self._names_by_text[name]

    def to_text(self, name: Hashable) -> str:
        """Return the name as a string. If two names have one text, as 5 and "5" do, the non-string gets a suffix."""
        return name if isinstance(name, str) else self._suffixed_texts.get(name) or str(name)

    def take_indices(self, indices: Iterable[int]) -> NameIndex:
        """Return the names and aliases of these distinct indices."""
        new_indices = {old: new for new, old in enumerate(indices)}
        aliases = {name: new_indices[old] for name, old in self.aliases.items() if old in new_indices}
        return NameIndex(self.kind, tuple(self.names[old] for old in new_indices), aliases)

    def merge_groups(self, representatives: Sequence[int], groups: Sequence[int]) -> NameIndex:
        """Return one index for each group, with the name of its representative. The other names become aliases."""
        aliases = {self.names[old]: new for old, new in enumerate(groups) if representatives[new] != old}
        poll_cancellation()
        aliases |= {name: groups[old] for name, old in self.aliases.items()}
        return NameIndex(self.kind, tuple(self.names[old] for old in representatives), aliases)

    @cached_property
    def _indices(self) -> dict[Hashable, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True)) | self.aliases

    @cached_property
    def _names_by_text(self) -> dict[Hashable, Hashable]:
        return {self.to_text(name): name for name in self._indices}

    @cached_property
    def _suffixed_texts(self) -> dict[Hashable, str]:
        if isinstance(self.names, range) and not self.aliases:
            return {}
        used = {name for name in self._indices if isinstance(name, str)}
        suffixed = {}
        for name in self._indices:
            if not isinstance(name, str):
                text = str(name)
                while text in used:
                    text = suffixed[name] = f"{text} ({type(name).__name__})"
                used.add(text)
        return suffixed


def split_items(text: str, delimiter: str = ",") -> list[list[str]]:
    """Return the non-empty items of each line. An item that contains the delimiter is quoted as in CSV."""
    try:
        rows = list(csv.reader(io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"not a list: {error}") from None
    return [items for row in rows if (items := [item.strip() for item in row if item.strip()])]


def parse_names(names: Iterable[Hashable] | None) -> list[Hashable] | None:
    """Return the names in an iterable, or in one string that separates them by commas.

    >>> parse_names('a, b,"c,d"')
    ['a', 'b', 'c,d']
    """
    if names is None:
        return None
    if isinstance(names, str):
        return [item for row in split_items(names) for item in row]
    if not isinstance(names, Iterable):
        raise InputError(f"expected a list of names, got {format_value(names)}")
    listed = list(names)
    if listed and all(type(name).__name__ in ("bool", "bool_") for name in listed):
        raise InputError("expected a list of names, got a Boolean mask: select the names with it")
    return listed
