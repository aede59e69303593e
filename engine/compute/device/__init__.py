"""Buffers and compute shaders in one GL context. Nothing here knows about particles."""
