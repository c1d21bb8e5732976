"""The small files that the manual uses."""

from collections.abc import Iterator
from pathlib import Path

from helly_solver import families
from helly_solver.formats import serialize_class
from helly_solver.model.concept_class import ConceptClass
from helly_solver.runtime.errors import InputError
from helly_solver.runtime.files import write_atomically
from helly_solver.runtime.paths import FilePath

PLANE_CSV = """name,x,y
a,0,0
b,4,0.5
c,8,0
d,1.5,2.5
e,5,3
f,9,3.5
g,0.5,5
h,3.5,5.5
i,7,6
j,2,8
k,5.5,8.5
l,9,8
"""


def generate_example_files() -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each example."""
    classes = {
        "warmuth": families.warmuth(),
        "thresholds": families.thresholds(6),
        "intervals": families.intervals(6),
        "singletons": families.singletons(5),
        "powerset": families.powerset(4),
        "parities": families.parities(3),
        "monomials": families.monomials(3),
        "subsets": families.subsets(6, 2),
        "fano": families.projective_plane(2),
        "proper-lower-bound": families.proper_lower_bound(2, 4),
        "net-lower-bound": families.net_lower_bound(2, 2, 1, 2),
        "weighted": ConceptClass.from_sets(
            {"left": "ab", "middle": "bcd", "right": "def", "ends": "af", "odd": "ace", "last": "f"},
            points="abcdef",
            name="six ranges with weights and costs",
            weights=["1/4", "1/8", "1/8", "1/4", "1/8", "1/8"],
            costs=[3, 1, 1, 2, 1, 2],
        ),
    }
    yield from ((f"{name}.json", serialize_class(concepts)) for name, concepts in classes.items())
    yield "plane.csv", PLANE_CSV


def write_examples(directory: FilePath = "instances", *, overwrite: bool = False) -> list[Path]:
    """Write the examples into a directory. Without `overwrite`, nothing is written if a file there differs."""
    files = {Path(directory, name): text.encode() for name, text in generate_example_files()}
    try:
        for path, content in files.items():
            if not overwrite and path.exists() and path.read_bytes().replace(b"\r\n", b"\n") != content:
                raise InputError(f"{path} differs from the example, so nothing was written: choose another directory")
        Path(directory).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot write: {error.strerror}") from None
    for path, content in files.items():
        if overwrite or not path.exists():
            with write_atomically(path) as temporary_path:
                temporary_path.write_bytes(content)
    return list(files)
