"""Other people's logs and traces, which cannot be part of this repository. Skipped without them."""

import csv
import hashlib
import unittest
from decimal import Decimal

from harness import ROOT, SANITIZED, Case

CORPUS = ROOT.parent / "shared/corpus"
OWNERS = {
    "caffe-time": "caffe-time",
    "caffe-train": "caffe-train",
    "deepspeed": "deepspeed deepspeed-flops",
    "detectron2": "detectron2",
    "dsa": "dsa",
    "gids": "gids",
    "imagenet": "imagenet",
    "megatron": "megatron deepspeed",
    "mllog": "mllog",
    "metriclogger": "metric-logger mllog",
    "mmcv": "mmcv",
    "mmengine": "mmengine",
    "multirank": "imagenet",
    "mummi": "mummi",
    "nccl": "nccl-tests",
    "nsys": "nsys",
    "onednn": "onednn",
    "perf": "perf-stat",
    "timm": "timm",
    "torch-profiler": "torch-profiler",
    "torch-trace": "kineto",
    "tqdm": "inferred",
    "trtexec": "trtexec",
}


@unittest.skipUnless(CORPUS.is_dir(), "needs the corpus")
class Corpus(Case):
    def test_each_log_has_its_own_parser_and_no_warning(self):
        for folder, owners in OWNERS.items():
            for path in CORPUS.glob(f"{folder}*/*"):
                with self.subTest(path=path.name):
                    report = self.json("explain", path)
                    found = {row["name"] for row in report["sections"][0]["rows"]}
                    self.assertTrue(found <= set(owners.split()) and found >= set(owners.split()[:1]), found)
                    self.assertLessEqual(
                        {entry["kind"] for entry in report["diagnostics"]}, {"missing_train_time", "skipped_file"}
                    )

    def test_kernel_tables_equal_the_oracles(self):
        classes = {"compute": "COMPUTATION", "comm": "COMMUNICATION", "memory": "MEMORY", "other": "OTHER"}
        for oracle in CORPUS.glob("traces/expected/*/oracle_kernels.csv"):
            wanted = {
                (row["name_id"], row["class"], *(int(row[name]) for name in ("count", "total_ns", "min_ns", "max_ns")))
                for row in csv.DictReader(oracle.read_text().splitlines())
            }
            [path] = CORPUS.glob(f"traces/{oracle.parent.name}.json*")
            if not wanted or (SANITIZED and path.stat().st_size > 1 << 20):
                continue
            rows = self.json(
                path,
                "-m",
                "kernel_time",
                "--by",
                "name,class",
                "--stats",
                "count,sum,min,max",
                "--unit",
                "ns",
                "--across",
                "device=sum",
            )["sections"][0]["rows"]
            self.assertEqual(
                {
                    (
                        hashlib.sha1(row["name"].encode()).hexdigest()[:12],
                        classes[row["class"]],
                        row["count"],
                        row["sum"],
                        row["min"],
                        row["max"],
                    )
                    for row in rows
                },
                wanted,
                path.name,
            )

    def test_mummi_reference_values(self):
        table = CORPUS / "mummi/hdc-fti-shepard.txt"
        for target, metric, rho in [
            ("runtime", "papi_l2_dcw", "-0.951515"),
            ("runtime", "papi_l1_dcm", "-0.951515"),
            ("nruntime", "papi_res_stl", "0.551515"),
            ("power_sys", "papi_br_tkn", "0.806061"),
        ]:
            self.assertEqual(
                self.value("correlate", table, "--target", target, "-m", metric, "--precision", 6), Decimal(rho)
            )
        rows = self.rows(table, "--section", "training-set")
        self.assertEqual((len(rows), rows[0]["scaling_factor"]), (10, "2076659813471.036819205"))
