"""Lines of non-negative integers, tokenized with array operations one block at a time."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from helly_solver.formats.files import substitute_pattern
from helly_solver.model.limits import MAX_INCIDENCES, require_at_most
from helly_solver.model.set_system import SetSystem
from helly_solver.runtime.arrays import Array, compute_offsets
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError, format_value

BLOCK_LENGTH = 1 << 17  # small enough for the temporary arrays to stay in the cache
MAX_DIGITS = 18  # any integer of this length fits in 63 bits
NOT_AN_INTEGER = -1
WHITESPACE = re.compile(r"[\x00- ]")


@dataclass(frozen=True)
class Tokens:
    """The tokens of a text. Row i, the i-th non-empty line, is `values[offsets[i]:offsets[i + 1]]`.

    The value of a token that is not an integer is negative: `-ord(c)` for one character c, else `NOT_AN_INTEGER`.
    """

    text: str
    values: Array
    offsets: Array
    line_numbers: Array  # of each row

    def __len__(self) -> int:
        return len(self.line_numbers)

    @cached_property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    def create_error(self, index: int, message: str) -> InputError:
        """Return an error about the token `index`, which replaces {} in `message`."""
        row = int(np.searchsorted(self.offsets, index, "right")) - 1
        line_number = self.line_numbers[row]
        line = self.text[find_line_start(self.text, line_number) : find_line_start(self.text, line_number + 1)]
        column = index - self.offsets[row]
        token = re.split(r"[\x00- ]+", f" {line}", maxsplit=column + 2)[column + 1]
        return InputError(f"line {line_number}: {message.format(format_value(token))}")

    def get_integers(self, selection: slice | Array = slice(None)) -> Array:
        """Return the selected values, which must be integers."""
        return self._get_values(selection, 0, 10**MAX_DIGITS, f"a non-negative integer of at most {MAX_DIGITS} digits")

    def get_indices(self, selection: slice | Array, id_count: int) -> Array:
        """Return the selected values, which must be ids from 1 to `id_count`, as indices from 0."""
        return self._get_values(selection, 1, id_count, f"an id from 1 to {id_count}") - 1

    def get_header(self, min_size: int, max_size: int, description: str) -> list[int]:
        """Return the integers of the first row, padded with zeros to `max_size`."""
        if not len(self) or not min_size <= self.sizes[0] <= max_size:
            raise InputError(f"line {self.line_numbers[0] if len(self) else 1}: expected the header '{description}'")
        return self.get_integers(slice(self.sizes[0])).tolist() + [0] * (max_size - self.sizes[0])

    def require_row_size(self, size: int, description: str, first_row: int = 0) -> None:
        for row in first_row + np.flatnonzero(self.sizes[first_row:] != size)[:1]:
            expected = f"{description} is {size} number{'s' * (size > 1)}"
            raise InputError(f"line {self.line_numbers[row]}: {expected}, got {self.sizes[row]}")

    def _get_values(self, selection: slice | Array, minimum: int, maximum: int, description: str) -> Array:
        poll_cancellation()
        values = self.values[selection]
        for index in np.flatnonzero((values < minimum) | (values > maximum))[:1]:
            raise self.create_error(np.arange(len(self.values))[selection][index], f"{{}} is not {description}")
        return values


def tokenize_text(text: str, *, allows_leading_zeros: bool = True, block_length: int = BLOCK_LENGTH) -> Tokens:
    """Split `text` at whitespace."""
    values, line_ends, token_count, start = [np.zeros(0, np.int64)], [], 0, 0
    while start < len(text):
        poll_cancellation()
        boundary = WHITESPACE.search(text, start + block_length, start + block_length + BLOCK_LENGTH)
        end = boundary.end() if boundary else len(text)
        if end - start > block_length + BLOCK_LENGTH:
            raise InputError(f"a token is longer than {BLOCK_LENGTH:,} characters")
        block_values, block_line_ends = _tokenize_block(text[start:end], allows_leading_zeros)
        values.append(block_values)
        line_ends.append(token_count + block_line_ends)
        token_count, start = token_count + len(block_values), end
        require_at_most(token_count, MAX_INCIDENCES, "numbers")
    offsets = np.concatenate([[0], *line_ends, [token_count]])
    rows = np.flatnonzero(offsets[1:] != offsets[:-1])
    poll_cancellation()
    return Tokens(text, np.concatenate(values), np.append(offsets[rows], token_count), rows + 1)


def _tokenize_block(text: str, allows_leading_zeros: bool) -> tuple[Array, Array]:
    """Return the value of each token, and the number of tokens before each line end."""
    characters = np.frombuffer(f" {text} ".encode(), np.uint8)
    is_in_token = characters > ord(" ")
    before, last = np.flatnonzero(is_in_token[1:] != is_in_token[:-1]).reshape(-1, 2).T.copy()
    digits = (characters - np.uint8(ord("0"))) * is_in_token
    lengths, values = last - before, np.zeros(len(last), np.int64)
    for exponent in reversed(range(min(lengths.max(initial=0), MAX_DIGITS))):
        values *= 10
        values += digits.take(np.maximum(last - exponent, before))  # the whitespace before a token counts as 0
    values[lengths > MAX_DIGITS] = NOT_AN_INTEGER
    others = np.searchsorted(last, np.flatnonzero(digits > 9))
    values[others] = np.where(lengths[others] == 1, -characters[last[others]].astype(np.int64), NOT_AN_INTEGER)
    if not allows_leading_zeros:
        values[(lengths > 1) & (digits[before + 1] == 0)] = NOT_AN_INTEGER
    return values, np.searchsorted(last, np.flatnonzero(characters == ord("\n")))


def find_line_start(text: str, line_number: int) -> int:
    """Return the index at which a line starts, or the length of `text` if it has fewer lines."""
    start, remaining = 0, line_number - 1
    while start < len(text) and remaining > (line_count := text.count("\n", start, start + BLOCK_LENGTH)):
        poll_cancellation()
        start, remaining = start + BLOCK_LENGTH, remaining - line_count
    block = text[start : start + BLOCK_LENGTH]
    return min(len(text), start + len(block) - len(block.split("\n", remaining)[-1]))


def strip_comments(text: str, markers: str, replacement: str = "") -> str:
    """Replace the content of each line that starts with one of the characters in `markers`."""
    last_index = max(map(text.rfind, markers))  # comments are mostly at the top, so the pattern can skip the rest
    if last_index < 0:
        return text
    end = text.find("\n", last_index) % (len(text) + 1)
    return substitute_pattern(rf"^[ \t]*+[{markers}].*", replacement, text[:end]) + text[end:]


def compact_ids(ids: Array) -> tuple[Array, Array]:
    """Return the distinct ids in increasing order, and the index of each of `ids` among them."""
    poll_cancellation()
    if ids.max(initial=0) <= 4 * len(ids):
        is_present = np.zeros(ids.max(initial=0) + 1, bool)
        is_present[ids] = True
        return np.flatnonzero(is_present), compute_offsets(is_present)[ids]
    if len(ids) <= 16 * BLOCK_LENGTH:
        return np.unique(ids, return_inverse=True)
    ordered = np.sort(ids)  # the one long step, and ten times faster than the argsort in np.unique
    distinct, indices = ordered[np.append(True, ordered[1:] != ordered[:-1])], np.empty(len(ids), np.int64)
    for start in range(0, len(ids), BLOCK_LENGTH):
        poll_cancellation()
        block_ids, inverse = np.unique(ids[start : start + BLOCK_LENGTH], return_inverse=True)
        indices[start : start + BLOCK_LENGTH] = np.searchsorted(distinct, block_ids)[inverse]
    return distinct, indices


def group_members(sizes: Array, members: Array, universe: int) -> SetSystem:
    """Return the sets that take `sizes[i]` consecutive members each."""
    poll_cancellation()
    return SetSystem.from_pairs(np.repeat(np.arange(len(sizes)), sizes), members, len(sizes), universe)
