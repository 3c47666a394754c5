"""What the wall-clock account adds to a report."""

from jobs import Job


def jobs() -> list[Job]:
    return [
        Job(
            "The wall clock",
            "batchtime training.log --section steps,data,wall-clock",
            {"without it": "batchtime training.log --section steps,data"},
            1 / 1.25,
        )
    ]
