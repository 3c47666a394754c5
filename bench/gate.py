#!/usr/bin/env python3
"""How often `diff --fail-above 5%` fails: for runs that differ only by chance, and for slowdowns of three kinds.

A run has 100 layers of unequal size, each with 6% of scatter from batch to batch, the whole batch 2% more, and a first
batch three times as slow. Exits 1 if a doubling is missed, or if more than 2 in 100 unchanged pairs fail.
"""
import argparse
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

LAYERS = 100
LENGTHS = [(4, 4), (5, 5), (8, 8), (20, 20), (200, 200), (5, 200), (200, 5), (20, 200)]
MOST_FALSE_ALARMS = 0.02

Run = list[list[float]]  # Milliseconds, by batch and layer.
Change = Callable[[Run, random.Random], None]


def generate(batches: int, sizes: list[float], rng: random.Random) -> Run:
    speeds = [rng.lognormvariate(0, 0.02) * (3 if batch == 0 else 1) for batch in range(batches)]
    return [[speed * size * rng.lognormvariate(0, 0.06) for size in sizes] for speed in speeds]


def slow_down(factor: float, one_layer: bool = False) -> Change:
    def change(run: Run, rng: random.Random) -> None:
        layers = [rng.randrange(LAYERS)] if one_layer else range(LAYERS)
        for batch in run:
            for layer in layers:
                batch[layer] *= factor

    return change


def stall(factor: float) -> Change:
    """One batch in twenty, and at least one, waits so long that the run takes `factor` times its time."""

    def change(run: Run, rng: random.Random) -> None:
        stalled = rng.sample(run[1:], max(1, len(run) // 20))
        wait = (factor - 1) * sum(ms for batch in run[1:] for ms in batch) / len(stalled)
        for batch in stalled:
            batch[0] += wait

    return change


CHANGES: dict[str, Change] = {
    "No change": slow_down(1),
    "All +10%": slow_down(1.1),
    "All x2": slow_down(2),
    "A layer +30%": slow_down(1.3, one_layer=True),
    "A layer x2": slow_down(2, one_layer=True),
    "Stalls +30%": stall(1.3),
    "Stalls x2": stall(2),
}


def as_log(run: Run) -> str:
    return "".join(
        f"Executing batch number {number}\n"
        + "".join(f"Node conv{layer} (task 0) time = {ms:.3f} ms\n" for layer, ms in enumerate(batch))
        for number, batch in enumerate(run)
    )


def fails(program: Path, base: Run, new: Run) -> bool:
    with tempfile.NamedTemporaryFile("w") as file:
        print(as_log(base), end="", file=file, flush=True)
        command = [str(program), "diff", file.name, "-", "-p", "gxm", "--fail-above", "5%"]
        done = subprocess.run(command, input=as_log(new), capture_output=True, text=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return done.returncode == 1


def count_failures(program: Path, lengths: tuple[int, int], name: str, pairs: int) -> int:
    rng = random.Random(f"{lengths} {name}")
    failures = 0
    for _ in range(pairs):
        sizes = [rng.lognormvariate(0, 1) for _ in range(LAYERS)]
        base, new = (generate(batches, sizes, rng) for batches in lengths)
        CHANGES[name](new, rng)
        failures += fails(program, base, new)
    return failures


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[1] / "build/batchtime")
    options.add_argument("--pairs", type=int, default=100, help="for each cell of the table")
    chosen = options.parse_args()

    print(f"Failures of the gate in {chosen.pairs} pairs\n\n| Batches | {' | '.join(CHANGES)} |")
    print("| --- |" + " ---: |" * len(CHANGES))
    totals = dict.fromkeys(CHANGES, 0)
    for lengths in LENGTHS:
        row = {name: count_failures(chosen.program, lengths, name, chosen.pairs) for name in CHANGES}
        print(f"| {lengths[0]} and {lengths[1]} | {' | '.join(map(str, row.values()))} |", flush=True)
        totals = {name: total + row[name] for name, total in totals.items()}
    pairs = chosen.pairs * len(LENGTHS)
    misses = any(total < pairs for name, total in totals.items() if name.endswith("x2"))
    return int(misses or totals["No change"] > MOST_FALSE_ALARMS * pairs)


if __name__ == "__main__":
    sys.exit(main())
