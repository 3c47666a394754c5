"""Profiler tables, and tables that no parser is known for."""

import json
import random
from collections.abc import Callable
from itertools import count
from pathlib import Path

from inputs import MB, Text, table, write_text
from jobs import Job
from peers import duckdb_query

OPERATORS = ("conv2d", "batch_norm", "relu", "max_pool2d", "addmm", "mm", "add_", "copy_", "empty", "sum")
ROWS = 100


def duration(microseconds: float) -> str:
    return f"{microseconds:.3f}us" if microseconds < 1000 else f"{microseconds / 1000:.3f}ms"


def profiler_tables(rng: random.Random) -> Text:
    headings = ("Self CPU %", "Self CPU", "CPU total %", "CPU total", "CPU time avg", "Self CUDA", "Self CUDA %",
                "CUDA total", "CUDA time avg", "# of Calls")
    ruler = "  ".join(["-" * 55, *("-" * 12 for _ in headings)]) + "\n"

    def line(name: str, *cells: str) -> str:
        return f"{name:>55}" + "".join(f"{cell:>14}" for cell in cells) + "  \n"

    while True:
        rows = [(10 ** rng.uniform(1, 5), 10 ** rng.uniform(1, 5), rng.randint(1, 500)) for _ in range(ROWS)]
        host, device = (sum(row[side] for row in rows) for side in (0, 1))
        lines = [ruler, line("Name", *headings), ruler]
        for index, (own, launched, calls) in enumerate(rows):
            share = f"{own / host:.2%}"
            name = f"aten::{OPERATORS[index % 10]}{index // 10 or ''}"
            lines.append(line(name, share, duration(own), share, duration(own),
                              duration(own / calls), duration(launched), f"{launched / device:.2%}", duration(launched),
                              duration(launched / calls), str(calls)))
        yield "".join(lines) + f"{ruler}Self CPU time total: {duration(host)}\nSelf CUDA time total: {duration(device)}\n"


def nsys_tables(rng: random.Random) -> Text:
    while True:
        lines = [" ** CUDA GPU Kernel Summary (cuda_gpu_kern_sum):\n\n",
                 " Time (%)  Total Time (ns)  Instances   Avg (ns)     Min (ns)     Max (ns)    Name\n"]
        for index in range(ROWS):
            total, calls = int(10 ** rng.uniform(4, 9)), rng.randint(1, 5000)
            lines.append(f" {rng.uniform(0, 9):8.1f}  {total:15,}  {calls:9,}  {total / calls:11,.1f}"
                         f"  {total // calls // 2:11,}"
                         f"  {total // calls * 2:11,}  void kernel_{index}<float, (int)4>(const float *, float *, int)\n")
        yield "".join(lines) + "\n"


def layer_table(rng: random.Random) -> Text:
    yield f"{'Layer':<30}{'Calls':>8}{'Total (ms)':>14}{'Mean (ms)':>14}\n"
    for index in count():
        total, calls = rng.expovariate(0.01), rng.randint(1, 500)
        yield f"{f'block{index % 50}.{OPERATORS[index % 7]}':<30}{calls:>8}{total:>14.3f}{total / calls:>14.4f}\n"


def layer_records(rng: random.Random) -> Text:
    yield '[{"name": "input", "timeMs": 0}'
    for index in count():
        name = f"block{index % 50}.{OPERATORS[index % 7]}"
        yield ",\n" + json.dumps({"name": name, "timeMs": round(rng.expovariate(0.1), 4)})


WRITERS: dict[str, Callable[[Path], None]] = {
    "profiler-tables.txt": lambda path: write_text(path, profiler_tables, 100 * MB),
    "nsys-tables.txt": lambda path: write_text(path, nsys_tables, 100 * MB),
    "layer-table.txt": lambda path: write_text(path, layer_table, 100 * MB),
    "layer-records.json": lambda path: write_text(path, layer_records, 100 * MB, "]\n"),
    "times.csv": lambda path: write_text(path, table, 100 * MB),
}


def jobs() -> list[Job]:
    on_one_core = {"100 MB at 300 MB/s": "sleep 0.333"}
    return [
        *(
            Job(title, f"batchtime {arguments} --threads 1 -f csv", on_one_core, 1)
            for title, arguments in (
                ("Profiler tables, one query", "profiler-tables.txt -m op_self_time --across run=sum"),
                ("Profiler tables, by kind", "profiler-tables.txt -m layer_time --by kind --across run=sum"),
                ("nsys tables", "nsys-tables.txt -m kernel_time --by name"),
                ("An inferred aligned table", "layer-table.txt"),
                ("An inferred JSON array", "layer-records.json"),
            )
        ),
        Job(
            "An inferred CSV",
            "batchtime times.csv -m timer_time --by host,stage --unit ms -f csv",
            {"DuckDB": duckdb_query("SELECT host, stage, sum(time_ms) FROM 'times.csv' GROUP BY ALL")},
            4,
            "sum",
        ),
    ]
