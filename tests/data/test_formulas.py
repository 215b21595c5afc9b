import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edcpaper.data.formulas import Formula

TABLE = pd.DataFrame(
    {"a": np.uint8([200, 3]), "loan size": [0.5, -2], "größe": [7, 1], "job": list("xy")}
)
leaves = st.one_of(
    st.integers(0, 99).map(lambda n: (str(n), np.full(2, float(n)))),
    st.sampled_from([("a", "a"), ("`loan size`", "loan size"), ("größe", "größe")]).map(
        lambda names: (names[0], TABLE[names[1]].to_numpy(float))
    ),
)
forms = [
    ("({} + {})", np.add),
    ("({} - {})", np.subtract),
    ("({} * {})", np.multiply),
    ("({} / (1 + abs({})))", lambda a, b: a / (1 + abs(b))),
    ("max({}, -{})", lambda a, b: np.maximum(a, -b)),
    ("min({}, 5, {})", lambda a, b: np.minimum(np.minimum(a, 5), b)),
]
formulas = st.recursive(
    leaves,
    lambda inner: st.tuples(st.sampled_from(forms), inner, inner).map(
        lambda t: (t[0][0].format(t[1][0], t[2][0]), t[0][1](t[1][1], t[2][1]))
    ),
    max_leaves=12,
)


@given(formulas)
def test_a_formula_has_the_value_it_was_built_from(case):
    np.testing.assert_allclose(Formula(case[0]).evaluate(TABLE), case[1])


@given(st.text("a1e.+-*/()`,_[] '\0\n#é<=!\\", max_size=12))
def test_any_text_gives_numbers_or_a_value_error(text):
    try:
        assert Formula(text, "fn_cost").evaluate(TABLE).shape == (2,)
    except ValueError as error:
        assert "fn_cost" in str(error)


def test_small_integers_do_not_wrap_and_powers_do_not_hang():
    assert Formula("a * a").evaluate(TABLE)[0] == 40_000
    assert Formula("9 ** 9 ** 9 ** 9").evaluate(TABLE)[0] == np.inf


def test_spelling_does_not_change_the_canonical_form():
    assert Formula("(.50*`a`)").canonical() == Formula("0.5 * a").canonical()
    assert Formula(1).canonical() == Formula("1.0").canonical() != Formula("1.01").canonical()
    assert Formula("max(1, -a / 2)").canonical() == "maximum(1.0, divide(negative('a'), 2.0))"
    assert Formula("1 if job=='a' else 2").canonical() == Formula('where(job=="a",1,2)').canonical()
    assert Formula("job == 'a'").canonical() != Formula("job == a").canonical()


NAN = np.nan
LOANS = pd.DataFrame(
    {
        "product": ["Card", "cafe\u0301 #1", "home", None],
        "wanted": ["card", "home", "home", "home"],
        "branch": ["01", "02", "n/a", "10"],
        "loan": [10, 20, 30, 40],
        "value": [NAN, NAN, 25, 50],
        "insured": [True, False, None, True],
        "opened": pd.to_datetime(["2023-12-31", "2024-01-01", "2024-06-01", None]),
        "term": ["36 months", "5 years", "90 days", "n/a"],
    }
)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("loan if product == 'card' else 1", [10, 1, 1, NAN]),
        ("where('CAFÉ #1' != product, 5, 0)", [5, 0, 5, NAN]),
        ("1 if loan < 15 else 2 if loan <= 30 else 3", [1, 2, 2, 3]),
        ("loan * (10 < loan < 40)", [0, 20, 30, 0]),
        ("loan - value if product == 'home' else loan", [10, 20, 5, NAN]),
        ("product in ['card', 'home']", [1, 0, 1, NAN]),
        ("loan not in (10, 40)", [0, 1, 1, 0]),
        ("product != '' and product == 'card'", [1, 0, 0, 0]),
        ("loan if value == '' else value", [10, 20, 25, 50]),
        ("loan > 15 or value > 0", [NAN, 1, 1, 1]),
        ("not insured", [0, 1, NAN, 0]),
        ("insured == True", [1, 0, NAN, 1]),
        ("branch == 1", [1, 0, NAN, 0]),
        ("loan == '010'", [1, 0, 0, 0]),
        ("product == wanted", [1, 0, 1, NAN]),
        ("opened >= '2024-01-01'", [0, 1, 1, NAN]),
        ("opened == '2024-06-01'", [0, 0, 1, NAN]),
        ("'3 years' <= term", [1, 1, 0, NAN]),
    ],
)
def test_a_condition_has_its_value_and_is_open_only_where_a_gap_matters(text, expected):
    np.testing.assert_array_equal(Formula(text).evaluate(LOANS), expected)


def test_spellings_that_training_saw_apart_stay_apart():
    formula, one, both = (
        Formula("g == 'A'"),
        pd.DataFrame({"g": ["A"]}),
        pd.DataFrame({"g": [*"Aa"]}),
    )
    assert formula.evaluate(both).tolist() == [1, 0]
    assert formula.evaluate(both, formula.spellings(one)).tolist() == [1, 1]
    assert formula.evaluate(both[1:], formula.spellings(both)).tolist() == [0]
    assert "also has 'a'" in next(formula.warnings(both)) and not list(formula.warnings(one))
    assert "'B', which no row has" in next(Formula("g == 'B'").warnings(both))


@pytest.mark.parametrize(
    "text, message",
    [
        ("2 * loan", "unknown column 'loan'.*a, loan size, größe, job"),
        ("job", "not numeric"),
        ("__import__('os')", "not arithmetic"),
        ("a.real", "not arithmetic"),
        ("0,75 * a", "decimal point"),
        ("loan size", "backticks"),
        ("a # half", "hide the rest"),
        ("1 +" * 400 + "1", "1000 at most"),
        ("-" * 900 + "1", "not valid"),
        (float("nan"), "finite"),
        ("job == cook", "unknown column 'cook'. Put text in quotes"),
        ("job = 'x'", "product == 'card'"),
        ("job < 'y'", "cannot order the column 'job'"),
        ("a > '100'", "cannot order the column 'a'"),
        ("'x' if a else 1", "not arithmetic"),
        ("a + 1 == 'x'", "must be compared with a column"),
        ("job in 'xy'", "a, list"),
        ("1 < (" * 40 + "a" + ") < 2" * 40, "too many comparisons"),
        (True, "number or a formula"),
    ],
)
def test_a_bad_formula_names_its_cause(text, message):
    with pytest.raises(ValueError, match=message):
        Formula(text).evaluate(TABLE)
