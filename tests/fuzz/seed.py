"""usage: seed.py TARGET FOLDER. Writes the first inputs of a fuzz target, from the project's own files."""

import re
import sqlite3
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PARSERS = [tomllib.loads(path.read_text()) for path in sorted((ROOT / "parsers").glob("*.toml"))]
RULES = [(parser, rule) for parser in PARSERS for rule in parser.get("rule", [])]
LOGS = [test["input"] for parser in PARSERS for test in parser["test"]]
LOOPS = [
    "@ INFO step # loss 0.#\n",
    "@ epoch 1 iter #0/500 time 0.2# (0.25) data 0.01\n@ saving checkpoint\n",
    "Epoch 1: #%|##  | #/100 [00:1#<01:00,  3.40it/s, loss=0.5]\r",
    '{"step": #, "step_time": 0.5, "samples_per_sec": 6#.0}\n',
    "@ Epoch #/24 train loss 0.3 took 2.#s\n@ evaluating\n@ val acc 0.#\n",
    "step:#/1500 train_time:#00ms | tok/sec: 6800\n",
]


def matched_lines():
    for parser, rule in RULES:
        if "match" in rule:
            yield rule["match"] + "\n" + parser["test"][0]["input"][:600]


def expressions():
    for _, rule in RULES:
        yield from (sample["value"] for sample in rule.get("samples", []))
        yield from rule.get("set", {}).values()


def traces():
    for path in sorted((ROOT / "tests/data/traces").glob("*.json")):
        yield re.sub(r"^[^\[]*\[", "", path.read_text())


def unit_test_text(opening):
    """What follows `opening` in a raw string of the readers' unit tests."""
    source = (ROOT / "tests/unit/trace_readers_test.cc").read_text()
    return source.split(opening, 1)[1].split(')"', 1)[0]


def databases():
    database = sqlite3.connect(":memory:")
    database.executescript("PRAGMA page_size = 512;" + unit_test_text('Execute(R"('))
    yield database.serialize()[16:]


SEEDS = {
    "numbers": lambda: ["1,234.5e-3", "1.234,5", "1 day, 8:45:16", "1h2m3.5 ms", "2024-06-21T10:50:42,167+01:00"],
    "patterns": matched_lines,
    "expressions": expressions,
    "tables": lambda: [log for log in LOGS if ";" in log or "source,line" in log] + ["a,time_ms\nx,1.5\ny,2\n"],
    "logs": lambda: LOGS,
    "inference": lambda: LOOPS,
    "wall-clock": lambda: LOOPS,
    "traces": traces,
    "rocprof": lambda: [unit_test_text('"rocprofiler-sdk-tool":[')],
    "databases": databases,
    "summaries": lambda: [path.read_text().split("\n")[1] for path in (ROOT / "tests/data/summaries").iterdir()],
    "fast-path": lambda: [*matched_lines(), *("\n" + log for log in LOGS)],
}

for number, seed in enumerate(SEEDS[sys.argv[1]]()):
    Path(sys.argv[2], f"seed-{number}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
