import re
from decimal import Decimal

from harness import SAMPLES, Case, gxm


def lenet(seed, batches=30):
    return gxm("--model", "lenet", "--batches", batches, "--seed", seed).decode()


def slower(log, layer, factor):
    return re.sub(rf"(Node {layer}\S* \(task \d\) time = )(\S+)", lambda m: f"{m[1]}{float(m[2]) * factor:f}", log)


class Diff(Case):
    def setUp(self):
        super().setUp()
        self.write("base.log", lenet(1))

    def test_another_seed_and_a_longer_run_pass(self):
        for seed in range(2, 10):
            self.call("diff", "base.log", self.write("new.log", lenet(seed, 30 + 20 * seed)), "--fail-above", "5%")

    def test_a_slower_convolution_fails_and_is_named(self):
        self.write("new.log", slower(lenet(2), "conv", 1.1))
        self.refused("diff", "base.log", "new.log", "--fail-above", "5%", status=1, saying="kind conv.*got worse by")
        self.call("diff", "base.log", "new.log", "--fail-above", "20%")
        self.call("diff", "new.log", "base.log", "--fail-above", "5%")

    def test_rows_are_sorted_by_their_part_in_the_change(self):
        self.write("new.log", slower(lenet(1), r"ip\d(?= )", 2).replace("relu1", "norm1"))
        rows = self.rows("diff", "base.log", "new.log", "-m", "layer_time", "--by", "kind")
        self.assertEqual((rows[0]["kind"], rows[0]["verdict"], rows[0]["stat"]), ("fc", "worse", "per_batch"))
        self.assertAlmostEqual(Decimal(rows[0]["percent"]), 100, delta=1)
        self.assertEqual({row["kind"]: row["verdict"] for row in rows[1:3]}, {"norm": "added", "activation": "removed"})
        self.assertLessEqual({row["verdict"] for row in rows[3:]}, {"same", "noise"})

    def test_too_few_samples_do_not_excuse_a_change(self):
        gids = (SAMPLES / "gids.log").read_text()
        self.write("a.log", gids)
        self.write("b.log", gids.replace("#Hits: 38400000", "#Hits: 19200000"))
        self.refused(
            "diff", "a.log", "b.log", "-m", "hit_rate", "--fail-above", "5%", status=1, saying="hit_rate.*too few"
        )
        self.call("diff", "b.log", "a.log", "-m", "hit_rate", "--fail-above", "5%")

    def test_nothing_comparable_is_never_a_pass(self):
        self.refused(
            "diff", "base.log", SAMPLES / "gids.log", "--fail-above", "5%", status=3, saying="nothing to compare"
        )
        self.call("diff", "base.log", self.write("empty.log", ""), "--fail-above", "5%", status=3)

    def test_folders_pair_by_relative_path(self):
        for name in ("old/x/a.log", "old/b.log", "new/x/a.log", "new/c.log"):
            self.write(name, lenet(1))
        rows = self.rows("diff", "old", "new/", "-m", "layer_time")
        self.assertEqual(
            {row["source"]: row["verdict"] for row in rows}, {"x/a.log": "same", "b.log": "removed", "c.log": "added"}
        )

    def test_a_summary_serves_as_the_baseline(self):
        self.write("new.log", slower(lenet(2), "conv", 1.1))
        for options in ((), ("-m", "layer_time", "--by", "kind", "--skip", 2)):
            self.call("base.log", *options, "--save", "base.summary")
            self.assertEqual(
                self.rows("diff", "base.summary", "new.log"), self.rows("diff", "base.log", "new.log", *options)
            )
