"""Deciding claims about classes: those of the two papers about their constructions, and the user's own."""

from helly_solver.verification.claims import Claim
from helly_solver.verification.constructions import CONSTRUCTIONS
from helly_solver.verification.findings import Finding, Verification
from helly_solver.verification.runner import verify

__all__ = ["CONSTRUCTIONS", "Claim", "Finding", "Verification", "verify"]
