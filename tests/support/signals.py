"""Sends this process real Ctrl-Cs, at moments that nothing chooses."""

import contextlib
import random
import signal
import sys
import threading
import time
import traceback

from support.interruption import Interrupt


class CtrlC:
    """A block in which another thread keeps sending SIGINT, for `cut_short` to use.

    Attributes:
        places: The line that each one which was raised landed on.
    """

    def __init__(self, *, mean_gap=0.001):
        self.places, self._left, self._mean_gap = [], 0, mean_gap
        self._is_over = False

    def __enter__(self):
        self._handler = signal.signal(signal.SIGINT, self._on_signal)
        self._interval = sys.getswitchinterval()
        sys.setswitchinterval(1e-5)  # or the sender would run only while a kernel does
        self._sender = threading.Thread(target=self._send)
        self._sender.start()
        return self

    def __exit__(self, *error):
        self._is_over = True
        self._sender.join()
        sys.setswitchinterval(self._interval)
        signal.signal(signal.SIGINT, self._handler)

    def cut_short(self, action, *, times):
        """Call `action`, raise in it up to `times` times, and say whether that ever happened."""
        before, self._left = len(self.places), times
        with contextlib.suppress(Interrupt):
            action()
        self._left = 0
        return len(self.places) > before

    def _send(self):
        gaps = random.Random(0)
        while not self._is_over:
            time.sleep(gaps.expovariate(1 / self._mean_gap))
            signal.raise_signal(signal.SIGINT)

    def _on_signal(self, number, frame):
        """Raise only inside a call of tuftfx, so that the test's own code is safe."""
        names = (each.f_globals.get("__name__", "") for each, _ in traceback.walk_stack(frame))
        if self._left > 0 and any(name.startswith("tuftfx.") for name in names):
            self._left -= 1
            self.places.append(f"{frame.f_code.co_filename}:{frame.f_lineno}")
            raise Interrupt
