"""The heap and the entity table, against plain models and with an exception at each line."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.interruption import interrupted

from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.heap import Heap


def first_fit(runs, length):
    """Where a run belongs, among runs that are given as {start: length}."""
    end = 1
    for start in sorted(runs):
        if start - end >= length:
            break
        end = start + runs[start]
    return end


@given(st.lists(st.integers(-12, 6), max_size=60))
def test_a_heap_uses_the_first_gap_that_fits(actions):
    heap, runs = Heap(np.int8), {}
    for action in actions:
        if action > 0:
            start = first_fit(runs, action)
            assert heap.allocate(action) == start
            runs[start] = action
        elif runs:
            start = list(runs)[action % len(runs)]
            del runs[start]
            heap.free(start)
            heap.free(start)
        assert heap.used == max((sum(run) for run in runs.items()), default=1)


def heap_with_gaps():
    heap = Heap(np.int64)
    for start in range(1, 13, 2):
        heap.store([start, start])
    heap.free(1)
    heap.free(5)
    heap.free(9)
    return heap


@pytest.mark.parametrize(
    ("act", "kept"),
    [
        (lambda heap: heap.store([-1]), (3, 7, 11)),
        (lambda heap: heap.store([-1] * 30), (3, 7, 11)),
        (lambda heap: heap.free(3), (7, 11)),
        (lambda heap: heap.free(11), (3, 7)),
        (lambda heap: heap.keep_only([7]), (7,)),
    ],
)
def test_a_heap_is_whole_after_an_exception_at_any_line(act, kept):
    for heap, where in interrupted(heap_with_gaps, act, within="storage/heap"):
        assert max(kept) + 2 <= heap.used <= len(heap.rows), where
        for length in (2, 1, 1, 2, 3):
            start = heap.allocate(length)
            assert not heap.rows[start : start + length].any(), where
            heap.rows[start : start + length] = -2
        heap.keep_only(kept)
        assert heap.rows[heap.rows != 0].tolist() == sorted(kept * 2), where
        assert heap.used == max(kept) + 2, where
        assert heap.allocate(4) == first_fit(dict.fromkeys(kept, 2), 4), where


def contents(table):
    assert len(table) == len(table.rows)
    return list(zip(table.entities, table.rows.tolist(), strict=True))


@given(st.lists(st.tuples(st.sampled_from(["put", "drop", "edit", "read"]), st.integers(0, 7))))
def test_an_entity_table_is_a_dict_in_entity_order(actions):
    table, model = EntityTable([("mark", "i8")]), {}
    for mark, (action, entity) in enumerate(actions):
        if action == "put":
            model[entity] = (mark,)
            table.put(entity, (mark,))
        elif action == "drop":
            model.pop(entity, None)
            table.drop(entity)
        elif action == "edit" and entity in model:
            model[entity] = (mark,)
            table.row(entity)["mark"] = mark
        elif action == "read":
            assert contents(table) == sorted(model.items())
        assert (len(table), entity in table) == (len(model), entity in model)
    assert contents(table) == sorted(model.items())


def test_an_entity_table_is_whole_after_an_exception_at_any_line():
    def make():
        table = EntityTable(np.int64)
        for entity in (2, 4, 6):
            table.put(entity, entity)
        assert len(table.rows) == 3
        return table

    def act(table):
        table.put(3, 3)
        table.drop(4)
        table.drop(6)
        table.put(6, 6)
        return table.rows

    for table, where in interrupted(make, act, within="storage/entity_table"):
        assert all(entity == row for entity, row in contents(table)), where
        assert act(table).tolist() == [2, 3, 6], where
