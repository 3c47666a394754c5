import csv
import io
import json
import random
from decimal import Decimal

from harness import SAMPLES, Case

TABLE = 'model,batch,time (ms),size_MB\nbert,1,1.5,2\n"a, b",2,2.25,3\nbert,2,4,N/A\n'


class Columns(Case):
    def test_extract_keeps_the_order_that_scripts_cut_by(self):
        for text, keys in (
            (
                "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
                "8 2 float sum -1 10.0 1.00 1.50 0 11.0 1.00 1.50 0\n",
                ["size", "type", "redop", "root", "placement"],
            ),
            (
                "Name      Self CPU %  Self CPU  CPU total %  CPU total  CPU time avg  # of Calls\n"
                "aten::mm     100.00%   1.000ms      100.00%    1.000ms       1.000ms           1\n",
                ["name", "side", "kind", "layer", "pass"],
            ),
        ):
            columns = list(self.rows("extract", stdin=text)[0])
            self.assertEqual(columns[columns.index("batch") + 1:columns.index("labels")], keys)


class Tables(Case):
    def sums(self, text, *more):
        return {
            (row.get("model"), row["metric"], row["unit"]): row["sum"]
            for row in self.rows("-p", "csv", *more, stdin=text)
        }

    def test_as_spreadsheets_save_them(self):
        wanted = {
            ("a, b", "time", "s"): "0.00225",
            ("a, b", "size", "B"): "3000000",
            ("bert", "time", "s"): "0.0055",
            ("bert", "size", "B"): "2000000",
        }
        semicolons = TABLE.replace(",", ";").replace("a; b", "a, b")
        for text in (
            TABLE,
            semicolons,
            semicolons.replace(";", "\t"),
            semicolons.replace(".", ","),
            "sep=;\n" + semicolons,
            "Results, Tuesday\n\n" + TABLE,
            "Results,,,\n,,,\n" + TABLE + ",,,\n",
            TABLE.replace("\n", ",\n"),
            TABLE.replace("model,batch,time (ms)", "Model, Batch, Time [MS]"),
            TABLE + TABLE.splitlines()[0],
            TABLE.replace("time (ms),size_MB", "time,size\n,,ms,MB"),
            TABLE.replace("time (ms),size_MB", "time,size\nUnits,-,[ms],(MB)"),
            TABLE.replace("a, b", "a,\nb").replace("time (ms)", '"time\n(ms)"'),
            TABLE.replace("a, b", "a,\nb").replace("\n", "\r\n"),
        ):
            with self.subTest(text=text):
                self.assertEqual(self.sums(text, "--by", "model", "--strict"), wanted)

    def test_a_row_that_does_not_fit_is_reported_and_never_shifted(self):
        text = TABLE + "bert,3,1,5,9\nbert,7\n"
        self.assertEqual(self.sums(text), self.sums(TABLE))
        warning = self.warnings("-p", "csv", stdin=text)["unreadable_row"]
        self.assertEqual((warning["line"], warning["count"]), (5, 2))

    def test_cells_may_span_lines_and_later_rows_keep_their_numbers(self):
        rng = random.Random(9)
        names = [" ".join(rng.choices(("a", '5"', "b,7", '""'), k=rng.randint(1, 4))) for _ in range(20_000)]
        text = io.StringIO()
        rows = [(name.replace(" ", rng.choice((" ", "\n"))), 1) for name in names]
        csv.writer(text, lineterminator="\n").writerows([("name", "t"), *rows])
        read = self.rows("extract", "-p", "csv", "--strict", stdin=text.getvalue())
        self.assertTrue([row["name"] for row in read] == names)
        self.assertEqual(int(read[-1]["line"]), text.getvalue().count("\n"))

    def test_a_stray_quote_joins_no_rows(self):
        text = 'name,t\n5" disk,1\n3" disk,2\n"open,4\n"b",8\n'
        rows = self.rows("-p", "csv", "--by", "name", stdin=text)
        self.assertEqual([(row["name"], row["sum"]) for row in rows], [('3" disk', "2"), ('5" disk', "1"), ("b", "8")])
        self.assertEqual(self.warnings("-p", "csv", stdin=text)["unreadable_row"]["line"], 4)

    def test_a_numeric_column_can_be_a_key(self):
        rows = self.rows("-p", "csv", "--by", "gpus", "-m", "time_s", stdin="gpus,time_s\n8,1\n16,2\n8,4\n")
        self.assertEqual([(row["gpus"], row["sum"]) for row in rows], [("8", "5"), ("16", "2")])

    def test_a_comma_that_could_be_either_is_refused(self):
        self.refused("-p", "csv", stdin="a;t\nx;1,234\n", saying="stdin:2: .*decimal comma")

    def test_a_mistyped_column_gets_the_valid_ones(self):
        self.refused("-p", "csv", "-m", "tme", stdin=TABLE, saying="did you mean 'time'")


class Documents(Case):
    def test_hyperfine(self):
        results = json.loads((SAMPLES / "hyperfine.json").read_text(), parse_float=Decimal)["results"]
        rows = self.rows(SAMPLES / "hyperfine.json", "-m", "wall_time")
        self.assertNotIn("parameters", rows[0])
        self.assertEqual(
            {row["command"]: Decimal(row["sum"]) for row in rows}, {r["command"]: sum(r["times"]) for r in results}
        )

    def test_google_benchmark(self):
        entries = json.loads((SAMPLES / "google-benchmark.json").read_text())["benchmarks"]
        means = {entry["run_name"]: entry["real_time"] for entry in entries if entry.get("aggregate_name") == "mean"}
        rows = self.rows(SAMPLES / "google-benchmark.json", "-m", "real_time", "--unit", "us")
        self.assertEqual([row["count"] for row in rows], ["3", "3"])
        for row in rows:
            self.assertAlmostEqual(float(row["mean"]) / means[row["name"]], 1)

    def test_invalid_json_names_its_position(self):
        self.refused(stdin='{"results": [{"command": "a",\n "times": [1, oops]}]}', saying="stdin:2:15: invalid JSON")
        self.refused(stdin='{"results": [{"command": "a",\n "times": [1, 2', saying="stdin:2:16: .*ends inside")


class Correlate(Case):
    RUNS = "run,time_s,up,down,flat\n" + "".join(f"{n},{n * n},{min(n, 4)},{-n},7\n" for n in range(1, 6))

    def test_over_runs(self):
        rows = self.rows("correlate", "-p", "csv", "--target", "time", stdin=self.RUNS)
        self.assertEqual(
            [(row["metric"], row["spearman"], row["n"], row["note"]) for row in rows],
            [("down", "-1", "5", ""), ("up", "0.974679434481", "5", ""), ("flat", "", "5", "constant")],
        )

    def test_over_batches(self):
        log = "".join(f"step {n} total {10 + n % 7} data {n % 7}\n" for n in range(30))
        pattern = "step %{int:batch} total %{ms:step_time} data %{ms:data_time}"
        self.assertEqual(
            self.value(
                "correlate", "-e", pattern, "--target", "step_time", "--by", "batch", "-m", "data_time", stdin=log
            ),
            1,
        )

    def test_too_few_points_are_refused(self):
        self.refused(
            "correlate",
            "-p",
            "csv",
            "--target",
            "time",
            "--where",
            "run<=3",
            stdin=self.RUNS,
            status=3,
            saying="too few points",
        )
