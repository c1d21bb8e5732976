"""The MkDocs hook and the griffe extension that mkdocs.yml loads."""

import inspect
import re

import griffe

from helly_solver.queries.functions import load_query_function
from helly_solver.specs.registry import QUERIES

DOCTEST = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)
SIGNATURES = {
    f"{function.__module__}.{function.__name__}": inspect.signature(function)
    for function in map(load_query_function, QUERIES)
}


def on_page_content(html: str, **_: object) -> str:
    """Unescape the pipes in code in table cells. GitHub needs the backslash, and Python-Markdown would print it."""
    return re.sub(r"<td>.*?</td>", lambda cell: cell[0].replace("\\|", "|"), html)


def convert_parameter(parameter: inspect.Parameter) -> griffe.Parameter:
    default = None if parameter.default is parameter.empty else repr(parameter.default)
    return griffe.Parameter(parameter.name, kind=griffe.ParameterKind[parameter.kind.name.lower()], default=default)


class ReferenceExtension(griffe.Extension):
    def on_object(self, *, obj: griffe.Object, **_: object) -> None:
        """Fence each doctest, which Markdown would otherwise read as a block quote."""
        if obj.docstring:
            obj.docstring.value = DOCTEST.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)

    def on_function(self, *, func: griffe.Function, **_: object) -> None:
        """Give a query its public signature. griffe unwraps the function and finds that of the implementation."""
        if signature := SIGNATURES.get(func.path):
            func.parameters = griffe.Parameters(*map(convert_parameter, signature.parameters.values()))
