"""Keeps blades out of deflectors and pushers."""
