"""Seeded inputs for the benchmarks. Each is written once into the work folder."""
import json
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

GXM = f"{sys.executable} {Path(__file__).resolve().parents[1]}/tests/tools/gen_gxm.py"
MB = 10**6
Text = Iterator[str]


def onednn(rng: random.Random) -> Text:
    shapes = [f"mb32_ic{c}oc{2 * c}_ih{h}oh{h}kh3sh1dh0ph1_iw{h}ow{h}kw3sw1dw0pw1"
              for c in (16, 64, 128, 256) for h in (7, 14, 28, 56)]
    calls = [(f"onednn_verbose,v1,primitive,exec,cpu,{primitive},jit:avx512_core,{direction},"
              f"src:f32:a:blocked:aBcd16b::f0 dst:f32:a:blocked:aBcd16b::f0,attr-scratchpad:user,alg:direct,{shape},",
              10 ** rng.uniform(-2, 1.5))
             for direction in ("forward_training", "backward_data", "backward_weights") for shape in shapes
             for primitive in ("convolution", "batch_normalization", "eltwise")]
    for step in count():
        yield f"step,{step}\n" + "".join(f"{call}{usual * rng.uniform(0.8, 1.3):g}\n" for call, usual in calls)


def requests(rng: random.Random) -> Text:
    while True:
        route = rng.choice(("load", "store", "scan", "evict"))
        yield f"INFO request {route} user u{rng.randrange(10**6)} took {rng.expovariate(0.05):.3f} ms\n"


def hashes(rng: random.Random) -> Text:
    for line in count():
        clock = f"2027-01-01T{line // 360_000 % 24:02}:{line // 6000 % 60:02}:{line // 100 % 60:02}.{line % 100:02}Z"
        stage = rng.choice(("fetch", "decode", "collate"))
        yield f"{clock} job {rng.getrandbits(64):016x} stage {stage} took {rng.expovariate(0.05):.3f} ms\n"


def sparse(rng: random.Random) -> Text:
    words = "fetch compile cache shard tensor worker checkpoint resolved skipped from into the of".split()
    for batch in count():
        lines = [f"Executing batch number {batch}\n"]
        for layer in range(10):
            lines += (f"{' '.join(rng.choices(words, k=rng.randint(2, 7)))} /data/{'/'.join(rng.choices(words, k=3))}.bin"
                      f" {rng.getrandbits(rng.choice((32, 64, 160))):x}\n" for _ in range(99))
            lines.append(f"Node conv{layer} (task 0) time = {rng.uniform(0.1, 30):f} ms\n")
        yield "".join(lines)


def training_text(rng: random.Random) -> Text:
    now = datetime(2027, 1, 2, 10)
    for step in count(1):
        seconds = round(rng.uniform(0.2, 0.4), 4)
        now += timedelta(seconds=seconds)
        yield (f"{now:%m/%d %H:%M:%S} - mmengine - INFO - Iter(train) [{step}/9000000] "
               f"lr: {rng.random() / 100:.4e} eta: 1:02:03 time: {seconds:.4f} "
               f"data_time: {rng.random() / 50:.4f} memory: 4120 loss: {rng.uniform(0, 5):.4f}\n")


def training_json(rng: random.Random) -> Text:
    for step in count(1):
        yield (f'{{"lr": {rng.random() / 100}, "data_time": {rng.random() / 50}, "loss": {rng.uniform(0, 5)}, '
               f'"time": {rng.uniform(0.2, 0.4)}, "iter": {step}, "memory": 4120, "step": {step}}}\n')


def table(rng: random.Random) -> Text:
    yield "host,stage,time_ms,bytes\n"
    while True:
        stage = rng.choice(("read", "decode", "augment", "copy"))
        yield f"node{rng.randrange(64)},{stage},{rng.expovariate(0.1):.4f},{rng.getrandbits(24)}\n"


def trace_event(category: str, name: str, start_ns: int, duration_ns: int, correlation: int) -> str:
    on_device = category == "kernel"
    details = ('"device": 0, "stream": 7, "registers per thread": 64, "grid": [784, 1, 1], "block": [128, 1, 1]'
               if on_device else '"Record function id": 0, "Input Dims": [[32, 64, 56, 56], [64]]')
    return (f',\n  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", '
            f'"pid": {0 if on_device else 900}, "tid": {7 if on_device else 900},\n'
            f'    "ts": {start_ns // 1000}.{start_ns % 1000:03}, "dur": {duration_ns / 1000:.3f},\n'
            f'    "args": {{\n      "External id": {correlation}, "correlation": {correlation}, {details}\n    }}\n  }}')


