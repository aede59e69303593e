"""Step 8: grass. `step.py` shows the order of its parts."""
