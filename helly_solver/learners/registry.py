"""The learners by name. Each is imported only when it is used."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from helly_solver.runtime.errors import InputError, format_value

if TYPE_CHECKING:
    from helly_solver.learners.domain import Learner


class LearnerTraits(NamedTuple):
    is_proper: bool = True  # it always outputs a concept
    is_consistent: bool = True  # its output agrees with the sample
    is_recursive: bool = False  # max_calls limits it
    is_compressing: bool = False  # it is a stable compression scheme
    needs_target: bool = False  # only a simulation can run it


LEARNERS = {
    "erm": LearnerTraits(),
    "proper": LearnerTraits(is_consistent=False, is_recursive=True),
    "proper-erm": LearnerTraits(is_recursive=True),
    "majority": LearnerTraits(is_proper=False),
    "one-inclusion": LearnerTraits(is_proper=False),
    "closure": LearnerTraits(is_compressing=True),
    "maximum": LearnerTraits(is_compressing=True),
    "svm": LearnerTraits(is_compressing=True),
    "worst-erm": LearnerTraits(needs_target=True),
    "cal": LearnerTraits(needs_target=True),
}
STANDALONE_LEARNERS = tuple(name for name, traits in LEARNERS.items() if not traits.needs_target)
COMPRESSING_LEARNERS = tuple(name for name, traits in LEARNERS.items() if traits.is_compressing)


def load_learner(name: object, choices: Sequence[str] = tuple(LEARNERS)) -> type[Learner]:
    from helly_solver.learners import proper, proper_erm, version_space

    if not isinstance(name, str) or name not in choices:
        raise InputError(f"learner must be one of {', '.join(choices)}, got {format_value(name)}")
    if name == "one-inclusion":
        from helly_solver.learners.one_inclusion import OneInclusionLearner

        return OneInclusionLearner
    if name == "closure":
        from helly_solver.learners.closure import ClosureLearner

        return ClosureLearner
    if name == "maximum":
        from helly_solver.learners.maximum import MaximumClassLearner

        return MaximumClassLearner
    if name == "svm":
        from helly_solver.learners.svm import SvmLearner

        return SvmLearner
    lightweight: dict[str, type[Learner]] = {
        "erm": version_space.ErmLearner,
        "proper": proper.ProperLearner,
        "proper-erm": proper_erm.ProperErmLearner,
        "majority": version_space.MajorityLearner,
        "worst-erm": version_space.WorstErmLearner,
        "cal": version_space.ErmLearner,
    }
    return lightweight[name]
