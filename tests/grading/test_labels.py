import pytest
from hypothesis import given
from hypothesis import strategies as st

from text2opt.errors import InputError
from text2opt.grading.references import row_id
from text2opt.labels import Label, parse_label


@pytest.mark.parametrize(
    ("spelling", "values"),
    [
        *[(spelling, (3050,)) for spelling in ("3050.0", 3050, " 3050 ", "3.05E3", "$3,050.00")],
        *[(spelling, (3050.5,)) for spelling in ("3050,5", "3.050,5", "3 050,5", "3,050.5")],
        *[(spelling, (0,)) for spelling in (0, 0.0, "0.0", [0])],
        *[(spelling, (18,)) for spelling in ("[18.0]", [18.0], ["18.0"], "['18']")],
        *[(spelling, ()) for spelling in (None, "", {}, "{}", [None], "[None]", float("nan"))],
        *[(spelling, ()) for spelling in ("-99999", "-9999.0", -9999)],
        ("[1, 2]", (1, 2)),
        ("1e-05", (1e-5,)),
        ({"chairs": "4", "profit": "120.5"}, (120.5,)),
    ],
)
def test_spellings(spelling, values):
    assert parse_label(spelling) == Label(values)


@pytest.mark.parametrize("spelling", ["No Best Solution", "no best solution", ["Infeasible"]])
def test_no_optimum(spelling):
    assert parse_label(spelling) == Label(no_optimum=True)


@pytest.mark.parametrize("spelling", ["about 5", "1_000", True, "[__import__('os')]", "[" * 10**5])
def test_anything_else_is_refused(spelling):
    with pytest.raises(InputError, match="is not a number"):
        parse_label(spelling)


def test_an_ambiguous_comma_is_refused():
    with pytest.raises(InputError, match=r"write 1234 or 1\.234"):
        parse_label("1,234")


@given(st.floats(allow_nan=False, allow_infinity=False).filter(lambda x: x not in (-9999, -99999)))
def test_every_number_survives_every_wrapping(number):
    for spelling in (number, repr(number), f"[{number!r}]", [repr(number)]):
        assert parse_label(spelling) == Label((number,))


@given(st.text("0123456789.,-+e []{}\"':$n"))
def test_text_gives_a_label_that_reads_back_or_a_clear_error(text):
    try:
        label = parse_label(text)
    except InputError:
        return
    assert parse_label(label.answer) == label


def test_an_id_that_a_data_frame_saved_as_a_float_is_the_same_id():
    assert [row_id(id) for id in (7, 7.0, "7.0", " 7 ")] == ["7"] * 4
    assert [row_id(id) for id in ("7.10", "v7.0", ".0", " ")] == ["7.10", "v7.0", ".0", None]
