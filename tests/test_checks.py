from math import nan

import numpy as np
import pytest

from webclust.checks import Between, check_value
from webclust.errors import InputError


@pytest.mark.parametrize(
    ("allowed", "good", "bad", "words"),
    [
        (Between(1), [1, np.int64(7), 10**400], [0, 2.0, "3", None], "a whole number of at least 1"),
        (Between(0, 2**31 - 1, optional=True), [0, None], [-1, 2**31], "a whole number from 0 to 2,147,483,647"),
        (Between(0.0, 1.0), [0, 0.5, np.float32(1)], [1.1, nan, 10**400], "a number from 0 to 1"),
        (Between(0.0, 1.0, above=True), [1e-9, 1], [0, 0.0], "a number above 0 and at most 1"),
    ],
)
def test_a_range_takes_its_numbers_and_names_itself_to_others(allowed, good, bad, words):
    for value in good:
        check_value("size", value, allowed)
    for value in bad:
        with pytest.raises(InputError, match=f"^size must be {words}, not "):
            check_value("size", value, allowed)
