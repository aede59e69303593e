"""Step 7: grass. `step.py` shows the order of its parts."""
