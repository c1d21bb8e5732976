"""Parsing and validating the JSON form of a result. Every key is either checked later, or known to claim nothing."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from helly_solver.checker.inputs import AnyCheckInput, CheckInput, require
from helly_solver.model.class_view import LazyClassView
from helly_solver.model.concept_class import ClassSource, ConceptClass
from helly_solver.model.limits import MAX_RESULT_DIGITS
from helly_solver.model.names import parse_names
from helly_solver.model.rationals import normalize_rational, parse_rational
from helly_solver.model.result import RESULT_FORMAT, JsonObject
from helly_solver.model.witness import parse_witness
from helly_solver.runtime.cancellation import poll_cancellation
from helly_solver.runtime.errors import InputError, format_value
from helly_solver.specs.parameters import Flag, Proportion, encode_parameters, list_parameters, parse_parameters
from helly_solver.specs.query import VIEW_OPTIONS
from helly_solver.specs.ranges import resolve_family_name
from helly_solver.specs.reading import READING_KEYS, ReadParams
from helly_solver.specs.registry import load_spec

JsonMapping = Mapping[str, Any]  # as the `json` module reads it

REQUIRED_KEYS = ("format", "query", "parameters", "status", "value", "lower", "upper", "witness")
STATUSES = ("optimal", "stopped", "infeasible", "feasible")

# These keys describe the run and claim nothing about the instance. The last four are those of a line of `batch`.
METADATA_TYPES: dict[str, tuple[type, ...]] = {
    "engine": (str,),
    "seconds": (int, float),
    "statistics": (dict,),
    "file": (str,),
    "sha256": (str, type(None)),
    "time_limit": (int, float, type(None)),
    "asked": (dict,),
}

# A key that identifies the output of another command, and what can be checked instead.
OTHER_OUTPUTS = {
    "error": "a line of batch that records an error",
    "results": "the output of analyze; check each entry of its 'results'",
    "steps": "the output of curve; check the 'net' and 'doubling' of each of its 'steps'",
    "claims": "the output of verify; check the files that verify --certificate writes",
    "properties": "the output of structure",
    "learner": "the output of learn",
    "learners": "the output of simulate",
    "statement": "the output of hardness",
}

_WHITESPACE = re.compile(r"\s*")


def parse_documents(text: str) -> list[JsonObject]:
    """Return the objects of a JSON or JSON Lines text. A repeated key is an error, since readers disagree on it."""
    decoder, documents, end = json.JSONDecoder(object_pairs_hook=_create_object), list[JsonObject](), 0
    try:
        while (space := _WHITESPACE.match(text, end)) and (space.end() < len(text) or not documents):
            document, end = decoder.raw_decode(text, space.end())
            if not isinstance(document, dict):
                raise ValueError(f"expected an object, got {format_value(document)}")
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a result in JSON: {error}") from None
    return documents


def _create_object(pairs: list[tuple[str, object]]) -> JsonObject:
    poll_cancellation()
    if len(document := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {format_value(key)} is repeated")
    return document


def validate_result(result: object) -> None:
    """Raise `InputError` unless `result` has the keys, the types and the parameters of a result."""
    if not isinstance(result, Mapping):
        raise InputError(f"this is not a result: expected a JSON object, got {type(result).__name__}")
    for key, description in OTHER_OUTPUTS.items():
        if key in result and "witness" not in result:
            raise InputError(f"this is not a result of one query, but {description}")
    for key in REQUIRED_KEYS:
        if key not in result:
            raise InputError(f"this is not a result: it has no {key!r}")
    if type(result["format"]) is not int or result["format"] != RESULT_FORMAT:
        raise InputError(
            f"the result has format {format_value(result['format'])}, and this release reads {RESULT_FORMAT}"
        )
    for key, types in (METADATA_TYPES | {"parameters": (dict,)}).items():
        if key in result:
            _require_type(result[key], types, f"the key {key}")
    if result["query"] != "search":  # which has no spec, and validates its own parameters
        _validate_parameters(result["query"], result["parameters"])


def _validate_parameters(query: str, parameters: JsonObject) -> None:
    spec = load_spec(query)
    declared = {name: parameter.type for name, parameter in spec.parameters.items() if parameter.role == "query"}
    for name, value in parameters.items():
        if name not in (*declared, *spec.view_options, *READING_KEYS):
            raise InputError(f"{query} has no parameter {format_value(name)}")
        # Python would take the string "false" as true, and true or 1.0 as the name 1.
        if name == "dual" or isinstance(declared.get(name), Flag):
            _require_type(value, (bool,), f"the parameter {name}")
        elif name == "candidates":
            _require_type(value, (list,), f"the parameter {name}")
            for candidate in value:
                _require_type(candidate, (str, int), "an item of the parameter candidates")
        elif name not in READING_KEYS:
            numbers = (float, Fraction) if isinstance(declared.get(name), Proportion) else ()
            _require_type(value, (str, int, list, dict, type(None), *numbers), f"the parameter {name}")
    parse_parameters(ReadParams, {name: parameters[name] for name in READING_KEYS if name in parameters}, query)
    parse_parameters(spec.params, {name: parameters[name] for name in declared if name in parameters}, query)


def encode_query(query: str, arguments: JsonMapping) -> JsonObject:
    """Return the canonical JSON form of `query` with `arguments`, without the engine and the seed."""
    for name in arguments.keys() - {
        "query",
        "engine",
        "seed",
        *load_spec(query).parameters,
        *VIEW_OPTIONS,
        *READING_KEYS,
    }:
        raise InputError(f"{query} has no parameter {format_value(name)}")
    encoded: JsonObject = {"query": query}
    for params_type in (load_spec(query).params, ReadParams):
        own = {name: arguments.get(name) for name in list_parameters(params_type)}
        encoded |= encode_parameters(parse_parameters(params_type, own, query))
    if (candidates := parse_names(arguments.get("candidates"))) is not None:
        encoded["candidates"] = list(map(str, candidates))
    if arguments.get("target") is not None:
        encoded["target"] = str(arguments["target"])
    return json.loads(json.dumps(encoded | ({"dual": True} if arguments.get("dual") else {}), default=str))


def _require_type(value: object, types: tuple[type, ...], description: str) -> None:
    if not isinstance(value, types) or (isinstance(value, bool) and bool not in types):
        raise InputError(f"{description} of the result has the invalid value {format_value(value)}")


def create_class_view(concepts: ClassSource | None, result: JsonMapping) -> LazyClassView:
    """Validate `result`, and return the class that it is about."""
    validate_result(result)
    parameters = result["parameters"]
    if result["query"] == "search":
        return LazyClassView(ConceptClass.from_sets([]) if concepts is None else concepts)
    if concepts is None:
        raise InputError("only a result of search can be checked without its instance")
    ranges = getattr(concepts, "ranges", None)
    if ranges is not None and resolve_family_name(parameters.get("ranges", ranges)) != ranges:
        raise InputError(
            f"range family mismatch: the result has parameters.ranges={format_value(parameters['ranges'])}, "
            f"but the instance has ranges={ranges!r}"
        )
    view = LazyClassView(concepts, **{key: parameters[key] for key in VIEW_OPTIONS if key in parameters})
    spec = load_spec(result["query"])
    if isinstance(concepts, ConceptClass) and not spec.allows_empty_class and not len(view.listed()):
        raise InputError(f"{result['query']} needs a class with at least one concept")
    return view


def parse_result(class_view: LazyClassView, result: JsonMapping, is_solver_check: bool = False) -> AnyCheckInput:
    """Parse the bounds and the witness, and require that they are consistent with the status."""
    query, status, witness = result["query"], result["status"], result["witness"]
    value, lower, upper = (
        None if result[key] is None else normalize_rational(parse_rational(result[key], key, MAX_RESULT_DIGITS))
        for key in ("value", "lower", "upper")
    )
    require(status in STATUSES, f"status must be one of {', '.join(STATUSES)}, got {format_value(status)}")
    if status == "optimal":
        require(value is not None and value == lower == upper, "an optimal value must equal both bounds")
    else:
        require(value is None, "only an optimal result has a value")
    require(status != "infeasible" or lower is upper is None, "an infeasible result has no bounds")
    require(lower is None or upper is None or lower <= upper, "the lower bound exceeds the upper bound")
    require(witness is not None or status in ("stopped", "infeasible"), "the result has no witness")
    details = {key: result[key] for key in result if key not in (*REQUIRED_KEYS, *METADATA_TYPES)}
    if is_solver_check:
        details = {}
    elif query != "search":
        spec = load_spec(query)
        for key in details.keys() - set(spec.detail_keys):
            raise InputError(f"a result of {query} has the unknown key {format_value(key)}")
        witness = None if witness is None else parse_witness(spec.witness, witness)
    parameters = result["parameters"]
    return CheckInput(
        class_view, query, parameters, status, lower, upper, witness, dict(result), details, is_solver_check
    )
