"""Run the benchmarks named on the command line, or all of them, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

names = sys.argv[1:] or sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
failed = []
for name in names:
    print(f"\n### {name}\n", flush=True)
    check = f"from tests.benchmarks import bench_{name} as b, measure; raise SystemExit(not measure.show(b.rows()))"
    if subprocess.run([sys.executable, "-c", check]).returncode:
        failed.append(name)
sys.exit(f"\nMissed a target, or failed: {', '.join(failed)}" if failed else 0)
