"""A run leaves a slow SA half of its time. The bounds are ones that a busy machine only helps."""

from conftest import Lab

WORK = 0.005


def test_a_slow_sa_is_given_rest_and_one_request_at_a_time():
    with Lab("--fabric", "plain", "--log-requests") as lab:
        lab.control("fault", "slow:5")
        start = len(lab.requests())
        lab.ibconform("run", "--filter", "port.filter.*", "--rate", 100000, check=True)
        times = [request["time"] for request in lab.requests()[start:]]

    assert len(times) > 200
    assert len(times) * WORK / (times[-1] - times[0]) < 0.6
    assert min(later - earlier for earlier, later in zip(times, times[1:])) > WORK / 2