def training_trace(rng: random.Random) -> Text:
    """Steps of a data-parallel model, recorded with stacks, shapes and memory."""
    now, launches = 1_700_000_000_000_000, count(1)

    def event(category: str, name: str, start: int, duration: int, tid: int, arguments: str) -> str:
        return (f',\n  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", "pid": {900 if tid >= 900 else 0}, '
                f'"tid": {tid},\n    "ts": {start / 1000:.3f}, "dur": {duration / 1000:.3f},\n'
                f'    "args": {{\n      "External id": {rng.randrange(10**6)}, {arguments}\n    }}\n  }}')

    def launch(kernel: str, tid: int, stream: int, arguments: str = '"grid": [784, 1, 1]') -> str:
        link = f'"correlation": {next(launches)}'
        return (event("cuda_runtime", "cudaLaunchKernel", now + 9000, rng.randrange(2000, 9000), tid, link)
                + event("kernel", kernel, now + 20_000, rng.randrange(1000, 45_000), stream,
                        f'{link}, "device": 0, "stream": {stream}, {arguments}'))

    def product(layer: int, tid: int) -> str:
        shape = f'"Input type": ["float", "float"], "Input Dims": [[4096, 1024], [1024, {256 << layer % 4}]]'
        return (event("cpu_op", "aten::mm", now + 5000, 20_000, tid, shape)
                + launch(f"sm90_xmma_gemm_f32_tilesize128x{64 << layer % 3}x64_execute_kernel", tid, 7))

    yield '{"schemaVersion": 1, "traceEvents": [\n  {"ph": "M", "name": "process_name", "pid": 900, "tid": 0}'
    layers, period = 100, 50_000
    reduction = '"Collective name": "allreduce", "In msg nelems": 6553600, "dtype": "Float", "Group size": 8'
    for step in count():
        events = [event("user_annotation", f"ProfilerStep#{step}", now, 2 * layers * period, 900, '"Ev Idx": 0')]
        for layer in range(layers):
            events += (
                event("python_function", f"nn.Module: Linear_{layer}", now, 40_000, 900, '"Python id": 1'),
                event("python_function", "linear.py(124): forward", now + 1000, 35_000, 900, '"Python id": 2'),
                event("cpu_op", "aten::linear", now + 2000, 30_000, 900,
                      f'"Sequence number": {step * layers + layer}, "Fwd thread id": 0'),
                product(layer, 900),
                f',\n  {{"ph": "i", "name": "[memory]", "pid": 900, "tid": 900, "ts": {now // 1000 + 6}, "args": '
                f'{{"Total Allocated": {layer + 1 << 20}, "Bytes": 1048576, "Device Id": 0, "Device Type": 1}}}}')
            now += period
        for layer in reversed(range(layers)):
            events += (event("cpu_op", "autograd::engine::evaluate_function: MmBackward0", now, 40_000, 901,
                             f'"Sequence number": {step * layers + layer}, "Fwd thread id": 1'),
                       product(layer, 901) if layer % 10 else launch("ncclDevKernel_Generic", 901, 20, reduction))
            now += period
        yield "".join(events)


def trace(rng: random.Random) -> Text:
    yield '{"schemaVersion": 1, "traceEvents": [\n  {"ph": "M", "name": "process_name", "pid": 900, "tid": 0}'
    operators = rng.choices(("conv2d", "batch_norm", "relu", "max_pool2d", "linear", "add"), k=200)
    period, now = 50_000, 1_700_000_000_000_000
    for step in count():
        events = [trace_event("user_annotation", f"ProfilerStep#{step}", now, period * len(operators), 0)]
        for launch, name in enumerate(operators, step * len(operators) + 1):
            kernel = f"void at::native::{name}_kernel<{launch % 20}, float>(float const*, float*, int)"
            events += (trace_event("cpu_op", f"aten::{name}", now + 100, 30_000, launch),
                       trace_event("cpu_op", "aten::empty", now + 900, rng.randrange(500, 3000), launch),
                       trace_event("cuda_runtime", "cudaLaunchKernel", now + 5000, rng.randrange(2000, 9000), launch),
                       trace_event("kernel", kernel, now + 15_000, rng.randrange(1000, 34_000), launch))
            now += period
        yield "".join(events)


def dsa_result(rng: random.Random) -> str:
    threads = []
    for node in range(4):
        submission = [rng.randrange(400, 70_000) for _ in range(10)]
        completion = [rng.randrange(60 * MB, 80 * MB) for _ in range(10)]
        combined = [a + b for a, b in zip(submission, completion)]
        times = {"combined": combined, "completion": completion, "submission": submission,
                 "total": sum(combined[1:]), "unit": "nanoseconds"}
        threads.append({"affinity": {"nnode_dst": rng.randrange(8), "nnode_src": rng.randrange(8), "node": node},
                        "report": {"iterations_completed": 10, "status": "ok", "time": times},
                        "task": {"batching": {"batch_size": 0, "batch_submit": False}, "iterations": 10, "size": 2**30}})
    return json.dumps({"count": 4, "list": threads, "path": "hw"})


