"""The speed of traces: the default report against gzip, and each section against the default report."""

from jobs import GUNZIP, Job

SECTIONS = (
    "modules", "shapes", "critical-path", "collectives", "memory-peak", "counters", "stragglers", "stacks",
    "operators", "annotations", "idle", "launches", "queue", "sequences",
)


def jobs() -> list[Job]:
    default = {"the default report": "batchtime training-trace.json.gz"}
    return [
        Job("Trace, gzip", "batchtime trace.json.gz", GUNZIP, 3),
        Job(
            "Trace with modules and shapes, gzip",
            "batchtime training-trace.json.gz",
            {"gzip -dc": "gzip -dc training-trace.json.gz > /dev/null"},
            3,
        ),
        # With `devices` beside it, a section for which the trace has no data is no error.
        *(
            Job(f"Trace, {name}", f"batchtime training-trace.json.gz --section devices,{name}", default, 1 / 2)
            for name in SECTIONS
        ),
    ]
