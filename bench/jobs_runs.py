"""Trends and models, and reports with very many metrics, columns or points."""

import random
from collections.abc import Callable, Iterable
from pathlib import Path

from jobs import Job

COUNTERS = [f"c{index}" for index in range(39)]
STEP = "-e 'step %{int:batch} t %{ms:t} u %{ms:u}'"
LABELLED = r"-e 'step %{int:batch} (?P<name>\w+) t %{ms:t}'"


def counter_rows() -> Iterable[str]:
    rng = random.Random(1)
    yield ",".join(["power", *COUNTERS]) + "\n"
    for _ in range(100_000):
        counters = [rng.randrange(10**6) for _ in COUNTERS]
        yield ",".join([f"{sum(counters[:5]) / 10**5 + rng.gauss(20, 1):.3f}", *map(str, counters)]) + "\n"


def writer(lines: Callable[[], Iterable[str]]) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        with path.open("w") as out:
            out.writelines(lines())

    return write


WRITERS = {
    "counters.csv": writer(counter_rows),
    "diagonal.log": writer(lambda: (f"step {index} a{index} t 1\n" for index in range(4000))),
    "steps.log": writer(lambda: (f"step {index} t {index % 50 + 1} u {index % 7}\n" for index in range(1_000_000))),
}


def jobs() -> list[Job]:
    reading = {"reading them": "batchtime counters.csv -p csv -f csv"}
    model = "batchtime model counters.csv -p csv --target power"
    return [
        Job("trend of 1,000 summaries", "batchtime trend nights", {"combining": "batchtime nights -f csv"}, 0.7),
        Job("model of 100,000 rows by 40", f"{model} --using {','.join(COUNTERS)}", reading, 0.5),
        Job("model, choosing its terms", model, reading, 0),
        Job(
            "Sparse pivot, 4,000 by 4,000",
            f"batchtime diagonal.log {LABELLED} --by batch --pivot name -f csv",
            {"long form": f"batchtime diagonal.log {LABELLED} --by batch,name -f csv"},
            0,
        ),
        Job(
            "correlate over a million batches",
            f"batchtime correlate steps.log {STEP} --target t --by batch",
            {"their CSV": f"batchtime steps.log {STEP} --by batch -f csv"},
            0,
        ),
    ]
