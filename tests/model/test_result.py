import operator

import pytest

import helly_solver as hs


@pytest.fixture(scope="module")
def result():
    return hs.vc_dimension(hs.families.warmuth())


@pytest.mark.parametrize("compare", [operator.eq, operator.ne, operator.lt, operator.ge])
def test_comparison_with_number_or_result_names_value(result, compare):
    for operands in ((result, 2), (2, result), (result, hs.star_number(hs.families.warmuth()))):
        with pytest.raises(TypeError, match=r"\.value"):
            compare(*operands)


def test_truth_value_and_comparison_with_string_name_status(result):
    for operation in (bool, lambda each: each == "optimal"):
        with pytest.raises(TypeError, match=r"\.status"):
            operation(result)
    assert result in [None, result]
