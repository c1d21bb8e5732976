"""The incumbent and the proved bound of an optimization problem, shared between threads."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from fractions import Fraction
from typing import Generic, TypeVar, cast

from helly_solver.model.rationals import Exact, normalize_rational

V = TypeVar("V", int, Exact)
S = TypeVar("S")
T = TypeVar("T")


class SharedBounds(Generic[V, S]):
    """Bounds of type V on the optimum, and the incumbent solution of type S.

    The incumbent gives `best_objective`, and a proof gives `best_bound`. Each is None until `has_objective` or
    `has_bound` is true; they are typed as V because solvers read them only after that. For a maximum of minima, where
    a witness alone proves neither side, `best_objective` is still the side that moves with the incumbent.

    A `cutoff` is an initial `best_objective` that has no incumbent: only better solutions are searched for.
    """

    def __init__(
        self,
        *,
        minimize: bool,
        best_bound: V | None = None,
        cutoff: V | None = None,
        listener: Callable[[SharedBounds[V, S]], object] | None = None,
    ) -> None:
        self.minimize = minimize
        self.best_objective: V = cast(V, cutoff)
        self.best_bound: V = cast(V, best_bound)
        self.incumbent = cast(S, None)
        self.infeasible = False
        self.engine = "search"
        self.listeners: list[Callable[[SharedBounds[V, S]], object]] = [listener] if listener else []
        self.lock = threading.RLock()

    @property
    def has_objective(self) -> bool:
        return self.best_objective is not None

    @property
    def has_bound(self) -> bool:
        return self.best_bound is not None

    @property
    def lower(self) -> V:
        return self.best_bound if self.minimize else self.best_objective

    @property
    def upper(self) -> V:
        return self.best_objective if self.minimize else self.best_bound

    @property
    def is_closed(self) -> bool:
        return self.infeasible or (self.has_objective and self.best_objective == self.best_bound)

    def is_improvement(self, objective: Exact) -> bool:
        best = self.best_objective
        return best is None or (objective < best if self.minimize else objective > best)

    def update_incumbent(self, objective: V, solution: S, engine: str | None = None) -> None:
        """Record `solution` if its `objective` is better than the incumbent's."""
        with self.lock:
            if self.is_improvement(objective):
                self.best_objective, self.incumbent = objective, solution
                self._notify_listeners(engine)

    def update_bound(self, bound: V, engine: str | None = None) -> None:
        """Record that no solution is better than `bound`."""
        with self.lock:
            best, bound = self.best_bound, self._clamp_bound(bound) if self.incumbent is None else bound
            if best is None or (bound > best if self.minimize else bound < best):
                self.best_bound = bound
                self._notify_listeners(engine)

    def mark_infeasible(self, reason: S | None = None, engine: str | None = None) -> None:
        """Record that there is no solution. `reason` is stored as the incumbent."""
        with self.lock:
            self.infeasible, self.incumbent = True, cast(S, reason)
            self._notify_listeners(engine)

    def create_view(
        self,
        offset: Exact = 0,
        scale: Exact = 1,
        postsolve: Callable[[T], S] | None = None,
        *,
        inherit_objective: bool = True,
        forward_incumbent: bool = True,
        forward_bound: bool = True,
    ) -> SharedBounds[int, T]:
        """Return the bounds of a derived problem, whose integer value v has the value `offset + scale * v` here.

        `scale` is positive, and `postsolve` maps a solution of the view to a solution here. The view starts from the
        current `best_bound` and, if `inherit_objective`, from `best_objective` as a cutoff that has no incumbent. It
        does not see later changes here. Pass `forward_bound=False` for a restriction of the problem, whose bound or
        infeasibility proves nothing here, and `forward_incumbent=False` for a relaxation.

        >>> bounds = SharedBounds(minimize=True)
        >>> view = bounds.create_view(offset=10, scale=2, postsolve=sorted)
        >>> view.update_incumbent(3, {5, 4})
        >>> bounds.upper, bounds.incumbent
        (16, [4, 5])
        """

        def convert_to_view(value: Exact) -> int:
            return (math.ceil if self.minimize else math.floor)(Fraction(value - offset) / scale)

        def convert_from_view(value: int) -> V:
            return normalize_rational(offset + scale * value)  # type: ignore[return-value]  # an int if V is

        def forward_update(view: SharedBounds[int, T]) -> None:
            with self.lock:
                if view.infeasible:
                    if forward_bound:
                        self.mark_infeasible(cast(S, view.incumbent), view.engine)
                    return
                if forward_incumbent and view.incumbent is not None:
                    objective = convert_from_view(view.best_objective)
                    if self.is_improvement(objective):
                        solution = postsolve(view.incumbent) if postsolve else cast(S, view.incumbent)
                        self.update_incumbent(objective, solution, view.engine)
                if forward_bound and view.has_bound:
                    self.update_bound(self._clamp_bound(convert_from_view(view.best_bound)), view.engine)

        with self.lock:
            view = SharedBounds[int, T](
                minimize=self.minimize,
                best_bound=convert_to_view(self.best_bound) if self.has_bound else None,
                cutoff=convert_to_view(self.best_objective) if self.has_objective and inherit_objective else None,
                listener=forward_update,
            )
            view.engine = self.engine
            forward_update(view)  # rounding can tighten the bound, and can close the view before any update
        return view

    def _clamp_bound(self, bound: V) -> V:
        """A search that finds nothing better than a cutoff proves the cutoff, whatever bound it has derived."""
        return bound if self.is_improvement(bound) else self.best_objective

    def _notify_listeners(self, engine: str | None) -> None:
        if self.has_objective and self.has_bound and self.lower > self.upper:
            raise AssertionError(f"lower bound {self.lower} exceeds upper bound {self.upper}")
        self.engine = engine or self.engine
        for listener in tuple(self.listeners):
            listener(self)
