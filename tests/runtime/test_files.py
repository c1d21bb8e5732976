import os

import pytest

from helly_solver.runtime.errors import InputError
from helly_solver.runtime.files import find_descriptor, write_atomically


def test_failed_write_leaves_the_previous_file(tmp_path):
    (path := tmp_path / "kept.txt").write_text("old")
    with pytest.raises(InputError, match="No space"), write_atomically(path) as temporary_path:
        temporary_path.write_text("half")
        raise OSError(28, "No space left on device")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_longest_file_name_can_be_written(tmp_path):
    with write_atomically(path := tmp_path / ("x" * 251 + ".svg")) as temporary_path:
        assert temporary_path.suffix == ".svg"
        temporary_path.write_text("new")
    assert path.read_text() == "new"


@pytest.mark.parametrize("mode", ["a", "w"])
@pytest.mark.parametrize("is_linked", [False, True])
def test_descriptor_is_continued_and_not_replaced(tmp_path, mode, is_linked):
    with (log := tmp_path / "log").open(mode) as stream:
        print("before", file=stream, flush=True)
        path = f"/dev/fd/{stream.fileno()}"
        if is_linked:
            os.symlink(path, path := tmp_path / "link")
        with write_atomically(path) as temporary_path:
            temporary_path.write_text("output\n")
        print("after", file=stream)
    assert log.read_text() == "before\noutput\nafter\n"


def test_find_descriptor_recognizes_the_standard_streams(tmp_path):
    paths = ["/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/null", tmp_path / "1"]
    assert list(map(find_descriptor, paths)) == [1, 2, 1, None, None]
