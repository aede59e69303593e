"""Compiled kernels on disk: one checksummed file for each kernel and fingerprint.

A file appears whole or not at all, so processes need no lock. The cache only ever saves time:
a folder that cannot be read or written is the same as an empty one.
"""

import contextlib
import hashlib
import os
from pathlib import Path

import platformdirs

_VERSIONS_KEPT = 6
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    """`TUFTFX_CACHE_DIR`, or else the user's cache folder. It may not exist yet."""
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
    try:
        write_atomically(name, f"{fingerprint}.kernel", _checksum(fingerprint, saved) + saved)
    except OSError:
        return False
    return True


def write_atomically(name: str, suffix: str, content: bytes) -> Path:
    """Write the file `name-suffix` in the cache, and delete the oldest versions of it."""
    path = cache_folder().absolute() / f"{name}-{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not tempfile: in a folder that Windows does not let it write to, that tries names for ever.
    partial = path.with_name(f"{os.urandom(8).hex()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
    with contextlib.suppress(OSError):  # another process may be pruning too
        versions = sorted(path.parent.glob(f"{name}-*{path.suffix}"), key=os.path.getmtime)
        for old in versions[:-_VERSIONS_KEPT]:
            old.unlink()
    return path


def claim(name: str, fingerprint: str) -> bool:
    """Tell other processes that this one is compiling a kernel. False if one said so first."""
    path = _path(name, fingerprint).with_suffix(".claim")
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            return False
    return True


def release(name: str, fingerprint: str) -> None:
    """Withdraw a `claim`, whichever process made it."""
    with contextlib.suppress(OSError):
        _path(name, fingerprint).with_suffix(".claim").unlink()


def _path(name: str, fingerprint: str) -> Path:
    return cache_folder() / f"{name}-{fingerprint}.kernel"


def _checksum(fingerprint: str, saved: bytes) -> bytes:
    return hashlib.sha256(fingerprint.encode() + saved).digest()
