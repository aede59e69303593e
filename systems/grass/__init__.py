"""Step 8: bends blades of grass under wind and colliders. Start at `system.py` and `step.py`."""
