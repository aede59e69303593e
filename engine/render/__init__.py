"""Drawing: a world becomes batches of quads and triangles, which either renderer takes."""
