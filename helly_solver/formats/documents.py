"""JSON, parsed strictly and with exact numbers."""

import json
import json.decoder
import json.scanner
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from helly_solver.formats.files import split_blocks
from helly_solver.formats.numerals import poll_items, split_batches
from helly_solver.model.limits import require_at_most
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError, format_value

T = TypeVar("T")
Document = Any  # a value from the json module, which `require_type` narrows

MAX_CONTAINERS = 30_000_000
MAX_ATOMIC_LENGTH = 1 << 24  # characters that the C parser gets at once, since it cannot be cancelled
SLICE_BOUNDARY = re.compile(r"[\]}],")
TYPE_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "a string", bool: "true or false"}


@dataclass(frozen=True, repr=False, slots=True)
class DecimalLiteral:
    """A number with a decimal point or an exponent, as it was written."""

    text: str

    def __repr__(self) -> str:
        return self.text


class _Decoder(json.JSONDecoder):
    """Parses the large containers of a document in parts, and polls for cancellation between the parts."""

    def __init__(self, max_atomic_length: int) -> None:
        parse_decimal = lru_cache(1 << 12)(DecimalLiteral)
        super().__init__(object_pairs_hook=_build_object, parse_float=parse_decimal, parse_constant=parse_decimal)
        self._scan_atomically = json.scanner.make_scanner(self)  # type: ignore[arg-type]
        self._max_atomic_length, self._depth, self._next_poll_index = max_atomic_length, 0, 0
        self.scan_once = self._scan_value

    def _scan_value(self, text: str, start: int) -> tuple[Document, int]:
        if start >= self._next_poll_index:
            poll_cancellation()
            self._next_poll_index = start + (1 << 16)
        closer, limit = {"[": "]", "{": "}"}.get(text[start : start + 1]), start + self._max_atomic_length
        if not closer or len(text) <= limit:
            return self._scan_atomically(text, start)
        end = text.find(closer, start, limit)
        if end >= 0 and (self._depth > 1 or max(text.find(opener, start + 1, end) for opener in "[{") < 0):
            return self._scan_atomically(text, start)
        if sliced := self._scan_slices(text, start, closer):
            return sliced
        self._depth += 1
        if closer == "]":
            result = json.decoder.JSONArray((text, start + 1), self._scan_value)  # type: ignore[attr-defined]
        else:
            result = json.decoder.JSONObject((text, start + 1), True, self._scan_value, None, _build_object)  # type: ignore[attr-defined]
        self._depth -= 1
        return result

    def _scan_slices(self, text: str, start: int, closer: str) -> tuple[Document, int] | None:
        """Parse a container in slices that end at `],` or `},`, or return None if one ends inside a value."""
        opener, step = text[start], self._max_atomic_length // 16
        items: list[Document] = []
        while True:
            poll_cancellation()
            boundary = SLICE_BOUNDARY.search(text, start + 1 + step, start + 1 + 2 * step)
            end = boundary.end() - 1 if boundary else start + 1 + 2 * step
            source = opener + text[start + 1 : end] + (closer if boundary else "")
            try:
                value, length = self._scan_atomically(source, 0)
            except (json.JSONDecodeError, StopIteration):
                return None
            if not value:  # it may follow a trailing comma
                return None
            items += value.items() if opener == "{" else value
            if length < len(source) or not boundary:
                return _build_object(items) if opener == "{" else items, start + length
            start = end


def parse_document(text: str, max_atomic_length: int = MAX_ATOMIC_LENGTH) -> Document:
    if len(text) > MAX_CONTAINERS:
        container_count = sum(block.count("[") + block.count("{") for block in split_blocks(text))
        require_at_most(container_count, MAX_CONTAINERS, "lists and objects")
    try:
        return _Decoder(max_atomic_length).decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: not JSON: {error.msg}") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a number has too many digits") from None


def require_type(value: object, expected_type: type[T], description: str) -> T:
    if not isinstance(value, expected_type):
        raise InputError(f"{description} must be {TYPE_NAMES[expected_type]}, got {describe_value(value)}")
    return value


def require_keys(record: object, required: Iterable[str], allowed: Collection[str], description: str) -> None:
    keys = require_type(record, dict, description)
    for key in keys:
        if key not in allowed:
            raise InputError(f"{description} has the unknown key {format_value(key)}; it may have {', '.join(allowed)}")
    for key in required:
        if key not in keys:
            raise InputError(f"{description} lacks the key {format_value(key)}")


def require_names(values: Collection[object], description: str) -> None:
    """A name must be a string or an integer."""
    if not set(map(type, poll_items(values))) <= {str, int}:
        invalid = next(value for value in values if type(value) not in (str, int))
        raise InputError(f"{description}: a name must be a string or an integer, got {describe_value(invalid)}")


def require_unicode(names: Iterable[str]) -> None:
    """A JSON escape can denote half of a surrogate pair, which cannot be encoded in any output."""
    try:
        for batch in split_batches(names):
            "".join(batch).encode()
    except UnicodeEncodeError as error:
        raise InputError(f"a name contains {error.object[error.start]!a}, which is not a character") from None


def describe_value(value: object) -> str:
    if isinstance(value, dict | list):
        return TYPE_NAMES[type(value)]
    return json.dumps(value) if value is None or isinstance(value, bool) else format_value(value)


def _build_object(pairs: list[tuple[str, Document]]) -> dict[str, Document]:
    record = dict(pairs)
    if len(record) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {format_value(repeated)} is repeated")
    return record
