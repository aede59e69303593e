"""Step 4: forces. A new interactor is one component, and one formula in `formulas.py`."""
