"""Names and samples in `@FILE`."""

import pytest

from helly_solver.formats import lists


@pytest.mark.parametrize(
    ("names", "sample"),
    [
        ("a,b c\n", "a=1,b c=0"),
        ("\ufeffa\r\n\r\nb c\r\n", "a = yes\r\nb c=no\r\n"),
        ("a;b c", "point;label\na;1\nb c;-1\n"),
        ("a\tb c", "a 1\nb c 0\n"),
        ("a\nb c", "a=1\nb c=0"),
        ('["a", "b c"]', '{"a": 1, "b c": false}'),
        (
            '{"query": "net", "witness": {"points": ["a", "b c"]}}',
            '{"query": "star", "witness": {"sample": [{"point": "a", "label": 1}, {"point": "b c", "label": 0}]}}',
        ),
    ],
)
def test_names_and_samples_are_read_in_every_layout(tmp_path, names, sample):
    (tmp_path / "names").write_bytes(names.encode())
    (tmp_path / "sample").write_bytes(sample.encode())
    assert lists.read_names(f"@{tmp_path / 'names'}") == ["a", "b c"]
    assert lists.read_sample(f"@{tmp_path / 'sample'}") == [("a", 1), ("b c", 0)]
