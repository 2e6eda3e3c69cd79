from math import inf, nan

import pytest

from robo_ml.errors import InputError
from robo_ml.perception.settings import ContactSettings


@pytest.mark.parametrize(
    ("name", "given", "taken"),
    [
        ("save_period", 1, 1.0),
        ("base_frame", 7, "7"),
        ("contact_values", [1.0, 2], (1, 2)),
        ("contact_values", 3, (3,)),
        ("contact_values", [""], ()),
    ],
)
def test_values_are_taken_as_people_type_them(name, given, taken):
    assert repr(getattr(ContactSettings().changed({name: given}), name)) == repr(taken)


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("save_period", -1, "from 0 to 86400 s"),
        ("save_period", nan, "a number"),
        ("save_period", inf, "a number"),
        ("save_period", True, "a number"),
        ("freeze", 1, "true or false"),
        ("contact_values", [1.5], "whole number"),
        ("contact_values", None, "a list"),
        ("Save_Perod", 1, "nearest is 'save_period'"),
    ],
)
def test_a_bad_setting_is_named_with_what_is_allowed(name, given, message):
    with pytest.raises(InputError, match=f"'{name}'.*{message}"):
        ContactSettings().changed({name: given})
