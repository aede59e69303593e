"""What lets a test run beside any esper. It asks esper alone, so it can check what tuftfx says."""

import esper
import pytest

IS_ESPER_2 = hasattr(esper, "World")

needs_esper_3 = pytest.mark.skipif(IS_ESPER_2, reason="esper 2 has no current world")
needs_esper_2 = pytest.mark.skipif(not IS_ESPER_2, reason="esper 3 has no World objects")


def current_world():
    """The name of the current world, which is not public before 3.3. It is None in esper 2."""
    return getattr(esper, "_current_world", None) or getattr(esper, "_current_context", None)


def world_names():
    return [] if IS_ESPER_2 else esper.list_worlds()


def entities_in_esper():
    """`esper.get_entities`, which is new in 3.7."""
    return list(esper._entities)


def esper_of(system):
    """What has `get_component` and the rest, for a system while it runs."""
    return system.world if IS_ESPER_2 else esper
