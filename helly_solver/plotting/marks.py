"""The parts of a result that a figure highlights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from helly_solver.model.names import NameIndex
from helly_solver.model.result import JsonObject
from helly_solver.model.samples import Example, parse_sample
from helly_solver.model.witness import Name
from helly_solver.plotting.canvas import format_label
from helly_solver.specs.registry import load_spec

POINT_LEGENDS = {"net": "net", "hitting-set": "hitting set", "vc": "shattered set"}


class Marks(NamedTuple):
    title: str = ""
    point_legend: str = ""
    points: Sequence[int] = ()
    sample: Sequence[Example] = ()
    concepts: Sequence[Name] = ()


def extract_marks(result: JsonObject | None, point_names: NameIndex) -> Marks:
    """Return the points, the sample and the concepts of a checked result."""
    if result is None:
        return Marks()
    witness, taught_concept = result["witness"] or {}, result["parameters"].get("concept")
    return Marks(
        format_title(result),
        POINT_LEGENDS.get(result["query"], "chosen points"),
        list(map(point_names.index, witness.get("points") or [])),
        parse_sample(witness.get("sample") or [], point_names),
        witness.get("concepts") or [] if taught_concept is None else [taught_concept],
    )


def format_title(result: JsonObject) -> str:
    query, parameters, lower, upper = (result[key] for key in ("query", "parameters", "lower", "upper"))
    subject = load_spec(query).summary
    if query == "separate" and result["witness"]:
        return "Separable by a halfspace" if result["status"] == "infeasible" else "Not separable by a halfspace"
    if query == "teach":
        subject = "Minimum teaching dimension" if parameters.get("min") else "Teaching dimension"
        subject = "Minimum teaching set" if "concept" in parameters or "labels" in parameters else subject
    if query == "net":
        net = f"{parameters['eps']}-net"
        subject = f"{net} by {parameters['method']}" if "method" in parameters else f"Minimum {net}"
        if result["status"] == "feasible":
            return format_label(f"{subject}: {upper}", 90)
    elif "eps" in parameters:
        subject += f" at ε = {parameters['eps']}"
    if result["status"] in ("optimal", "infeasible"):
        return format_label(f"{subject}: {'none' if lower is None else lower}", 90)
    bounds = [f"at {side} {bound}" for side, bound in (("least", lower), ("most", upper)) if bound is not None]
    return format_label(f"{subject}: {', '.join(bounds) or 'unknown'}", 90)
