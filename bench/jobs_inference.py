"""Training logs, known and unknown, and what looking for their steps costs."""

import json
import random
from datetime import datetime, timedelta
from itertools import count
from statistics import fmean

from inputs import MB, Text, sparse, write_text
from jobs import TRAINING, Job
from peers import Split, all_peers, duckdb_query, polars_query

OWN_LOOP = Split("own-loop.log", " ", 12, 4, "step", (4,), 11)
STAMPED = Split("stamped.log", " ", 11, 6, "step", (6,), 9)
RUNNING_MEANS = Split("running-means.log", " ", 11, 3, "Time", (3,), 4)
WINDOWS = Split("windows.log", " ", 11, 8, "time:", (8,), 9)


def own_loop(rng: random.Random) -> Text:
    """Numbers of varying width, as `print` gives them."""
    for step in count(1):
        yield (f"INFO epoch {step // 5000} step {step} loss {round(rng.uniform(0, 12), 4)} "
               f"lr {rng.random() / 100:.3g} step_ms {round(rng.uniform(60, 140), 2)} ms\n")


def own_json(rng: random.Random) -> Text:
    """Floats printed in full, so that hardly two lines have the same widths."""
    scales = {"loss": 5, "acc": 1, "lr": 0.01, "grad_norm": 20, "kl": 1, "entropy": 3, "data_time": 0.02}
    for step in count(1):
        figures = {name: rng.random() * scale for name, scale in scales.items()}
        yield json.dumps({"step": step, **figures, "step_time": rng.uniform(0.2, 0.4)}) + "\n"


def stamped(rng: random.Random) -> Text:
    """The time is only in the timestamps."""
    now = datetime(2026, 3, 1)
    for step in count(1):
        now += timedelta(seconds=rng.uniform(0.2, 0.4))
        yield (f"{now.isoformat(' ', 'milliseconds')} INFO epoch {step // 5000} step {step} "
               f"loss {round(rng.uniform(0, 12), 4)} acc {round(rng.uniform(0, 100), 2)}\n")


def running_means(rng: random.Random) -> Text:
    """As the PyTorch ImageNet example prints them."""
    for epoch in count():
        seconds = wait = 0.0
        for done in range(10, 5001, 10):
            seconds += 10 * rng.uniform(0.28, 0.32)
            wait += 10 * rng.uniform(0.008, 0.012)
            yield (f"Epoch: [{epoch}][{done - 1}/5000] Time {rng.uniform(0.2, 0.4):.3f} ({seconds / done:.3f}) "
                   f"Data {rng.uniform(0, 0.02):.3f} ({wait / done:.3f}) "
                   f"Loss {rng.uniform(0, 12):.4f} ({rng.uniform(0, 12):.4f})\n")


def windows(rng: random.Random) -> Text:
    """MetricLogger's means of the last 20 steps, on every tenth."""
    for epoch in count():
        steps: list[float] = []
        seconds = 0.0
        for step in range(0, 5000, 10):
            steps += [rng.uniform(0.2, 0.4)] * (10 if step else 1)
            seconds += steps[-1] * (10 if step else 1)
            eta = timedelta(seconds=int(seconds / len(steps) * (5000 - step)))
            yield (f"Epoch: [{epoch}] [{step}/5000] eta: {eta} loss: {rng.uniform(0, 12):.4f} "
                   f"time: {fmean(steps[-20:]):.4f} data: {rng.uniform(0, 0.02):.4f}\n")


def sparse_with_step(rng: random.Random) -> Text:
    """A known parser reads the first line, so nothing is inferred. Detection goes on."""
    yield "step:1 - lr:0.1 - timing_s/gen:0.2 - timing_s/step:0.3\n"
    yield from sparse(rng)


WRITERS = {
    "stamped.log": lambda path: write_text(path, stamped, 200 * MB),
    "running-means.log": lambda path: write_text(path, running_means, 200 * MB),
    "windows.log": lambda path: write_text(path, windows, 200 * MB),
    "known-step.log": lambda path: write_text(path, sparse_with_step, 300 * MB),
    "own-loop.log": lambda path: write_text(path, own_loop, 200 * MB),
    "own-loop.jsonl": lambda path: write_text(path, own_json, 200 * MB),
}


def jobs() -> list[Job]:
    return [
        Job("A known training log, the default report", "batchtime training.log", all_peers(TRAINING), 3),
        Job("An unknown training log, the default report", "batchtime own-loop.log", all_peers(OWN_LOOP), 3),
        Job("A training log of timestamps, the default report", "batchtime stamped.log", all_peers(STAMPED), 3),
        Job("A training log of running means, the default report", "batchtime running-means.log",
            all_peers(RUNNING_MEANS), 3),
        Job("A training log of overlapping means, the default report", "batchtime windows.log", all_peers(WINDOWS), 3),
        Job(
            "JSON lines of eight floats",
            "batchtime own-loop.jsonl -m step_time --unit s -f csv",
            {
                "Polars": polars_query("pl.scan_ndjson('own-loop.jsonl').select(pl.col('step_time').sum())"),
                "DuckDB": duckdb_query("SELECT sum(step_time) FROM 'own-loop.jsonl'"),
            },
            3,
            "sum",
        ),
        Job("Inference that finds nothing", "batchtime sparse.log", {"detection alone": "batchtime known-step.log"},
            1 / 1.15),
        Job("Detection and that inference", "batchtime sparse.log", {"-p gxm": "batchtime sparse.log -p gxm"}, 1 / 1.15),
    ]
