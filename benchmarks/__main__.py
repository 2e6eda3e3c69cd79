"""Time robo_ml beside its peers in one run: `python -m benchmarks [PART...]`.

Each part's `rows()` yields `(work, peer, our seconds, the peer's seconds)`, or a line of other figures.
"""

import os
import platform
from argparse import ArgumentParser
from importlib import import_module

QUICK = ["obstacles", "terrain", "doors", "replay", "nodes"]
SLOW = ["endurance", "train"]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1e6:,.1f} us"


def main() -> None:
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=QUICK, help=f"default: {' '.join(QUICK)}; also {' '.join(SLOW)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Work | Peer | Ours | Peer's | Ours / peer's |\n|---|---|---|---|---|")
    for part in parser.parse_args().parts:
        for row in import_module(f"benchmarks.{part}").rows():
            if isinstance(row, str):
                print(f"| {row} | | | | |", flush=True)
            else:
                work, peer, ours, theirs = row
                print(f"| {work} | {peer} | {duration(ours)} | {duration(theirs)} | {ours / theirs:.3g} |", flush=True)


if __name__ == "__main__":
    main()
