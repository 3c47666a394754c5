"""What is timed, and beside what."""

from dataclasses import dataclass, replace
from pathlib import Path

from peers import Split, all_peers, duckdb_query, mawk, polars_query


@dataclass(frozen=True)
class Job:
    title: str
    command: str
    rivals: dict[str, str]
    target: float  # The least that the fastest rival's time over batchtime's should be.
    column: str = ""  # Its total must equal that of each rival's last column.
    like_peers: str = ""  # Options that leave out what the rivals do not read, for that check only.


GXM = Split("gxm.log", " ", 11, 1, "Node", (2, 4), 7)
SMALL = replace(GXM, file="gxm-100kb.log")
ONEDNN = Split("onednn.log", ",", 13, 4, "exec", (12, 8), 13)
REQUESTS = Split("requests.log", " ", 8, 2, "request", (3,), 7)
HASHES = Split("hashes.log", " ", 8, 2, "job", (5,), 7)
SPARSE = {"rg + mawk": mawk(replace(GXM, file="sparse.log"), behind_ripgrep=True)}
TRAINING = Split("training.log", " ", 20, 8, "Iter(train)", (8,), 15)

LAYERS = "-m layer_time --by layer,pass --unit ms -f csv"
BATCHES = "-m layer_time --by batch,pass --unit ms -f csv"
KINDS = "-m layer_time --by kind,pass"
STEPS = "-m step_time --unit s -f csv"
NO_SOLVER = "--where layer!=global_sgd"
PLAIN = {"the plain file": f"batchtime gxm.log {LAYERS}"}
GUNZIP = {"gzip -dc": "gzip -dc trace.json.gz > /dev/null"}
LATENCY = r"requests.log -e 'request (?P<route>\w+) user \w+ took %{ms:latency} ms' --unit ms -f csv"
PARSER = Path(__file__).with_name("requests.toml").resolve()
DSA_IN_JQ = "jq -r '.list[] | [.affinity.node, (.report.time.combined | add)] | @csv' dsa/*"
KERNELS = (
    "SELECT name, sum(dur) FROM (SELECT unnest(traceEvents, recursive := true) FROM read_json('trace.json', "
    "maximum_object_size = 2000000000, columns = {traceEvents: 'STRUCT(cat TEXT, name TEXT, dur DOUBLE)[]'})) "
    "WHERE cat = 'kernel' GROUP BY ALL"
)

