"""The OpenGL code that the GL renderer and the GL back end share: contexts, state, shaders."""
