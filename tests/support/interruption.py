"""Raises an exception at each line that a call runs, one line at a time."""

import sys
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import tuftfx
import tuftfx.components
import tuftfx.systems

_PACKAGES = (tuftfx, tuftfx.components, tuftfx.systems)
_SOURCE_FOLDERS = tuple(str(Path(package.__file__).parent) for package in _PACKAGES)


class Interrupt(KeyboardInterrupt):
    """A Ctrl-C that only these tests raise."""


def _trace_lines(action, on_line, is_wanted):
    """Run `action`, and call `on_line(frame)` before each line of the code that `is_wanted`."""

    def trace_lines(frame, event, _):
        if event == "line":
            on_line(frame)
        return trace_lines

    outer = sys.gettrace()
    sys.settrace(lambda frame, event, _: trace_lines if is_wanted(frame.f_code) else None)
    try:
        action()
    finally:
        sys.settrace(outer)


def interrupted(
    make, act, *, within="", error=Interrupt, runs=lambda file, line, count: {1, count}
):
    """Yield `(subject, where)` for each line of `act(make())`, with that call cut short there.

    `within` is a part of a path, which limits the lines to those of some files. `runs` is given a
    line and how often it runs, and says which of those runs to try: by default, the first and last.
    """
    counts, codes = Counter(), defaultdict(set)

    def is_ours(code):
        file = code.co_filename
        return file.startswith(_SOURCE_FOLDERS) and within in file.replace("\\", "/")

    def count(frame):
        place = frame.f_code.co_filename, frame.f_lineno
        counts[place] += 1
        codes[place].add(frame.f_code)

    act(make())  # so that the lines that fill the process's caches do not come and go
    _trace_lines(partial(act, make()), count, is_ours)
    assert counts, "the call ran no line"
    for (file, line), total in counts.items():
        for nth in sorted(runs(file, line, total)):
            subject = make()
            if _cut_short(partial(act, subject), codes[file, line], line, nth, error):
                yield subject, f"{file}:{line}, run {nth}"


def _cut_short(action, codes, line, nth, error):
    """Raise `error` at the `nth` run of one line of some code, and say whether that run came."""
    left, wanted = nth, set(map(id, codes))

    def on_line(frame):
        nonlocal left
        if frame.f_lineno == line and (left := left - 1) == 0:
            raise error

    try:
        _trace_lines(action, on_line, lambda code: id(code) in wanted)
    except error:
        return True
    return left <= 0
