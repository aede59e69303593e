"""The OpenGL plumbing that the GL renderer and the GL back end share: contexts, state, shaders."""
