import pytest

from benchmarks.soak import soak


@pytest.mark.sqlite
def test_nothing_is_lost_or_repeated_when_serve_is_killed_under_load(tmp_path):
    figures, faults = soak(tmp_path, kills=4, seed=7)
    assert faults == []
    assert figures["messages answered with 250"] and figures["digests"]


@pytest.mark.integration
def test_nor_when_three_processes_share_a_postgresql_that_is_restarted(tmp_path, postgresql):
    figures, faults = soak(tmp_path, kills=6, seed=7, postgresql=postgresql)
    assert faults == []
    assert figures["messages answered with 250"] and figures["digests"]
