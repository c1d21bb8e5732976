"""The names that the manual of a release has shown."""

import subprocess
import sys

RELEASED_NAMES = """
hollow_star hollow_stars star_number vc_dimension unrealizable_witness hitting_set set_cover epsilon_net separate teach
teaching_set teaching_dimension minimum_teaching_dimension recursive_teaching_dimension no_clash_teaching_dimension
extended_teaching_dimension orientation one_inclusion_graph littlestone_dimension growth capacity packing doubling
compression is_maximum is_extremal is_intersection_closed ask analyze curve draw plot_curve plot_simulation check
certify verify encode learn simulate search batch read write PointSet RangeSpace.listed RangeSpace.inside Cluster
ConceptClass.from_sets ConceptClass.from_matrix ConceptClass.from_graph ConceptClass.matrix Result.to_json Report
InputError CheckError learners.Unrealizable learners.Scheme learners.check_scheme learners.stable_scheme
learners.error_bounds learners.project learners.hardness learners.hard_distribution learners.Fit families.generate
families.singletons families.thresholds families.intervals families.powerset families.subsets families.at_most
families.parities families.monomials families.cube_halfspaces families.projective_plane families.rotations
families.warmuth families.random families.proper_lower_bound families.proper_lower_bound_small
families.net_lower_bound families.simplex_centroid operations.project operations.restrict operations.dual
operations.flip operations.outside operations.intersection_closure operations.product operations.disjoint_union
"""


def test_released_names_resolve_in_new_interpreter():
    # These two come first, since importing any other name would make them resolve as a side effect.
    names = ["Stopped", "certificates.export", *RELEASED_NAMES.split()]
    program = "import helly_solver as hs\n" + "".join(f"assert callable(hs.{name})\n" for name in names)
    subprocess.run([sys.executable, "-c", program + "assert all(hasattr(hs, name) for name in hs.__all__)"], check=True)
