"""The registry of file formats: how each is recognized, and the module that implements it."""

from typing import NamedTuple


class FormatSpec(NamedTuple):
    """What is known about a format without importing it, and thus without importing numpy."""

    module: str  # in `helly_solver.formats`; it defines `FORMAT`
    suffixes: tuple[str, ...] = ()  # of formats that share one, the first is chosen unless another's signature matches
    signature: str | None = None  # a regular expression for the start of a file, which no other format matches
    is_writable: bool = False


_PROBLEM_LINE = r"(?i)(\s*+c.*+\n)*+\s*+p[ \t]+({})[ \t]+[0-9]+[ \t]+[0-9]"
_CXT_HEADER = r"B[ \t]*+\n.*+\n[ \t]*+[0-9]++[ \t]*+\n[ \t]*+[0-9]++[ \t]*+\n(?![ \t]*+[01][ \t]*+(\n|\Z))"

FORMAT_SPECS = {
    "hif": FormatSpec("hif", (".hif.json", ".hif"), is_writable=True),
    "json": FormatSpec("instance", (".json",), r'\s*+\{\s*+("|\}?\s*+\Z)', is_writable=True),
    "table": FormatSpec("tabular.table", (".csv", ".tsv", ".xlsx"), is_writable=True),
    "points": FormatSpec("tabular.points"),
    "pairs": FormatSpec("tabular.pairs", (".pairs",), r"%[ \t]*+bip\b"),
    "edges": FormatSpec("tabular.edges", (".edges", ".edgelist"), r"%[ \t]*+a?sym\b"),
    "hgr": FormatSpec("hgr", (".hgr",), _PROBLEM_LINE.format("hs"), is_writable=True),
    "gr": FormatSpec("gr", (".gr",), _PROBLEM_LINE.format("ds")),
    "dimacs": FormatSpec("dimacs", (".col", ".clq", ".dimacs", ".gr"), _PROBLEM_LINE.format("edges?|col|clq|sp")),
    "metis": FormatSpec("metis", (".graph", ".metis")),
    "hmetis": FormatSpec("hmetis", (".hmetis",)),
    "mtx": FormatSpec("mtx", (".mtx",), r"(?i)\s*+%%?[ \t]*+MatrixMarket[ \t]"),
    "fimi": FormatSpec("fimi", (".dat", ".fimi"), is_writable=True),
    "orlib": FormatSpec("orlib", (".orlib",)),
    "scp": FormatSpec("scp", (".scp",)),
    "rail": FormatSpec("rail", (".rail",)),
    "steiner": FormatSpec("steiner"),
    "cxt": FormatSpec("cxt", (".cxt", ".ctx"), _CXT_HEADER, is_writable=True),
    "tsplib": FormatSpec("tsplib", (".tsp",), r"(\s*+[A-Z_]++[ \t]*+:.*+\n)++\s*+[A-Z_]+_SECTION"),
}
FORMATS = tuple(FORMAT_SPECS)
WRITABLE_FORMATS = tuple(name for name, spec in FORMAT_SPECS.items() if spec.is_writable)
