import re

from harness import SAMPLES, Case, gxm


def lenet(seed, batches=30):
    return gxm("--model", "lenet", "--batches", batches, "--seed", seed).decode()


def slower(log, layer, factor):
    return re.sub(rf"(Node {layer}\S* \(task \d\) time = )(\S+)", lambda m: f"{m[1]}{float(m[2]) * factor:f}", log)


class Diff(Case):
    def setUp(self):
        super().setUp()
        self.write("base.log", lenet(1))

    def test_a_slower_convolution_fails_and_is_named(self):
        self.write("new.log", slower(lenet(2), "conv", 1.1))
        self.refused("diff", "base.log", "new.log", "--fail-above", "5%", status=1, saying="kind conv.*got worse by")
        self.call("diff", "base.log", "new.log", "--fail-above", "20%")
        self.call("diff", "new.log", "base.log", "--fail-above", "5%")

    def test_nothing_comparable_is_never_a_pass(self):
        self.refused(
            "diff", "base.log", SAMPLES / "gids.log", "--fail-above", "5%", status=3, saying="nothing to compare"
        )
