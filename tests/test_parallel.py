import threading

import pytest

from text2opt.parallel import for_each_in_steps


def in_steps(items, slow, last, threads=2):
    def prepare(item):
        def slow_step():
            slow(item)
            return lambda: last(item)

        return slow_step

    for_each_in_steps(prepare, items, threads)


@pytest.mark.parametrize("count", [0, 1, 24, 1001])
def test_each_item_takes_each_step_once(count):
    begun, ended = [], []
    in_steps(range(count), begun.append, ended.append, threads=5)
    assert sorted(begun) == sorted(ended) == list(range(count))


def test_a_finished_item_does_not_wait_for_a_slow_one():
    first_ended, waits = threading.Event(), []
    in_steps(
        range(2),
        lambda item: item and waits.append(first_ended.wait(30)),
        lambda item: first_ended.set(),
        threads=1,
    )
    assert waits == [True]


def test_what_was_finished_before_a_failure_is_kept():
    ended = []
    with pytest.raises(ZeroDivisionError):
        in_steps(range(9), lambda item: 1 / (item - 3), ended.append, threads=1)
    assert sorted(ended) == [0, 1, 2]


def test_a_failure_in_a_last_step_ends_the_work():
    begun = []
    with pytest.raises(ZeroDivisionError):
        in_steps(range(100_000), begun.append, lambda item: 1 / 0)
    assert len(begun) < 1000
