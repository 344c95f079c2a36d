"""`make bench`: every benchmark, or those named, each in a process of its own."""

import os
import subprocess
import sys
import tempfile

ALL = (
    *("play", "search", "solver", "connect4", "strength", "levels", "mcts", "learning"),
    *("elo", "reviews", "archives", "service", "web", "tournament", "swiss", "referee"),
)

for name in sys.argv[1:] or ALL:
    if name not in ALL:
        sys.exit(f"There is no benchmark {name!r}; choose from {', '.join(ALL)}")
    print(f"\n== {name}", flush=True)
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", f"tests.benchmarks.bench_{name}"]
        subprocess.run(command, env=os.environ | {"PLYGROUND_HOME": home}, check=True)
