"""The errors for a machine that cannot run the GL back end. Importing this needs no OpenGL."""

NO_FLOAT64 = (
    'World.backend: this GL driver has no float64, which "gl" needs to deflect particles and for '
    'some formulas. Use backend="cpu", which `tuftfx.gl.Renderer` can draw too'
)


def no_opengl(reason: str) -> RuntimeError:
    """The error to raise. `reason` follows "needs OpenGL 4.3, but"."""
    return RuntimeError(
        f'World.backend: "gl" needs OpenGL 4.3, but {reason}. '
        'Use backend="cpu", which `tuftfx.gl.Renderer` can draw with OpenGL 3.3'
    )
