import json
from collections import defaultdict
from decimal import Decimal

from harness import DATA, Case, gxm

KINDS = {
    "Convolution": "conv",
    "FusedConvBN": "conv_bn",
    "FusedBatchNorm": "bn",
    "Pooling": "pool",
    "Split": "split",
    "FullyConnected": "fc",
    "DummyData": "data",
    "ReLU": "activation",
    "Concat": "concat",
    "SoftmaxWithLoss": "loss",
    "Accuracy": "loss",
}
PASSES = ["fwd", "bwd", "upd", "opt"]


def true_sums(truth):
    sums = defaultdict(Decimal)
    for batch in (batch for batch in truth if batch["mode"] == "train"):
        for key, ms in batch["ms"].items():
            kind, _, task = key.partition("/")
            if key == "global sgd" or task == "3":
                what = ("layer_time", "optimizer", "opt")
            elif task:
                what = ("layer_time", KINDS[kind], PASSES[int(task)])
            elif key.startswith("XSMM"):
                what = ("kernel_time", key.split("-")[1].lower(), PASSES[["FP", "BP", "WU"].index(key[-2:])])
            else:
                continue
            sums[(batch["epoch"], batch["batch"], *what)] += Decimal(ms)
    return dict(sums)


class Generated(Case):
    def test_sums_per_batch_equal_the_truth_for_every_model_and_dialect(self):
        for model in ("resnet50", "resnet50-fused", "inception3", "lenet"):
            for dialect in ("2018", "2019", "2020")[model == "resnet50-fused" :]:
                with self.subTest(model=model, dialect=dialect):
                    log = gxm(
                        "--model",
                        model,
                        "--dialect",
                        dialect,
                        "--batches",
                        103 if model == "lenet" else 3,
                        "--epochs",
                        2,
                        "--val-batches",
                        1,
                        "--ranks",
                        1 + (dialect == "2019"),
                        "--truth",
                        self.folder / "truth.json",
                    )
                    rows = self.rows(
                        "-m",
                        "layer_time,kernel_time",
                        "--by",
                        "batch,kind,pass",
                        "--where",
                        "phase=train",
                        "--unit",
                        "ms",
                        "--strict",
                        stdin=log,
                    )
                    got = {
                        (int(r["epoch"]), int(r["batch"]), r["metric"], r["kind"], r["pass"]): Decimal(r["sum"])
                        for r in rows
                    }
                    self.assertEqual(got, true_sums(json.loads(self.read("truth.json"))))

    def test_output_is_the_same_for_any_number_of_threads(self):
        self.write("a.log", gxm("--batches", 40))
        self.assertEqual(len({self.call("a.log", "-f", "json", "-j", n).stdout for n in (1, 2, 7)}), 1)

    def test_a_log_cut_at_its_start_keeps_its_mean(self):
        whole = gxm("--model", "lenet", "--batches", 5)
        question = ("-m", "layer_time", "--stats", "per_batch")
        self.assertEqual(
            self.value(*question, stdin=whole[whole.index(b"Node ip1") :]),
            self.value(*question, "--skip", 1, stdin=whole),
        )

    def test_appended_runs_stay_apart(self):
        log = gxm("--model", "lenet")
        self.assertEqual([row["run"] for row in self.rows("-m", "layer_time", stdin=log + log)], ["1", "2"])
        self.refused("-m", "layer_time", "--value", stdin=log + log, status=3, saying=r"differ in run \(1, 2\)")


class ParseSh(Case):
    def blocks(self, log, batch):
        lines = self.shell(f"parse.sh '{DATA}'/gxm/{log}_*.log {batch}").stdout.splitlines()
        self.assertEqual(len(lines) % 51, 0)
        return [
            {
                line.split(" time")[0]: lines[i + 1]
                for i, line in enumerate(lines[start : start + 51], start)
                if " time in ms" in line and lines[i + 1]
            }
            for start in range(0, len(lines), 51)
        ]

    def test_layout_is_the_original_byte_for_byte(self):
        self.assertEqual(
            self.shell(f"parse.sh '{DATA}/gxm/00_correct.log' 0").stdout,
            (DATA / "gxm/00_correct.batch0.out").read_text(),
        )

    def test_values_are_right_where_the_original_is_wrong(self):
        for log, batch, wanted in [
            ("01", 1, {"Conv FWD": "1.000000"}),
            ("02", 1, {"Total": "2.000000"}),
            ("04", 0, {"Conv FWD": "1.000000"}),
            ("05", 0, {"Conv FWD": "5.000000", "BN FWD": None, "Total": "5.000000"}),
            ("06", 0, {"Conv FWD": "5.000000", "BN FWD": "2.000000", "Split BWD": "8.000000"}),
            ("07", 0, {"Conv FWD": "3.000000", "Pool FWD": None}),
            ("08", 0, {"FC": "1.000000", "Total": "15.000000"}),
            ("09", 0, {"POOL BWD": "1.000000", "FC": "4.000000", "Split BWD": "10.000000"}),
            ("10", 0, {"SGD": "8.000000", "Total": "17.000000"}),
            ("11", 0, {"SGD": "7.000000", "Total": "16.000000"}),
            ("12", 0, {"Total": "8.000000"}),
            ("13", 0, {"Total": "36.000000"}),
            ("14", 0, {"LIBXSMM Conv FWD": ".9", "Conv FWD": "1.000000"}),
            ("15", 0, {"LIBXSMM Conv total": "1.50005"}),
            ("17", 0, {"Conv FWD": "3.000000", "LIBXSMM Conv FWD": "2.5"}),
            ("19", 0, {"FC": "3.000000"}),
            ("20", "01", {"LIBXSMM Conv FWD": "3"}),
        ]:
            with self.subTest(log=log):
                [block] = self.blocks(log, batch)
                self.assertEqual({label: block.get(label) for label in wanted}, wanted)

    def test_each_epoch_has_a_block(self):
        self.assertEqual([block["Total"] for block in self.blocks("03", 0)], ["1.000000", "4.000000"])
        self.assertEqual([block["Total"] for block in self.blocks("18", 0)], ["1.000000", "2.000000"])

    def test_an_absent_batch_is_an_error(self):
        self.assertIn("batches are 0", self.shell(f"parse.sh '{DATA}/gxm/16_absent_batch.log' 7", status=3).stderr)
