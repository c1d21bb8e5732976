import pytest

import helly_solver as hs


@pytest.fixture
def read_content(tmp_path):
    """Save text or bytes under a file name, and read the file."""

    def save_and_read(name, content, format=None, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return hs.read(tmp_path / name, format, **options)

    return save_and_read


@pytest.fixture
def describe_class():
    """Return the points of a class, and its sets under every name."""
    return lambda concepts: (
        list(concepts.points),
        {name: concepts[name] for name in (*concepts.concepts, *concepts.concept_names.aliases)},
    )
