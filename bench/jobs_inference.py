"""Training logs that no parser knows, and what looking for their steps costs."""

import random
from itertools import count

from inputs import MB, Text, write_text
from jobs import Job
from peers import Split, all_peers

OWN_LOOP = Split("own-loop.log", " ", 12, 4, "step", (4,), 11)


def own_loop(rng: random.Random) -> Text:
    """Numbers of varying width, as `print` gives them."""
    for step in count(1):
        yield (f"INFO epoch {step // 5000} step {step} loss {round(rng.uniform(0, 12), 4)} "
               f"lr {rng.random() / 100:.3g} step_ms {round(rng.uniform(60, 140), 2)} ms\n")


WRITERS = {"own-loop.log": lambda path: write_text(path, own_loop, 200 * MB)}


def jobs() -> list[Job]:
    def beside_named(file: str, parser: str) -> dict[str, str]:
        return {"with the parser named": f"batchtime {file} -p {parser}"}

    return [
        Job("An unknown training log, the default report", "batchtime own-loop.log", all_peers(OWN_LOOP), 3),
        Job("Inference that finds nothing", "batchtime sparse.log", beside_named("sparse.log", "gxm"), 1 / 1.15),
    ]
