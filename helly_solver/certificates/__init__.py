"""Proof generation. A certificate proves the bound that a witness does not, and `checker.proofs` checks it."""

from helly_solver.certificates.files import certify, export, require_certificate_possible
from helly_solver.certificates.lrat import find_refutation

__all__ = ["certify", "export", "find_refutation", "require_certificate_possible"]