def write_text(path: Path, generate: Callable[[random.Random], Text], size: int, ending: str = "",
               through: str = "cat") -> None:
    with path.open("wb") as out, subprocess.Popen(through, stdin=subprocess.PIPE, stdout=out, text=True) as writer:
        assert writer.stdin
        for text in generate(random.Random(1)):
            size -= writer.stdin.write(text)
            if size <= 0:
                break
        writer.stdin.write(ending)
    if writer.returncode:
        sys.exit(f"{through} could not write {path}")


def write_dsa_folder(path: Path) -> None:
    path.mkdir(exist_ok=True)
    rng = random.Random(1)
    for index in range(10_000):
        (path / f"{index}.json").write_text(dsa_result(rng))


WRITERS: dict[str, Callable[[Path], None]] = {
    "onednn.log": lambda path: write_text(path, onednn, 500 * MB),
    "requests.log": lambda path: write_text(path, requests, 300 * MB),
    "hashes.log": lambda path: write_text(path, hashes, 300 * MB),
    "sparse.log": lambda path: write_text(path, sparse, 300 * MB),
    "training.log": lambda path: write_text(path, training_text, 300 * MB),
    "training.jsonl": lambda path: write_text(path, training_json, 300 * MB),
    "table.csv": lambda path: write_text(path, table, 500 * MB),
    "trace.json": lambda path: write_text(path, trace, 300 * MB, "\n]}\n"),
    "training-trace.json": lambda path: write_text(path, training_trace, 300 * MB, "\n]}\n"),
    "trace-5gb.json.zst": lambda path: write_text(path, trace, 5000 * MB, "\n]}\n", through="zstd"),
    "dsa": write_dsa_folder,
}

# What each is made from, and a command that writes it to $OUT.
DERIVED: dict[str, tuple[str, str]] = {
    "gxm.log": ("", f"{GXM} --batches 11700 --seed 11 > $OUT"),
    "hosts.log": ("", """seq 0 11999 | mawk '{printf "%d: host=n%d t=1\\n", $1, $1}' > $OUT"""),
    "ids.log": ("", "seq -f 'req=r%.0f t=1' 2000000 > $OUT"),
    "batches.log": ("", """seq 2000000 | mawk '{printf "step %d t %d ms\\n", $1, $1 % 50 + 1}' > $OUT"""),
    "metrics.csv": ("", "{ echo metric,value; seq -f 'm%.0f,1' 200000; } > $OUT"),
    "gxm-100kb.log": ("", f"{GXM} --batches 2 > $OUT"),
    "gxm-prefix.log": ("gxm.log", "sed 's/^/[0] /' gxm.log > $OUT"),
    "gxm-crlf.log": ("gxm.log", r"sed 's/$/\r/' gxm.log > $OUT"),
    "gxm-colour.log": ("gxm.log", r"""mawk '{print "\033[32m" $0 "\033[0m"}' gxm.log > $OUT"""),
    "gxm.log.gz": ("gxm.log", "gzip -c gxm.log > $OUT"),
    "gxm.log.zst": ("gxm.log", "zstd -c gxm.log > $OUT"),
    "trace.json.gz": ("trace.json", "gzip -c trace.json > $OUT"),
    "training-trace.json.gz": ("training-trace.json", "gzip -c training-trace.json > $OUT"),
    "ranks": ("", f"mkdir -p $OUT; {GXM} --batches 6 > $OUT/0.log; for i in $(seq 4095); do cp $OUT/{{0,$i}}.log; done"),
    "ranks.log": ("ranks", "cat ranks/* > $OUT"),
    "summaries": ("ranks", "mkdir -p $OUT; for i in $(seq 0 999); do "
                           "batchtime ranks -m layer_time --by kind,pass --shard $i/1000 --save $OUT/$i; done"),
    "nights": ("ranks", "mkdir -p $OUT; for i in $(seq 0 999); do "
                        "batchtime ranks/$i.log -m layer_time --by kind,pass --save $OUT/$i; done"),
}


def provide(name: str) -> None:
    """Makes the input in the current folder, if `name` is one and is not there yet."""
    if name not in WRITERS | DERIVED or Path(name).exists():
        return
    unfinished = Path(name + ".part")
    if name in WRITERS:
        WRITERS[name](unfinished)
    else:
        source, command = DERIVED[name]
        provide(source)
        subprocess.run(["bash", "-ec", f"OUT={unfinished}; {command}"], stdout=subprocess.DEVNULL, check=True)
    unfinished.rename(name)
