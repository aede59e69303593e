"""The window of `tuftfx edit`, drawn with Dear ImGui. Its model is `tuftfx.editing`."""
