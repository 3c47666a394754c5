#!/usr/bin/env python3
"""Counts how often `diff --fail-above 5%` fails for runs that differ only in seed, and for a 10% slower convolution."""
import re
import subprocess
import tempfile
from pathlib import Path

from inputs import GXM

PROGRAM = Path(__file__).resolve().parents[1] / "build/batchtime"
PAIRS = 100


def generate(seed: int) -> str:
    return subprocess.check_output(f"{GXM} --batches 20 --seed {seed}", shell=True, text=True)


def with_slower_convolutions(log: str) -> str:
    return re.sub(r"(Node \S*conv\d* \(task [012]\) time = )(\S+)", lambda m: f"{m[1]}{float(m[2]) * 1.1:f}", log)


def fails(base: str, new: str) -> bool:
    with tempfile.NamedTemporaryFile("w") as file:
        print(base, file=file, flush=True)
        done = subprocess.run([str(PROGRAM), "diff", file.name, "-", "--fail-above", "5%"],
                              input=new, capture_output=True, text=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return done.returncode == 1


def main() -> None:
    false_alarms = caught = 0
    for pair in range(PAIRS):
        base, new = generate(2 * pair), generate(2 * pair + 1)
        false_alarms += fails(base, new)
        caught += fails(base, with_slower_convolutions(new))
    print(f"Of {PAIRS} pairs, {false_alarms} fail with another seed, and {caught} with a slower convolution.")


if __name__ == "__main__":
    main()
