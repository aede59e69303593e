"""Turns a kernel into machine code. Nothing else imports numba or llvmlite."""
