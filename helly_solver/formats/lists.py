"""Names and samples in options: separated by commas, or in the file that `@FILE` names."""

from helly_solver.formats.documents import Document, parse_document, require_names, require_type
from helly_solver.formats.files import add_error_context, get_display_name, read_text
from helly_solver.model.names import parse_names, split_items
from helly_solver.model.samples import list_examples
from helly_solver.runtime.errors import InputError, format_value


def read_names(text: str) -> list[str]:
    """Return the names in `text`, which are separated by commas and quoted as in CSV, or those in `@FILE`.

    A file has names between commas, semicolons, tabs or line ends, or is JSON: a list, or a result with points.

    >>> read_names('a, b,"c,d"')
    ['a', 'b', 'c,d']
    """
    if not text.startswith("@"):
        return list(map(str, parse_names(text) or ()))
    content = read_text(text[1:])
    with add_error_context(get_display_name(text[1:])):
        if not _is_json(content):
            return [item for row in _split_rows(content) for item in row]
        names = require_type(_parse_saved_list(content, "points"), list, "the names")
        require_names(names, "the list")
        return list(map(str, names))


def read_sample(text: str) -> list[tuple[str, int]]:
    """Return the examples in `text`, such as `a=1,b=0`, or those in `@FILE`.

    A file may also have a point and its label on each line, or be JSON: a sample, or a result with one.

    >>> read_sample("a=1, b=no")
    [('a', 1), ('b', 0)]
    """
    if not text.startswith("@"):
        return _parse_examples(text)
    content = read_text(text[1:])
    with add_error_context(get_display_name(text[1:])):
        if _is_json(content):
            return _parse_examples(_parse_saved_list(content, "sample"))
        rows = _split_rows(content)
        if rows and len(rows[0]) == 2 and rows[0][1].lower() == "label":
            del rows[0]
        return _parse_examples([item for row in rows for item in _split_examples(row)])


def _split_rows(content: str) -> list[list[str]]:
    return split_items(content, max(",;\t", key=content.count))


def _is_json(content: str) -> bool:
    return content.lstrip().startswith(("[", "{"))


def _parse_saved_list(content: str, key: str) -> Document:
    document = parse_document(content)
    if isinstance(document, dict) and "query" in document and "witness" in document:
        document = document["witness"]
        if not isinstance(document, dict) or key not in document:
            raise InputError(f"the witness of this result has no key {format_value(key)}")
    return document[key] if isinstance(document, dict) and isinstance(document.get(key), list) else document


def _split_examples(row: list[str]) -> list[str] | list[list[str]]:
    """A row is one point and its label, or any number of items such as a=1."""
    if len(row) == 1 and all("=" in word[1:-1] for word in row[0].split()):
        return row[0].split()
    if len(row) == 1 and "=" not in row[0]:
        row = row[0].rsplit(maxsplit=1)
    return [row] if len(row) == 2 and "=" not in row[1] else row


def _parse_examples(sample: object) -> list[tuple[str, int]]:
    examples = list_examples(sample)
    require_names([point for point, _ in examples], "the sample")
    return [(str(point), label) for point, label in examples]
