from decimal import Decimal

from harness import Case

STATED = "".join(f"step={step} loss=0.5 step_ms=250.0\n" for step in range(1, 9))
STAMPED = "".join(f"2026-03-01 10:00:{2 * step:02}.000 iter {step} loss 0.5\n" for step in range(1, 10))


class Inference(Case):
    def means(self, *inputs):
        rows = self.rows(*inputs, "-m", "step_time", "--stats", "mean")
        return {row["source"]: Decimal(row["mean"]) for row in rows}

    def test_files_that_are_read_differently_share_a_report_and_summaries(self):
        self.write("a.log", STATED)
        self.write("b.log", STAMPED)
        wanted = {"a.log": Decimal("0.25"), "b.log": 2}
        self.assertEqual(self.means("a.log", "b.log"), wanted)
        self.call("a.log", "--save", "a.bt")
        self.call("b.log", "--save", "b.bt")
        self.assertEqual(self.means("a.bt", "b.bt"), wanted)
        self.assertIn("step_time is `step_ms`", self.call("a.bt").stdout)

    def test_a_pipe_gives_what_the_file_does(self):
        self.assertEqual(self.value("-m", "step_time", stdin=STAMPED), 16)

    def test_explain_gives_the_reasons(self):
        self.assertIn("Steps are counted by `iter` in 9 lines", self.call("explain", stdin=STAMPED).stdout)
