"""An image file gives the same texture whatever its depth and mode."""

import struct
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import tuftfx as fx

GREYS = np.array([[0, 85, 170, 255]], np.uint8)
DEEP = GREYS.astype(np.uint16) * 257


def loaded(path):
    return fx.Sprite(path).texture.pixels


def opaque(greys):
    return np.dstack([greys, greys, greys, np.full_like(greys, 255)])


def png(samples, bits, key=None):
    """One row of samples, as [column, channel]. Pillow cannot write most of these."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    width, channels = samples.shape
    header = struct.pack(">IIBB3x", width, 1, bits, (0, 4, 2, 6)[channels - 1])
    row = np.packbits(samples.reshape(-1, 1) >> np.arange(bits)[::-1] & 1).tobytes()
    clear = b"" if key is None else chunk(b"tRNS", key.astype(">u2").tobytes())
    pixels = chunk(b"IDAT", zlib.compress(b"\0" + row))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + clear + pixels + chunk(b"IEND", b"")


@pytest.mark.parametrize("is_keyed", [False, True])
@pytest.mark.parametrize(
    ("bits", "channels"), [(1, 1), (2, 1), (4, 1), (8, 1), (16, 1), (8, 3), (16, 3)]
)
def test_a_png_of_any_depth_keeps_its_greys_and_its_clear_color(bits, channels, is_keyed, tmp_path):
    greys = GREYS if bits > 1 else GREYS % 2 * 255
    samples = (greys.T.astype(int) * (2**bits - 1) // 255 & ~(15 * (bits == 16))).repeat(
        channels, 1
    )
    (tmp_path / "a.png").write_bytes(png(samples, bits, samples[1] if is_keyed else None))
    expected = opaque(greys)
    expected[is_keyed & (greys == greys[0, 1]), 3] = 0
    assert np.array_equal(loaded(tmp_path / "a.png"), expected)


@pytest.mark.parametrize("channels", [2, 4])
def test_a_16_bit_png_keeps_its_alpha(channels, tmp_path):
    (tmp_path / "a.png").write_bytes(png(DEEP.T.astype(int).repeat(channels, 1), 16))
    assert np.array_equal(loaded(tmp_path / "a.png"), np.dstack([GREYS] * 4))


@pytest.mark.parametrize("white", [255, 1023, 65535])
def test_a_pgm_is_scaled_by_its_own_white(white, tmp_path):
    samples = (GREYS.astype(int) * white // 255).astype(">u2" if white > 255 else "u1")
    (tmp_path / "a.pgm").write_bytes(b"P5 4 1 %d\n" % white + samples.tobytes())
    (tmp_path / "text.pgm").write_text(f"P2 4 1 {white}\n{' '.join(map(str, samples[0]))}\n")
    for name in ("a.pgm", "text.pgm"):
        assert np.array_equal(loaded(tmp_path / name), opaque(GREYS))


@pytest.mark.parametrize(
    "values",
    [DEEP, DEEP.astype(">u2"), np.int32(DEEP), np.int32(GREYS), np.float32(GREYS), GREYS / 255],
    ids=["16", "16 big-endian", "32 to 65535", "32 to 255", "floats to 255", "floats to 1"],
)
def test_a_deep_tiff_keeps_its_greys(values, tmp_path):
    Image.fromarray(values).save(tmp_path / "a.tif")
    assert np.array_equal(loaded(tmp_path / "a.tif"), opaque(GREYS))


@pytest.mark.parametrize("value", [-1, 1e6, np.nan])
def test_greys_with_no_known_white_are_refused(value, tmp_path):
    Image.new("F", (2, 2), value).save(tmp_path / "a.tif")
    with pytest.raises(ValueError, match=r"a\.tif.*its greys run from"):
        loaded(tmp_path / "a.tif")


@pytest.mark.parametrize("mode", ["L", "LA", "P", "PA", "RGB", "RGBA", "CMYK", "YCbCr", "LAB"])
def test_every_other_mode_keeps_its_greys(mode, tmp_path):
    image = Image.fromarray(GREYS)
    image = image.convert("RGB") if mode == "LAB" else image
    image.convert(mode).save(tmp_path / "a.tif", compression="tiff_lzw")
    assert np.abs(loaded(tmp_path / "a.tif").astype(int) - opaque(GREYS)).max() <= 1


def test_a_deep_image_is_turned_upright_like_any_other(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # the orientation: a quarter turn
    Image.fromarray(DEEP).save(tmp_path / "a.png", exif=exif)
    assert np.array_equal(loaded(tmp_path / "a.png"), opaque(GREYS.T))


def test_loading_on_a_thread_leaves_the_games_warning_filters_alone(tmp_path, monkeypatch):
    Image.fromarray(GREYS).save(tmp_path / "a.png")
    seen, real_open = [], Image.open
    monkeypatch.setattr(
        Image, "open", lambda *a, **k: seen.append(warnings.filters[:]) or real_open(*a, **k)
    )
    with ThreadPoolExecutor() as pool:
        pool.submit(loaded, tmp_path / "a.png").result()
    assert seen == [warnings.filters]
