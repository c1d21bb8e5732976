"""Proving goals: presolve each one, then interleave several methods on the remainder until one has a proof.

No method is best everywhere. Plain branching suits small dense goals, LP duals suit costs and geometry, and clause
learning suits sparse and structured goals.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from typing import TypeVar, cast

from helly_solver.certificates import branching
from helly_solver.certificates.covers import choose_cover_step, find_presolve_step
from helly_solver.certificates.lp_duals import LpBrancher
from helly_solver.certificates.lrat import search_refutation
from helly_solver.certificates.witness_steps import find_dense_step, generate_witness_steps
from helly_solver.checker.inputs import AnyCheckInput
from helly_solver.checker.proofs.covers import CoverGoal
from helly_solver.checker.proofs.goals import FormulaGoal, Goal, GoalStack, SearchGoal
from helly_solver.checker.proofs.no_clash import NoClashGoal
from helly_solver.checker.proofs.shattering import ShatteringGoal
from helly_solver.checker.proofs.stars import StarGoal
from helly_solver.checker.proofs.text import MAX_BYTES, Step
from helly_solver.model.limits import require_at_most
from helly_solver.runtime.context import SolveContext
from helly_solver.runtime.errors import CheckError, InputError
from helly_solver.solvers.graph.symmetry import find_row_symmetries
from helly_solver.solvers.scheduler import ScheduledSolver, SliceOutcome, interleave_solvers

G = TypeVar("G", bound=Goal)

KINDS = ("auto", "tree", "lrat")

Prover = Generator[None, None, list[str]]  # yields after each short piece of work, and returns the lines of a proof


def generate_proof(case: AnyCheckInput, goals: Iterable[Goal], kind: str, context: SolveContext) -> Iterator[str]:
    """Yield the lines that prove `goals`. Each step is applied as the checker will apply it."""
    stack = GoalStack(goals)
    witness_steps: Iterator[Step] | None = None
    for goal in stack:
        if isinstance(goal, FormulaGoal):
            step = None if kind == "lrat" else _find_presolve_step(goal, context)
            if step is None:
                yield from _race_provers(_create_provers(goal, kind, context), context)
                continue
        else:
            witness_steps = witness_steps or generate_witness_steps(case, goal, context)
            step = next(witness_steps)
        stack.push_goals(goal.apply_step(step))
        yield str(step)


def _find_presolve_step(goal: FormulaGoal, context: SolveContext) -> Step | None:
    if isinstance(goal, CoverGoal):
        return find_presolve_step(goal, context)
    if isinstance(goal, NoClashGoal):
        return find_dense_step(goal, context)
    return branching.find_blocks_step(goal) if isinstance(goal, ShatteringGoal) else None


def _create_provers(goal: FormulaGoal, kind: str, context: SolveContext) -> list[tuple[Prover, float]]:
    """Return the provers that suit `goal`, each with its start delay in seconds."""
    if kind == "tree" and not isinstance(goal, SearchGoal):
        raise InputError('this bound has no certificate of the kind "tree"; use "auto" or "lrat"')
    if kind == "lrat" or not isinstance(goal, SearchGoal):
        return [(_prove_by_sat(goal, context), 0)]
    params, provers = context.params.certificates, dict[str, tuple[Prover, float]]()
    delay = params.start_delay_seconds
    if isinstance(goal, CoverGoal):
        costs = goal.costs[goal.sets.degrees > 0].tolist()
        totalizer_size = len(costs) * min(goal.target_bound, len(costs)) * max(costs).bit_length()
        cell_count, is_weighted = len(goal.sets.members) + totalizer_size // 3, len(set(costs)) > 1
        choose_step = partial(choose_cover_step, disjoint_candidate_count=params.disjoint_candidate_count)
        provers["branching"] = _prove_by_branching(goal, choose_step), delay if is_weighted else 0
        provers["lp"] = _prove_by_lp(goal, context), 0 if is_weighted else params.slice_seconds
    elif isinstance(goal, StarGoal):
        cell_count = len(goal.instance.refuters) * len(goal.instance.refuted)
        provers["branching"] = _prove_by_branching(goal, branching.choose_star_step), 0
        provers["symmetry"] = _prove_by_symmetry(goal, context), delay + cell_count / params.symmetry_cells_per_second
    else:
        assert isinstance(goal, ShatteringGoal)
        cell_count = len(goal.sets) * len(goal.free) * goal.size
        provers["branching"] = _prove_by_branching(goal, branching.choose_shattering_step), 0
    if kind == "auto" and cell_count <= params.max_formula_cells:
        provers["sat"] = _prove_by_sat(goal, context), delay + cell_count / params.formula_cells_per_second
    return [prover for method, prover in provers.items() if method in params.methods]


def _race_provers(provers: list[tuple[Prover, float]], context: SolveContext) -> list[str]:
    """Give each prover equal time, and return the first proof. One that does not apply or exceeds a limit retires."""
    proofs: list[list[str]] = []
    errors = [InputError("none of params.certificates.methods applies to this goal")]
    credit_seconds = {prover: 0.0 for prover, _ in provers}  # negative after a step that overran its slice

    def run_slice(prover: Prover, context: SolveContext, seconds: float) -> SliceOutcome | None:
        end_time = time.monotonic() + credit_seconds[prover] + seconds
        try:
            while time.monotonic() < end_time:
                next(prover)
        except StopIteration as finished:
            proofs.append(finished.value)
        except InputError as error:
            errors.append(error)
            return SliceOutcome.RETIRED
        credit_seconds[prover] = end_time - time.monotonic()
        return None

    # A delayed prover follows the others in its first round, so that round counts towards its delay.
    slice_seconds = context.params.certificates.slice_seconds
    with ExitStack() as stack:
        solvers = [
            ScheduledSolver(partial(run_slice, stack.enter_context(closing(prover))), delay=delay - slice_seconds)
            for prover, delay in provers
        ]
        interleave_solvers(solvers, context, lambda: bool(proofs), initial_work=slice_seconds)
    if not proofs:
        raise errors[-1]
    return proofs[0]


def _prove_by_branching(root: G, choose_step: Callable[[G], Step]) -> Prover:
    stack, lines, memory_bytes = GoalStack([root]), [], 0
    for goal in stack:
        step = choose_step(cast(G, goal))  # subgoals have the type of their root
        stack.push_goals(goal.apply_step(step))
        lines.append(str(step))
        memory_bytes += len(lines[-1]) + 64
        require_at_most(memory_bytes, MAX_BYTES // 2, "bytes of proof")
        yield
    return lines


def _prove_by_lp(root: CoverGoal, context: SolveContext) -> Prover:
    return (yield from _prove_by_branching(root, LpBrancher(root, context).choose_step))


def _prove_by_symmetry(root: StarGoal, context: SolveContext) -> Prover:
    """The symmetry search cannot be resumed, so it restarts with a longer timeout until it finishes."""
    group, timeout_seconds = None, context.params.certificates.symmetry_timeout_seconds
    while group is None:
        with context.create_child(timeout_seconds) as child:
            group = find_row_symmetries(root.instance.matrix, child)
        timeout_seconds *= 4
        yield
    if not len(group.generators):
        raise InputError("the class has no symmetry")
    return (yield from _prove_by_branching(root, branching.OrbitalBrancher(group, context.seed).choose_step))


def _prove_by_sat(goal: FormulaGoal, context: SolveContext) -> Prover:
    lines = yield from search_refutation(goal.build_formula(), context)
    if lines is None:
        raise CheckError(branching.FALSE_BOUND_MESSAGE)
    return ["lrat", *lines]
