"""Drawing: a world becomes batches of quads and triangles, which either renderer takes.

`geometry` builds the batches, as seen through a `view` of one of the `cameras`, with textures from
the `atlas`. `software` rasterises them onto a Surface, and `tuftfx.gl` draws them with `opengl`.
"""
