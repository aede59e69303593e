"""Cuts every public call short at every line, and checks the world after each.

Usage: python benchmarks/soak_interrupts.py [CALL ...]

The tests try each line of the source once. This tries each line in each call that runs it, at its
first run and its last, with a Ctrl-C and with a MemoryError. It then has memory run out for good at
each allocation, and sends real signals. It stops at the first failure, and says where that was.
"""

import sys
from pathlib import Path

from tqdm import tqdm

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.interrupted_calls import CALLS, Trials
from support.signals import CtrlC

SIGNALLED_CALLS = 300


def main(*names):
    total = 0
    for name in tqdm(names or CALLS, unit=" calls"):
        total += Trials(name, end_every=1).at_each_line()
        total += Trials(name, end_every=1).at_each_line(error=MemoryError)
        total += Trials(name, end_every=1).without_memory()
        with CtrlC() as ctrl_c:
            total += Trials(name, end_every=1).with_signals(ctrl_c, hits=SIGNALLED_CALLS)
    print(f"the world was whole after each of {total:,} exceptions")


if __name__ == "__main__":
    main(*sys.argv[1:])
