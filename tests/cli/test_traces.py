import json

from harness import DATA, Case

TRACES = DATA / "traces"
ANSWERS = json.loads((TRACES / "trace-answers.json").read_text())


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
