"""Tests scenes with no window, from a file or from Python."""

from tuftfx.testing.scene_test import SceneTest

__all__ = ["SceneTest"]
