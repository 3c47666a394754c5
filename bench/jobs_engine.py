"""Inputs on which memory or time could grow faster than the report does."""

from jobs import GXM, Job
from peers import all_peers

IDS = r"ids.log -e 'req=(?P<req>\w+) t=%{s:t}'"
STEPS = "-e 'step %{int:batch} t %{duration:t}' --follow --by batch -f csv"


def jobs() -> list[Job]:
    without_labels = {"the sum of all": f"batchtime {IDS} --value"}
    return [
        Job("Default report of GxM", "batchtime gxm.log", all_peers(GXM), 4),
        Job(
            "12,000 ranks with a host name each",
            r"batchtime hosts.log -e 'host=(?P<host>\w+) t=%{s:t}' --by host -f csv",
            {"mawk": "mawk '{sum[$1 $2] += substr($3, 3)} END {for (key in sum) print key, sum[key]}' hosts.log"},
            0,
        ),
        Job("--where on two million labels", f"batchtime {IDS} --where req=r5 --value", without_labels, 0),
        Job("extract of two million labels", f"batchtime extract {IDS}", without_labels, 0),
        Job(
            "--follow --by batch, two million batches",
            f"cat batches.log | batchtime {STEPS}",
            {"a tenth of them": f"head -n 200000 batches.log | batchtime {STEPS}"},
            1 / 11,
        ),
        Job(
            "200,000 metric names",
            "batchtime -p csv metrics.csv -f csv",
            {"a tenth of them": "head -n 20001 metrics.csv | batchtime -p csv -f csv"},
            1 / 13,
        ),
    ]
