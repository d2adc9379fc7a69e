"""Grade one class, a third of it wrong, with this grader, with its peers and as plain calls."""

import argparse
import sys
from pathlib import Path

from benchmarks.command_line import positive, run
from benchmarks.peers.comparison import compare
from benchmarks.peers.environments import DEFAULT_CACHE
from benchmarks.peers.tools import PEERS

parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
parser.add_argument("--size", type=positive, default=600, help="of the class (default: 600)")
parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="default: all")
parser.add_argument("--whole-class", action="store_true", help="grade it all in slow tools too")
parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE, help="keeps the peers installed")
args = parser.parse_args()
sys.exit(run(lambda: compare(args.peers, args.size, args.whole_class, args.cache.resolve())))
