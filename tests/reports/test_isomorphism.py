import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from text2opt.analysis import alignment
from text2opt.analysis.causes import check_pass, explain_failure
from text2opt.analysis.extraction import Structure
from text2opt.analysis.forms import normal_form
from text2opt.analysis.isomorphism import are_isomorphic


def model(costs, rows, **fields):
    count = len(costs)
    plain = {"names": [f"x[{j}]" for j in range(count)], "integer": [False] * count}
    plain |= {"lower": [0] * count, "upper": [1e20] * count, "products": [], "values": None}
    plain |= {"maximise": False, "constant": 0, "unread": 0}
    return Structure(costs=costs, rows=rows, **plain | fields)


def same(first, second):
    return are_isomorphic(normal_form(first), normal_form(second))


def cycles(*lengths):
    rows, start = [], 0
    for length in lengths:
        rows += [
            ("c", [(start + k, 1), (start + (k + 1) % length, 1)], ">", 1) for k in range(length)
        ]
        start += length
    return model([1] * start, rows)


@st.composite
def models(draw):
    """With few distinct numbers, so that there are ties."""
    count, small = draw(st.integers(1, 6)), st.integers(-2, 2)
    each = {"min_size": count, "max_size": count}
    terms = st.lists(small, **each).map(lambda weights: list(enumerate(weights)))
    rows = draw(st.lists(st.tuples(st.just("r"), terms, st.sampled_from("<>="), small), max_size=6))
    upper = draw(st.lists(st.sampled_from([0, 1, 2.5, 1e20]), **each))
    whole = draw(st.lists(st.booleans(), **each))
    return model(draw(st.lists(small, **each)), rows, integer=whole, upper=upper)


@given(models(), st.randoms(use_true_random=False))
def test_names_order_and_scale_make_no_difference(original, random):
    count = len(original.costs)
    order = random.sample(range(count), count)
    rows = []
    for _, terms, sense, limit in random.sample(original.rows, len(original.rows)):
        factor = random.choice([-7, -1 / 3, 0.001, 1, 12345.678])
        sense = sense if factor > 0 else {"<": ">", ">": "<", "=": "="}[sense]
        rows.append(("", [(order.index(j), factor * a) for j, a in terms], sense, factor * limit))
    moved = {
        key: [getattr(original, key)[j] for j in order] for key in ("costs", "integer", "upper")
    }
    assert same(original, model(rows=rows, names=["v"] * count, **moved))


@settings(max_examples=40)
@given(models(), models())
def test_any_two_models_get_a_diagnosis(first, second):
    assert explain_failure(first, second, {"a": [1, 2]}, "a = [1, 3]").notes
    assert check_pass(first, second).cause in ("same", "different")


@settings(max_examples=40)
@given(models(), models())
def test_large_models_are_aligned_as_small_ones_are(first, second):
    forms = normal_form(first), normal_form(second)
    dense = alignment.align(*forms)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(alignment, "_MOST_FOR_DENSE", 0)
        assert alignment.align(*forms) == dense


def test_a_row_with_no_variables_can_be_compared():
    empty, cap, need = ("cap", [], "<", -1), *ROWS
    halved = ("cap", [(0, 1), (1, 1.5)], "<", 6)
    first = model([4, 5], [empty, cap, need])
    second = model([4, 5], [empty, halved, (*need[:2], "<", 2)])
    assert explain_failure(first, second, None, None).notes[0].kind == "reversed constraint"


def test_models_that_look_alike_from_every_variable():
    assert not same(cycles(6), cycles(3, 3))
    assert same(cycles(3, 4, 5), cycles(5, 3, 4))
    assert check_pass(cycles(6), cycles(3, 3)).cause == "different"


ROWS = [("cap", [(0, 2), (1, 3)], "<", 12), ("need", [(0, 1), (1, 1)], ">", 2)]


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({"maximise": True}, "other direction"),
        ({"integer": [False, False]}, "lost integrality"),
        ({"costs": [5, 4]}, "other coefficient"),
        ({"costs": [4, 5.001]}, "other coefficient"),
        ({"constant": 1}, "extra term"),
        ({"rows": ROWS[:1]}, "missing constraint family"),
        ({"rows": [("", [(0, 4), (1, 6)], "<", 26), ROWS[1]]}, "other right-hand side"),
        ({"rows": [("", [(0, 2), (1, 3)], ">", 12), ROWS[1]]}, "reversed constraint"),
        ({"upper": [4, 1e20]}, "extra constraints"),
        ({"unread": 1}, "another formulation"),
    ],
)
def test_equal_counts_are_not_equal_models(change, kind):
    fields = {"costs": [4, 5], "rows": ROWS, "integer": [True, True]}
    found = check_pass(model(**fields), model(**fields | change))
    assert (found.cause, found.notes[0].kind) == ("different", kind)
