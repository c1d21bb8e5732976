"""Thresholds of the learners and simulation."""

from typing import NamedTuple


class LearnerParams(NamedTuple):
    min_probes: int = 64  # random paths from which the size of a recursion is estimated
    max_probes: int = 2048  # the same, when the estimate is near max_calls
    max_memo_length: int = 31  # proper-erm memoizes samples of at most this many examples
    max_memo_rows: int = 1 << 18
    max_block_words: int = 1 << 22  # majority expands its version spaces in blocks of at most this size
    witness_seconds: float = 10.0  # for a minimum witness of an unrealizable sample
    max_qp_rounds: int = 50  # of the floating-point guess of the SVM's support vectors
    qp_batch_factor: int = 8  # violated points that each of those rounds adds, per dimension
    max_in_process_work: int = 400_000_000  # about 0.4 s; a library call with more estimated work runs in a child
    max_support_search_work: int = 4_000_000  # binomial(t, s-1) n², for supports of size s among t points in R^n
    max_naming_cells: int = 200_000  # list a class of about this size just to name the halfspace of the SVM
    summary_row_seconds: float = 2e-4  # of the time limit of a simulation, reserved for each learner and size
    summary_time_fraction: float = 0.002  # the same, for sorting the errors
    cluster_chunk_count: int = 200  # the trials of a simulation are sent to a cluster in this many tasks
