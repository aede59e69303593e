"""Tests scenes with no window, from a file or from Python.

A `SceneTest` has the actions of `timeline.py` and the expectations of `scene_test.py`. `steps.py`
reads a test file as calls to those methods, and `script.py` makes the calls.
"""

from tuftfx.testing.scene_test import SceneTest

__all__ = ["SceneTest"]
