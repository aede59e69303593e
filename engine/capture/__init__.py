"""Draws scenes off screen with either renderer, and saves pictures and animations of them."""
