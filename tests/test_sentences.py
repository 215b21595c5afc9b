import html

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from edcpaper.show.text import difference, gain, plain


@pytest.mark.parametrize(
    "mean, low, high, expected",
    [
        (-0.03, -1.3, 1.24, "no different (0.0 points; 95 % interval -1.3 to +1.2)"),
        (0.8, 0.2, 1.4, "0.8 points higher (95 % interval +0.2 to +1.4)"),
        (-1.1, -2.5, 0.3, "1.1 points lower (95 % interval -2.5 to +0.3)"),
        (0.03, 0.02, 0.04, "0.03 points higher (95 % interval +0.02 to +0.04)"),
        (2.0, np.nan, np.nan, "2.0 points higher (one split gives no interval)"),
        (0.0, 0.0, 0.0, "no different (0.0 points; 95 % interval +0.0 to +0.0)"),
    ],
)
def test_a_difference_in_words(mean, low, high, expected):
    assert difference(pd.Series({"difference": mean, "low": low, "high": high})) == expected


def test_a_widened_interval_says_so():
    paired = pd.Series({"difference": 1.0, "low": -1.0, "high": 3.0, "tests": 7.0})
    assert difference(paired).endswith("-1.0 to +3.0, widened for 7 tests)")


@pytest.mark.parametrize(
    "low, high, ending",
    [(1, 3, "a clear win."), (-3, -1, "a clear loss."), (-1, 3, "do not separate the two.")],
)
def test_a_gain_is_clear_only_if_its_interval_excludes_zero(low, high, ending):
    found = pd.Series({"difference": (low + high) / 2, "low": low, "high": high}, name="BMR(LR)")
    assert "BMR(LR)" in gain(found) and gain(found).endswith(ending)


@pytest.mark.parametrize("text", ["1. opened", "12) age", "- x", "+ y", "---", "-1.5", "2.5 kg"])
def test_a_users_text_opens_no_list_or_rule(text):
    assert html.unescape(MarkdownIt().render(plain(text))) == f"<p>{text}</p>\n"


def test_a_number_stays_legible_in_the_source():
    assert [plain(-1.5), plain("2.5 kg")] == ["-1.5", "2.5 kg"]
