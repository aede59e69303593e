"""Where blades and patches are kept."""
