"""Compiled kernels on disk: one checksummed file for each kernel and fingerprint.

A file appears whole or not at all, so processes need no lock. The cache only ever saves time:
a folder that cannot be read or written is the same as an empty one.
"""

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path

import platformdirs

_VERSIONS_KEPT = 6
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    chosen = os.environ.get("TUFTFX_CACHE_DIR")
    return Path(chosen) if chosen else platformdirs.user_cache_path("tuftfx", appauthor=False)


def read(name: str, fingerprint: str) -> bytes | None:
    """The saved kernel, or None if it is missing or damaged."""
    try:
        content = _path(name, fingerprint).read_bytes()
    except OSError:
        return None
    checksum, saved = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return saved if checksum == _checksum(fingerprint, saved) else None


def write(name: str, fingerprint: str, saved: bytes) -> bool:
    """Save a kernel, and say whether that worked."""
    path = _path(name, fingerprint)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            partial = Path(scratch, path.name)
            partial.write_bytes(_checksum(fingerprint, saved) + saved)
            partial.replace(path)
    except OSError:
        return False
    with contextlib.suppress(OSError):  # another process may be pruning too
        versions = sorted(path.parent.glob(f"{name}-*.kernel"), key=os.path.getmtime)
        for old in versions[:-_VERSIONS_KEPT]:
            old.unlink()
    return True


def _path(name: str, fingerprint: str) -> Path:
    return cache_folder() / f"{name}-{fingerprint}.kernel"


def _checksum(fingerprint: str, saved: bytes) -> bytes:
    return hashlib.sha256(fingerprint.encode() + saved).digest()
