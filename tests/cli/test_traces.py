import json
from decimal import Decimal

from harness import DATA, SAMPLES, Case

TRACES = DATA / "traces"
ANSWERS = json.loads((TRACES / "trace-answers.json").read_text())


def event(category, name, start, duration, tid=1, **arguments):
    pid = 0 if "stream" in arguments else 9
    return {
        "ph": "X",
        "cat": category,
        "name": name,
        "pid": pid,
        "tid": tid,
        "ts": start,
        "dur": duration,
        "args": arguments,
    }


def trace(*events):
    return json.dumps({"traceEvents": events})


class ReportedFaults(Case):
    def sums(self, name, metric, key, *more):
        rows = self.rows(TRACES / name, "-m", metric, "--by", key, "--unit", "ns", *more)
        return {row[key]: int(row["sum"]) for row in rows}

    def test_device_figures_and_warnings(self):
        metrics = {
            "span_ns": "device_span",
            "busy_ns": "device_busy",
            "idle_ns": "device_idle",
            "compute_ns": "compute_time",
            "comm_ns": "comm_time",
            "comm_overlap_ns": "comm_hidden",
        }
        for name, answer in ANSWERS.items():
            with self.subTest(trace=name):
                self.assertEqual(bool(self.warnings(TRACES / name)), "warning" in answer)
                if not answer["device_events"]:
                    self.call(TRACES / name, "-m", "device_busy", status=3)
                    continue
                rows = self.rows(TRACES / name, "-m", ",".join(metrics.values()), "--unit", "ns")
                got = {(row["device"], row["metric"]): int(row["sum"]) for row in rows}
                for device, figures in answer.get("per_device", {"0": answer}).items():
                    for field in metrics.keys() & figures.keys():
                        self.assertEqual(got[device, metrics[field]], figures[field], field)

    def test_host_figures(self):
        for name, answer in ANSWERS.items():
            for field, metric in [("host_ns", "op_time"), ("self_ns", "op_self_time")]:
                if field in answer:
                    self.assertLessEqual(
                        answer[field].items(), self.sums(name, metric, "name", "--where", "side=host").items()
                    )
            if "host_name" in answer:
                self.assertIn(answer["host_name"], self.sums(name, "op_time,timer_time", "name"))
            if "device_ns_by_launch" in answer:
                self.assertEqual(self.sums(name, "launched_time", "call"), answer["device_ns_by_launch"])

    def test_sequences(self):
        name = "hta254_negative_duration.json"
        rows = self.rows(TRACES / name, "--section", "sequences", "--where", "name=aten::linear", "--unit", "ns")
        self.assertEqual(
            [(row["pattern"], row["count"], row["sum"]) for row in rows],
            [("aten::linear|a|b|c", "1", "13500"), ("aten::linear|a|b|c", "1", "50000")],
        )

    def test_stragglers(self):
        self.assertEqual(self.sums("hta360_straggler", "arrived_last", "rank"), {"0": 0, "1": 1})
        self.refused(
            TRACES / "hta360_straggler/rank0.json", "--section", "stragglers", status=3, saying="two or more ranks"
        )

    def test_a_cut_file_is_partial(self):
        self.assertTrue(self.json(TRACES / "truncated.json")["partial"])
        self.assertIn("(partial)", self.call(TRACES / "truncated.json").stdout)


class Analyses(Case):
    EVENTS = trace(
        event("user_annotation", "ProfilerStep#1", 0, 100),
        event("user_annotation", "ProfilerStep#2", 100, 100),
        event("cuda_runtime", "hipMemcpyAsync", 10, 5, correlation=1, size="4000"),
        event("cuda_runtime", "hipLaunchKernel", 16, 2, correlation=2),
        event("cuda_runtime", "hipLaunchKernel", 150, 60, correlation=3),
        event("gpu_memcpy", "Memcpy HtoD (Host -> Device)", 20, 2, stream=0, correlation=1),
        event("kernel", "a", 30, 90, stream=0, correlation=2),
        event("kernel", "b", 400, 10, stream=0, correlation=3),
    )

    def column(self, key, *arguments):
        return {row[key]: row["sum"] for row in self.rows(*arguments, "--unit", "us", stdin=self.EVENTS)}

    def test_steps_and_the_remainder_add_up(self):
        self.assertEqual(self.column("batch", "-m", "device_busy", "--by", "batch"), {"1": "72", "2": "20", "": "10"})
        self.assertEqual(self.column("batch", "-m", "device_span", "--by", "batch"), {"1": "80", "2": "100", "": "210"})

    def test_sections(self):
        self.assertEqual(self.column("cause", "--section", "idle"), {"kernel_wait": "8", "host_wait": "280"})
        self.assertEqual(
            self.column("metric", "--section", "memory"),
            {"copy_time": "2", "copy_bytes": "4000", "copy_bandwidth": "2000000000"},
        )
        self.assertEqual(
            self.column("metric", "--section", "launches", "--where", "call=hipLaunchKernel"),
            {
                "launch_time": "62",
                "launched_time": "100",
                "launch_delay": "202",
                "short_kernels": "0",
                "launch_outliers": "1",
                "delay_outliers": "1",
            },
        )
        self.assertEqual(self.value("-m", "queue_length", "--stats", "max", stdin=self.EVENTS), 2)
        self.assertAlmostEqual(self.value("-m", "queue_mean", stdin=self.EVENTS), Decimal(274) / 390)

    def test_a_real_trace_agrees_with_the_profilers_own_table(self):
        for question in (("-m", "layer_time", "--where", "kind=optimizer"), ("-m", "data_time")):
            self.assertAlmostEqual(
                self.value(SAMPLES / "profiler-trace.json.gz", *question),
                self.value(SAMPLES / "profiler-table.log", *question),
                places=6,
            )

    def test_deep_nesting_stays_cheap(self):
        depth = 10_000
        events = [event("cpu_op", f"op{i}", 2 * i, 4 * (depth - i)) for i in range(depth)]
        events += [event("cuda_runtime", "launch", 2 * i + 1, 0.5, correlation=i) for i in range(depth)]
        events += [event("kernel", "k", 2 * i + 2, 1, stream=7, correlation=i) for i in range(depth)]
        rows = self.rows("--section", "sequences", "--where", "name=op0", "--unit", "us", stdin=trace(*events))
        self.assertEqual((rows[0]["kernels"], rows[0]["sum"]), ("10000", "10000"))
        self.assertLess(len(rows[0]["pattern"]), 100)

    def test_look_alikes_are_named(self):
        self.refused(stdin='{"schema": "1.0.1", "pid": 3, "nodes": [{"id": 2}]}', status=3, saying="execution trace")
        self.refused(stdin="[[1700000000, 1, 512, 7]]", status=3, saying="memory timeline")
