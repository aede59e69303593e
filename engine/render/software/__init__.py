"""Rasterises batches onto a pygame Surface."""
