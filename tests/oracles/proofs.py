"""Queries of every form that has a certificate, and tools to forge certificates."""

import hashlib
from fractions import Fraction

import numpy as np
from samples import ROOT, generate_classes

import helly_solver as hs
from helly_solver.checker.documents import create_class_view, parse_result
from helly_solver.checker.proofs.claims import build_claim

STORED = ROOT / "tests" / "stored"
STORED_PROOFS = sorted(STORED.glob("format-*/*.proof"))
RULE_NAMES = "branch count disjoint dual forced ignore dominated parts symmetric blocks lrat dense teach range enough"
RULES = RULE_NAMES.split()
INVALID_TOKENS = [
    "0",
    "1",
    "-1",
    "d",
    "",
    "9" * 19,
    "9" * 400,
    "9" * 5000,
    "1e999999999",
    "1/0",
    "٣",
    "lrat",
    "dual",
    "\0",
]


def generate_queries(count, seed, points=7, concepts=14):
    """Yield classes with weights and costs, each with every form of every query, under a random view."""
    rng = np.random.default_rng(seed)
    for plain in generate_classes(count, points, concepts, seed):
        n = len(plain.points)
        costs = [Fraction(int(cost), rng.choice([1, 1, 2, 3])) for cost in rng.integers(0, 7, n)]
        options = {"costs": costs, "weights": [1, *rng.integers(0, 4, n - 1).tolist()]} if rng.random() < 0.5 else {}
        if options:
            options["concept_costs"] = [costs[index % n] for index in range(len(plain))]
        source = hs.ConceptClass.from_set_system(plain.deviations, base=plain.base, **options)
        view = {"dual": True} if rng.random() < 0.2 else {}
        if rng.random() < 0.4:
            view["target"] = source.create_view(**view).concepts[-1]
        yield source, "set-cover", dict(view)
        viewed = source.create_view(**view)
        if rng.random() < 0.4:
            view["candidates"] = [point for point in viewed.points if rng.random() < 0.7]
        labels = rng.integers(0, 2, len(viewed.points)).tolist()
        sample = [*zip(viewed.points, labels, strict=True), (viewed.points[0], int(rng.integers(2)))]
        for query, parameters in (
            ("hollow-star", {}),
            ("star", {}),
            ("vc", {}),
            ("hitting-set", {}),
            ("net", {"eps": f"1/{rng.integers(1, 6)}"}),
            ("witness", {"sample": sample}),
            ("teach", {"concept": viewed.concepts[0]}),
            ("teach", {"labels": "".join(map(str, labels))}),
            ("teach", {}),
            ("teach", {"min": True}),
            ("teach", {"each": True}),
            ("recursive-teach", {}),
            ("no-clash-teach", {}),
            ("orient", {}),
            ("orient", {"max_outdegree": 0}),
        ):
            yield source, query, parameters | view
        if len(viewed.points) <= 4:
            yield source, "compression", {"proper": len(plain) % 2 == 0, "stable": n % 2 == 0} | view


def create_bare_result(query, parameters=None, *, lower=None, upper=None, status="stopped", witness=None):
    """Return a result whose bounds only a certificate can prove."""
    bounds = {"value": None, "lower": lower, "upper": upper}
    return {"format": 1, "query": query, "parameters": parameters or {}, "status": status, "witness": witness} | bounds


def find_stored_instance(proof):
    return max(proof.parent.glob(f"{proof.stem.partition('--')[0]}.instance.*"))


def read_steps(path):
    return path.read_text().splitlines()[4:-1]


def read_rules(path):
    return {step.split()[0] for step in read_steps(path) if step[0].isalpha()}


def convert_to_drat(lrat):
    """Remove the clause numbers and the hints, which `dratify` finds itself."""
    additions = [line.split()[1:] for line in lrat if " d " not in line]
    return "".join(" ".join(tokens[: tokens.index("0") + 1]) + "\n" for tokens in additions)


def forge_certificate(path, source, result, steps):
    """Write a certificate with a valid header and digest, so that only its steps can be invalid."""
    case = parse_result(create_class_view(source, result), result)
    lines = ["helly-certificate 1", *build_claim(case).format_header(case), *steps]
    body = "".join(f"{line}\n" for line in lines).encode()
    path.write_bytes(body + f"end {hashlib.sha256(body).hexdigest()}\n".encode())
    return path


def mutate_steps(steps, rng):
    steps = list(steps)
    for _ in range(rng.choice([0, 1, 1, 2, 5])):
        line_index = rng.randrange(len(steps) + 1)
        tokens = steps.pop(line_index).split() if line_index < len(steps) else ["branch", "0"]
        index = rng.randrange(len(tokens)) if tokens else 0
        match rng.randrange(6):
            case 0:
                continue
            case 1:
                steps.insert(rng.randrange(len(steps) + 1), " ".join(tokens))
            case 2:
                del tokens[index : index + rng.choice([1, 2])]
            case 3:
                tokens[index : index + 1] = [rng.choice(INVALID_TOKENS)]
            case _:
                tokens[index : index + rng.randrange(2)] = [str(rng.randrange(rng.choice([3, 15, 1000])))]
        steps.insert(line_index, " ".join(tokens))
    return steps