COMMON_JOBS = [
    Job("GxM, per layer", f"batchtime gxm.log {LAYERS}", all_peers(GXM), 7, "sum", NO_SOLVER),
    Job(
        "GxM, per batch",
        f"batchtime gxm.log {BATCHES}",
        all_peers(replace(GXM, keys=(4,), marker="Executing")),
        7,
        "sum",
        NO_SOLVER,
    ),
    Job("GxM, the floor", f"batchtime gxm.log {LAYERS}", {"wc -l": "wc -l gxm.log"}, 0),
    Job("oneDNN, per layer", f"batchtime onednn.log {LAYERS}", all_peers(ONEDNN), 7, "sum"),
    Job(
        "oneDNN, per batch",
        rf"batchtime onednn.log --batch-marker '^step,(\d+)' {BATCHES}",
        all_peers(replace(ONEDNN, keys=(8,), marker="step")),
        7,
        "sum",
    ),
    Job("Detection", f"batchtime gxm.log {LAYERS}", {"-p gxm": f"batchtime -p gxm gxm.log {LAYERS}"}, 1 / 1.15),
    Job("Through a pipe", f"cat gxm.log | batchtime {LAYERS}", PLAIN, 1 / 1.5),
    Job("Through a pipe, the floor", f"cat gxm.log | batchtime {LAYERS}", {"wc -l": "cat gxm.log | wc -l"}, 0),
    *(
        Job(title, f"batchtime gxm-{name}.log {LAYERS}", PLAIN, 1 / 1.5)
        for title, name in (("Rank prefixes", "prefix"), ("CRLF", "crlf"), ("Colour on every line", "colour"))
    ),
    Job(
        "A pattern on GxM",
        r"batchtime gxm.log -e 'Node (?P<layer>\S+) \(task %{int:pass}\) time = %{ms:layer_time}' " + LAYERS,
        all_peers(GXM),
        3,
        "sum",
    ),
    Job("A pattern on lines in random order", f"batchtime {LATENCY} --by route", all_peers(REQUESTS), 3, "sum"),
    Job(
        "A parser file on the same lines",
        f"batchtime requests.log -p {PARSER} -m latency --by access --unit ms -f csv",
        all_peers(REQUESTS),
        3,
        "sum",
    ),
    Job(
        "A pattern on lines that each have a hash",
        r"batchtime hashes.log -e 'stage (?P<stage>\w+) took %{ms:t} ms' --by stage --unit ms -f csv",
        all_peers(HASHES),
        3,
        "sum",
    ),
    Job(
        "A pattern with literal digits",
        r"batchtime gxm.log -e 'Node (?P<layer>\S+) \(task [0-3]\) time = %{ms:t}' "
        "--by layer --unit ms -f csv",
        all_peers(replace(GXM, keys=(2,))),
        1,
        "sum",
    ),
    Job("Sparse log, with -p", f"batchtime sparse.log -p gxm {LAYERS}", SPARSE, 1, "sum"),
    Job("Sparse log, detected", f"batchtime sparse.log {LAYERS}", SPARSE, 1 / 2, "sum"),
    Job("Training loop, text", f"batchtime training.log {STEPS}", all_peers(TRAINING), 3, "sum"),
    Job(
        "Training loop, JSON lines",
        f"batchtime training.jsonl {STEPS}",
        {
            "Polars": polars_query("pl.scan_ndjson('training.jsonl').select(pl.col('time').sum())"),
            "DuckDB": duckdb_query("SELECT sum(time) FROM 'training.jsonl'"),
        },
        3,
        "sum",
    ),
    Job(
        "extract to CSV",
        "batchtime extract gxm.log -m layer_time --unit ms",
        all_peers(replace(GXM, every_row=True)),
        2,
        "value",
        NO_SOLVER,
    ),
    Job(
        "Two million groups, by batch and layer",
        "batchtime gxm.log -m layer_time --by batch,layer --unit ms -f csv",
        all_peers(replace(GXM, keys=(2,), marker="Executing")),
        2,
        "sum",
        NO_SOLVER,
    ),
    Job(
        "A million labels in random order",
        r"batchtime requests.log -e 'user (?P<user>\w+) took %{ms:t}' --by user --unit ms -f csv",
        all_peers(replace(REQUESTS, keys=(5,))),
        1.5,
        "sum",
    ),
    Job(
        "Percentiles",
        f"batchtime gxm.log {LAYERS} --stats median,p99,sum",
        all_peers(replace(GXM, percentiles=True)),
        2,
        "sum",
        NO_SOLVER,
    ),
    Job("gzip", f"batchtime gxm.log.gz {LAYERS}", {"gzip -dc": "gzip -dc gxm.log.gz > /dev/null"}, 1 / 1.3),
    Job("zstd", f"batchtime gxm.log.zst {LAYERS}", {"zstd -dc": "zstd -dc gxm.log.zst > /dev/null"}, 1 / 1.3),
    Job(
        "CSV, grouped and summed",
        "batchtime -p csv table.csv -m time --by host,stage --unit ms -f csv",
        {"DuckDB": duckdb_query("SELECT host, stage, sum(time_ms) FROM 'table.csv' GROUP BY ALL")},
        4,
        "sum",
    ),
    Job("10,000 DSA files", "batchtime dsa -m copy_time --by node --unit ns -f csv", {"jq": DSA_IN_JQ}, 10, "sum"),
    Job(
        "Trace, kernel table",
        "batchtime trace.json -m kernel_time --by name --unit us -f csv",
        {"DuckDB": duckdb_query(KERNELS)},
        1,
        "sum",
    ),
    Job("Trace, default report", "batchtime trace.json", GUNZIP, 1),
    Job("Trace of 5 GB, zstd", "batchtime trace-5gb.json.zst", {"zstd -dc": "zstd -dc trace-5gb.json.zst > /dev/null"}, 0),
    Job(
        "Default report of 5 GB, piped",
        f"cat{' gxm.log' * 10} | batchtime",
        {"a tenth of it": "cat gxm.log | batchtime"},
        1 / 11,
    ),
    Job("Default report of 100 KB", "batchtime gxm-100kb.log", {"10 ms of sleep": "sleep 0.01"}, 1),
    Job("100 KB, per layer", f"batchtime gxm-100kb.log {LAYERS}", all_peers(SMALL), 0, "sum", NO_SOLVER),
    Job(
        "diff",
        "batchtime diff gxm.log gxm-crlf.log",
        {"two reports": "batchtime gxm.log; batchtime gxm-crlf.log"},
        1 / 1.2,
    ),
    *(
        Job(f"Per batch, -f {name}", f"batchtime gxm.log {BATCHES} -f {name}", {"CSV": f"batchtime gxm.log {BATCHES}"}, 0)
        for name in ("json", "table", "markdown")
    ),
    Job(
        "The library",
        "embedding_example gxm.log",
        {"the program": "batchtime gxm.log -m layer_time --where kind=conv --value"},
        0,
    ),
    Job("HTML", "batchtime gxm.log -f html", {"--by batch": "batchtime gxm.log --by batch"}, 1 / 1.2),
    Job(
        "4,096 logs",
        f"batchtime ranks {KINDS} -f csv",
        {"as one file": f"batchtime ranks.log {KINDS} -f csv"},
        0.7,
    ),
    Job("4,096 logs, default report", "batchtime ranks", {"as one file": "batchtime ranks.log"}, 0.7),
    Job(
        "Combining 1,000 summaries",
        "batchtime summaries -f csv",
        {"making them": f"for i in $(seq 0 999); do batchtime ranks {KINDS} --shard $i/1000 --save shard.summary; done"},
        10,
    ),
]


def jobs() -> list[Job]:
    return COMMON_JOBS
