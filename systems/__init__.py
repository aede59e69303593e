"""What a step does: the processors, their equations, their storage and the kernel layer."""
