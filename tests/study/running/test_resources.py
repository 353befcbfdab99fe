import pytest

from fewlabel.study.running.resources import memory_mb, minutes


@pytest.mark.parametrize("need", [memory_mb, minutes])
def test_a_need_grows_with_the_data_and_doubles_with_each_retry(need):
    assert need(1000, attempt=1) > need(1, attempt=1)
    assert [need(50, attempt) / need(50, 1) for attempt in (1, 2, 3)] == [1, 2, 4]
