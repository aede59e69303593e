"""Valid calls in any order: none raises, and reading, drawing and rolling back change nothing."""

import inspect
import re
from random import Random

import esper
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from support import any_calls
from support.any_calls import CHANGES, HOST_CHANGES, READS, Chooser, quietly

import tuftfx as fx

SEEDS = st.integers(0, 2**32)


class TwinWorlds(RuleBasedStateMachine):
    """Both worlds get the same changes. The twin is never read, drawn or rolled back."""

    worlds = esper_worlds = ()

    @initialize(dims=st.sampled_from([2, 3]), shares_esper=st.booleans(), seed=SEEDS)
    def start(self, dims, shares_esper, seed):
        self.esper_worlds = ["game", "twin's game"] if shares_esper else [None, None]
        for name in filter(None, self.esper_worlds):
            esper.switch_world(name)  # which makes it
        esper.switch_world("default")
        self.worlds = [fx.World(dims=dims, esper_world=name) for name in self.esper_worlds]
        self.world, self.twin = self.worlds
        self.random = Chooser(seed, dims)
        for _ in range(2):
            self.change_both([any_calls.add])

    def change_both(self, changes):
        call = self.random.change(self.world, changes)
        assert quietly(call, self.world) == quietly(call, self.twin)

    def read(self):
        quietly(self.random.choice(READS), self.world, self.random)

    # Hypothesis would favour the first few changes of a list, so a seed chooses among them.
    @rule(seed=SEEDS, reads=st.booleans())
    def change(self, seed, reads):
        self.random.seed(seed)
        for _ in range(4):
            self.earlier = self.world.snapshot()  # kept, so that the next can use its walk again
            self.change_both(CHANGES + HOST_CHANGES)
            if reads:
                self.read()

    @rule(seed=SEEDS)
    def take_another_future_and_roll_back(self, seed):
        self.random.seed(seed)
        snapshot = self.world.snapshot()
        for _ in range(4):
            quietly(self.random.change(self.world, CHANGES), self.world)
        self.read()
        self.world.restore(snapshot)

    def teardown(self):
        try:
            assert len({repr(quietly(outcome, world)) for world in self.worlds}) <= 1
        finally:
            for world, name in zip(self.worlds, self.esper_worlds, strict=True):
                world.close()
                if name in esper.list_worlds():
                    esper.delete_world(name)


def outcome(world):
    """All that can be seen of a world, now and after more steps."""
    seen = []
    for steps in (None, 1, 8):
        if steps:
            world.step(steps)
        stats, picture = world.stats, any_calls.draw(world, Random(0))
        counts = stats.alive, stats.born, stats.dropped
        seen.append((world.digest(), counts, world.events(), len(world.hits()), hash(picture)))
    return seen


TestTwinWorlds = TwinWorlds.TestCase
TestTwinWorlds.settings = settings(max_examples=25, stateful_step_count=12)


def test_the_twins_meet_every_public_call():
    source = inspect.getsource(any_calls) + inspect.getsource(TwinWorlds)
    with fx.World() as world:
        grass = world.grass(world.add(fx.GrassPatch([(0, 0)], height=9)))
        methods = [
            name
            for kind in (fx.World, type(grass))
            for name, _ in inspect.getmembers(kind, inspect.isfunction)
            if not name.startswith("_")
        ]
    assert len(methods) > 25
    assert [name for name in methods if not re.search(rf"\.{name}\(", source)] == []
