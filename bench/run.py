#!/usr/bin/env python3
"""Times batchtime beside its peers, checks that their sums agree, and prints a Markdown table."""
import argparse
import csv
import math
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import inputs
import jobs
import jobs_engine
import jobs_inference
import jobs_runs
import jobs_tables
import jobs_traces
import jobs_wall_clock
from jobs import Job

ROOT = Path(__file__).resolve().parents[1]
OUTPUT = Path("output")
TOPICS = (jobs, jobs_engine, jobs_inference, jobs_tables, jobs_wall_clock, jobs_traces, jobs_runs)


def measure(command: str) -> tuple[float, int]:
    """Seconds, and the peak memory of the largest process in MB."""
    with OUTPUT.open("wb") as output:
        start = time.perf_counter()
        subprocess.run(["time", "-f", "%M", "-o", "peak", "sh", "-c", command], stdout=output, check=True)
        seconds = time.perf_counter() - start
    return seconds, int(Path("peak").read_text()) * 1024 // 10**6


def total(column: str) -> float:
    """Of the named column of the last output, or else of its last column."""
    with OUTPUT.open() as output:
        rows = csv.reader(output)
        at = next(rows).index(column) if column else -1
        return math.fsum(float(row[at]) for row in rows)


def compare(job: Job, rounds: int) -> str:
    for word in re.findall(r"[\w.-]+", " ".join((job.command, *job.rivals.values()))):
        inputs.provide(word)
    measure(f"{job.command} {job.like_peers}")
    wanted = total(job.column) if job.column else None
    best, memory = measure(job.command)
    rivals = {}
    for name, command in job.rivals.items():
        rivals[name] = measure(command)[0]
        if wanted is not None and not math.isclose(total(""), wanted, rel_tol=1e-7):
            sys.exit(f"{job.title}: batchtime has {wanted}, {name} has {total('')}")
    # In turn, so that a noisy neighbour slows all alike. A rival far behind is not run again.
    for _ in range(rounds - 1):
        best = min(best, measure(job.command)[0])
        for name in [name for name in rivals if rivals[name] < 1.5 * min(rivals.values())]:
            rivals[name] = min(rivals[name], measure(job.rivals[name])[0])
    fastest = min(rivals, key=rivals.__getitem__)
    ratio = rivals[fastest] / best
    target = f"{round(job.target, 2):g}x{', missed' if ratio < job.target else ''}" if job.target else ""
    return f"| {job.title} | {best:.3f} | {memory} | {fastest} | {rivals[fastest]:.3f} | {ratio:.2f}x | {target} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="?", default="", help="a pattern for the titles of the jobs to run")
    parser.add_argument("--work", type=Path, default=ROOT / "build-bench", help="takes about 8 GB")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    programs = (ROOT / "build", ROOT / "build/tests", Path(sys.executable).parent)
    os.environ["PATH"] = os.pathsep.join((*map(str, programs), os.environ["PATH"]))
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    arguments.work.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.work)
    print("| Job | Seconds | MB | Beside | Seconds | Speed | Target |\n| --- | --: | --: | --- | --: | --: | --- |")
    for topic in TOPICS:
        inputs.WRITERS.update(getattr(topic, "WRITERS", {}))
    for job in (job for topic in TOPICS for job in topic.jobs()):
        if re.search(arguments.jobs, job.title):
            print(compare(job, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
