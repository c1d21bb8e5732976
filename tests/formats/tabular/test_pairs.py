"""Lists of (concept, point) pairs."""

import pytest

import helly_solver as hs


@pytest.mark.parametrize(
    ("text", "options", "costs"),
    [
        ("g,a\ng,b\nh,b\ng,a\n", {}, None),
        ("Set\tElement\ng\ta\ng\tb\nh\tb\n", {}, None),
        ("set,note,element\ng,seen,a\ng,,b\nh,,b\n", {}, None),
        ("point;concept\na;g\nb;g\nb;h\n", {}, None),
        (",animal,trait\n0,g,a\n1,g,b\n2,h,b\n", {}, None),
        ("animal,trait\ng,a\ng,b\nh,b\n", {"header": True}, None),
        ("a g\nb g\nb h\n", {"columns": "2,1"}, None),
        ("animal,trait,cost\ng,a,2.5\ng,b,2.50\nh,b,1\n", {}, (2.5, 1)),
        ("id,item,cost\ng,a,2.5\ng,b,2.5\nh,b,1\n", {}, (2.5, 1)),
        ("Cost;set;element\n2,5;g;a\n;g;b\n1;h;b\n", {}, (2.5, 1)),
        ("g,a,2.5\ng,b,2.5\nh,b,1\n", {"columns": "1,2,3"}, (2.5, 1)),
    ],
)
def test_pairs_give_the_sets_and_costs(read_content, describe_class, text, options, costs):
    parsed = read_content("a.csv", text, "pairs", **options)
    assert describe_class(parsed) == (["a", "b"], {"g": {"a", "b"}, "h": {"b"}})
    assert parsed.concept_costs == costs


@pytest.mark.parametrize("header", ["% bip unweighted\n", "set element\n"])
def test_concepts_and_points_have_separate_ids(read_content, describe_class, header):
    parsed = read_content("out.x", header + "1 2\n2 1\n2 7\n", None if "%" in header else "pairs")
    assert describe_class(parsed) == (["1", "2", "7"], {"1": {"2"}, "2": {"1", "7"}})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("animal,trait\ng,a\ng,b\n", "line 1 may be a header.*--no-header"),
        ("g,a,1\ng,b,0\n", "3 columns.*--columns"),
        ("set,element,weight\ng,a,1\n", "3 columns.*--columns"),
        ("set,cost,elements\ng,2,a b\nh,3,b\n", "'a b' may be several points.*--columns"),
        ("point,disc,cost\na,g,1\n", "the point may come first"),
        ("set,element,cost\ng,a,1\ng,b,2\n", "'g' has the costs 1 and 2"),
        ("set,element,cost\ng,a,1\nh,b,\n", "'h' has no cost"),
        ("set,element,cost\ng,a,-1\n", "negative"),
        ("g,a\ng,b\nh,\n", "line 3: .* needs two names"),
        ("2 3\n1 1\n1 2\n2 3\n", "size line"),
    ],
)
def test_ambiguous_pairs_are_rejected(read_content, text, message):
    with pytest.raises(hs.InputError, match=message):
        read_content("a.csv", text, "pairs")
