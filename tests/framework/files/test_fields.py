from dataclasses import dataclass
from typing import Annotated

import pytest
from msgspec import Meta

from plyground import SpecError
from plyground.files.fields import as_dataclass


@dataclass
class Order:
    side_count: int
    share: Annotated[float, Meta(ge=0, le=1, description="a share from 0 to 1")] = 0.5
    moves: list[str] | None = None


def test_keys_may_be_written_in_any_case_and_with_hyphens():
    assert as_dataclass({"Side-Count": 2, "moves": ["a1"]}, Order) == Order(2, 0.5, ["a1"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([], "it must be a table"),
        ({}, "it has no side-count"),
        ({"shrae": 1}, "there is no key 'shrae'; did you mean 'share'"),
        ({"side-count": "2"}, "side-count must be a whole number, not '2'"),
        ({"side-count": True}, "side-count must be a whole number, not True"),
        ({"side-count": 2**63}, "side-count is far too large"),
        ({"side-count": 1, "side_count": 2}, "side-count is there twice"),
        ({"share": float("nan")}, "share must be a share from 0 to 1, not nan"),
        ({"moves": [1]}, "moves must be a list$"),
    ],
)
def test_a_bad_field_is_named(table, message):
    with pytest.raises(SpecError, match=message):
        as_dataclass(table, Order)
