import random
import threading
import time
from itertools import count

import pytest

from depthseg_ros.io.background import Background, map_ahead, read_ahead


@pytest.mark.parametrize("threads", [1, 2, 4])
@pytest.mark.parametrize("length", [0, 1, 3, 30])
def test_results_keep_their_order_however_long_each_takes(threads, length):
    def slowly(number):
        time.sleep(random.Random(number).random() / 500)
        return -number

    assert list(map_ahead(slowly, range(length), threads)) == [-n for n in range(length)]


def test_the_next_item_is_read_while_one_is_used_but_only_a_few():
    numbers, second_is_read = count(), threading.Event()

    def endless():
        for number in numbers:
            if number == 1:
                second_is_read.set()
            yield number

    items = read_ahead(endless())
    assert next(items) == 0
    assert second_is_read.wait(10)
    del items
    assert next(numbers) <= 4


def test_an_error_comes_in_its_turn_with_its_cause():
    def torn():
        yield from (None, 1)
        raise ValueError("b.png is torn") from EOFError()

    items = read_ahead(torn())
    assert [next(items), next(items)] == [None, 1]
    with pytest.raises(ValueError, match="is torn") as raised:
        next(items)
    assert isinstance(raised.value.__cause__, EOFError)


def test_the_last_jobs_error_is_not_lost():
    with pytest.raises(ZeroDivisionError), Background() as background:
        background.submit(divmod, 1, 0)


def test_ctrl_c_waits_for_the_jobs_that_were_given():
    done = []

    def interrupted():
        with Background() as background:
            background.submit(time.sleep, 0.05)
            background.submit(done.append, "last")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert done == ["last"]
