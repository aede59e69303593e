"""Small .pex and .plist files, written from one table of settings."""

import base64
import gzip
import io
import plistlib
import re

import numpy as np
from PIL import Image

import tuftfx as fx

PLAIN = {"maxParticles": 60, "particleLifespan": 2, "startParticleSize": 8}
FLAME = PLAIN | {
    "particleLifespanVariance": 0.5,
    "angle": 90,
    "angleVariance": 10.5,
    "speed": 40.25,
    "gravityx": 1.5,
    "gravityy": 20,
    "tangentialAcceleration": 3,
    "sourcePositionVariancex": 4,
    "finishParticleSize": 2,
    "startColorRed": 1,
    "startColorGreen": 0.4,
    "startColorBlue": 0,
    "startColorAlpha": 1,
    "blendFuncSource": 770,
    "blendFuncDestination": 1,
    "yCoordFlipped": 1,
}
PIXELS = np.array([[(255, 0, 0, 255), (0, 255, 0, 128)], [(0, 0, 255, 64), (9, 9, 9, 0)]], np.uint8)


def image_bytes(kind="PNG", pixels=PIXELS):
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, kind)
    return data.getvalue()


def embedded(data, compress=lambda data: gzip.compress(data, mtime=0)):
    return {
        "textureFileName": "lie.jpg",
        "textureImageData": base64.b64encode(compress(data)).decode(),
    }


def pex(settings):
    elements = {}
    for key, value in settings.items():
        split = re.fullmatch(
            r"(gravity|sourcePosition\w*?|\w+Color\w*?)(x|y|Red|Green|Blue|Alpha)", key
        )
        tag, attribute = (split[1], split[2].lower()) if split else (key, "value")
        if key.startswith("texture"):
            tag, attribute = "texture", "name" if key == "textureFileName" else "data"
        elements[tag] = elements.get(tag, "") + f' {attribute}="{value}"'
    body = "".join(f"  <{tag}{attributes}/>\n" for tag, attributes in elements.items())
    return f'<?xml version="1.0"?>\n<particleEmitterConfig>\n{body}</particleEmitterConfig>\n'


def plist(settings):
    return plistlib.dumps(settings).decode()


def binary_plist(settings):
    return plistlib.dumps(settings, fmt=plistlib.FMT_BINARY)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def imported(folder, settings, **options):
    return fx.load_effect(write(folder / "effect.plist", plist(PLAIN | settings)), **options)
