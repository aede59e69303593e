"""The worker threads are safe from a Ctrl-C, and from being shared by worlds on several threads."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.interruption import Interrupt, interrupted
from support.signals import CtrlC
from support.wholeness import assert_whole

import tuftfx as fx
from tuftfx.systems import lifetime
from tuftfx.systems.kernels import threads
from tuftfx.systems.motion import system as motion
from tuftfx.systems.storage import compaction


@pytest.fixture(autouse=True)
def _four_threads_for_small_jobs(monkeypatch):
    monkeypatch.setattr(threads, "count", 4)
    monkeypatch.setattr(lifetime, "MIN_ROWS_PER_THREAD", 1024)
    monkeypatch.setattr(motion, "MIN_ROWS_PER_THREAD", 1024)
    monkeypatch.setattr(compaction, "_MIN_WORDS_PER_THREAD", 1024)


class SlowJob:
    """Notes when each of its pieces begins and ends. A worker's pieces outlast the caller's."""

    def __init__(self):
        self.begun, self.ended = [], []

    def piece(self, start, stop, thread):
        if thread:
            self.begun.append(start)
        time.sleep(0.004 if thread else 0.001)
        if thread:
            self.ended.append(start)

    def run(self):
        threads.parallel_for(self.piece, 0, 8, min_per_thread=1, pieces=1)

    def assert_over(self):
        ended = list(self.ended)
        time.sleep(0.006)
        assert sorted(self.begun) == sorted(ended)


@pytest.mark.parametrize("then", [threads.wait_for_workers, SlowJob().run], ids=["wait", "job"])
def test_no_piece_outlives_the_wait_that_follows_a_ctrl_c_at_any_line(then):
    pieces = 0
    for job, _ in interrupted(SlowJob, SlowJob.run, within="kernels/threads"):
        then()
        job.assert_over()
        pieces += len(job.ended)
    assert pieces


def test_a_ctrl_c_in_the_callers_piece_waits_for_the_workers():
    began, ended = threading.Event(), []

    def piece(start, stop, thread):
        if not thread:
            began.wait(0.5)
            raise Interrupt
        began.set()
        time.sleep(0.01)
        ended.append(start)

    while not began.is_set():  # a worker that is slow to wake is left out
        with pytest.raises(Interrupt):
            threads.parallel_for(piece, 0, 2, min_per_thread=1, pieces=1)
    assert len(ended) == 1


def stormy_world(seed):
    world = fx.World(seed=seed)
    world.add(fx.Gravity(9), fx.Emitter(fx.Effect(life=(0.02, 0.1), jitter=50), fx.Rate(90_000)))
    return world


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_real_signals_leave_a_world_that_uses_the_workers_whole():
    world, hits = stormy_world(0), 0
    with CtrlC(mean_gap=0.0005) as ctrl_c:
        while hits < 30:
            hits += ctrl_c.cut_short(lambda: world.step(4), times=1 + hits % 3)
            assert_whole(world)


def test_worlds_on_several_threads_share_the_workers_and_match_those_that_ran_alone():
    def play(seed):
        world = stormy_world(seed)
        world.step(40)
        return world.digest()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(play, range(3))) == list(map(play, range(3)))
