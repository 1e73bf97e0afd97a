"""The look-ups in pair tables, compared with plain loops over their rows."""

import random
from itertools import product

import pandas as pd
import pytest

from tempre.core.tables import PAIR, find_pairs, map_lists, read_table, write_table

LISTS = [[], ["before"], ["after"], ["before", "after"], ["after", "before"], ["beforeafter"]]


@pytest.mark.parametrize("sizes", [(0, 5), (5, 0), (12, 12), (30, 20), (36, 36)])
def test_each_pair_is_found_in_its_row_and_direction(sizes):
    rng, every = random.Random(0), [*product("1234", "abc", "abc")]
    pairs, rows = (rng.sample(every, size) for size in sizes)
    table = pd.DataFrame(rows, columns=PAIR).set_axis(range(len(rows), 0, -1))
    found = find_pairs(pd.DataFrame(pairs, columns=PAIR, dtype="str"), table)
    assert found.tolist() == [rows.index(pair) if pair in rows else -1 for pair in pairs]
    assert find_pairs(table.copy(), table).tolist() == [*range(len(rows))]


def test_a_function_is_called_once_for_a_list_that_rows_share():
    lists, calls = random.Random(0).choices(LISTS, k=50), []
    found = map_lists(lambda names: calls.append(names) or names[::-1], pd.Series(lists))
    assert found.tolist() == [tuple(reversed(names)) for names in lists]
    assert len(calls) == len(LISTS)


@pytest.mark.parametrize("more", [[], [None]])
def test_stored_lists_come_back_in_their_rows(tmp_path, more):
    lists = [*random.Random(0).choices(LISTS, k=50), *more]
    table = pd.DataFrame({"relations": lists, "order": range(len(lists)), "sets": lists[::-1]})
    write_table(table, tmp_path / "table.parquet")
    found = read_table(tmp_path / "table.parquet")
    for name in ("relations", "sets"):
        found[name] = [None if names is None else [*names] for names in found[name]]
    assert found.to_dict("list") == table.to_dict("list")
    assert [*found] == [*table]
