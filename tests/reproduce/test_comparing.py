import pandas as pd
import pytest

from topicweft.reproduce.comparing import differences

TABLE = pd.DataFrame(
    {
        "model": ["a", "b", "b"],
        "tau": [0.1, 0.2, 0.3],
        "tau_sd": [0.001, 0.1, None],
        "words": [1000, 2000, 3000],
        "top_p": [0.5, 0.5, 0.5],
    }
)


@pytest.mark.parametrize(
    ("column", "row", "value", "found"),
    [
        ("tau", 0, 0.119, []),
        ("tau", 0, 0.121, ["a: tau is 0.121, not 0.1"]),
        ("tau", 1, 0.49, []),
        ("tau", 1, 0.51, ["b: tau is 0.51, not 0.2"]),
        ("tau", 2, None, ["b (row 2): tau is nan, not 0.3"]),
        ("words", 0, 1049, []),
        ("words", 0, 949, ["a: words is 949, not 1000"]),
        ("top_p", 0, 0.001, []),
        ("model", 0, "c", ["a: no such row in this run", "c: a new row"]),
    ],
)
def test_only_what_is_beyond_the_tolerance_is_listed(column, row, value, found):
    changed = TABLE.copy()
    changed.loc[row, column] = value
    assert differences(TABLE, changed) == found


def test_rows_may_move_but_columns_may_not_go():
    assert differences(TABLE, TABLE.iloc[[1, 2, 0]]) == []
    assert differences(TABLE, TABLE.drop(columns="words")) == ["only one of the two has the column words"]
