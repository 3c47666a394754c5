from decimal import Decimal

from harness import DATA, SAMPLES, Case, gxm, needs

QUESTION = ("-m", "layer_time", "--by", "kind,pass", "--stats", "sum,per_batch,stddev,p95")


class Summaries(Case):
    def setUp(self):
        super().setUp()
        for seed in range(5):
            self.write(f"logs/run {seed}.log", gxm("--model", "lenet", "--batches", 12, "--seed", seed))

    def save_shards(self, count, *options):
        for index in range(count):
            self.call("logs", *options, "--shard", f"{index}/{count}", "--save", f"{index}.summary")
        return [f"{index}.summary" for index in range(count)]

    def test_every_format_renders_as_from_the_input(self):
        for sample in (
            "gxm-resnet50.log",
            "gids.log",
            "torchrun-2-ranks.log",
            "profiler-trace.json.gz",
            "hyperfine.json",
        ):
            self.call(SAMPLES / sample, "--save", "saved")
            for form in ("table", "csv", "json", "html"):
                with self.subTest(sample=sample, form=form):
                    self.assertEqual(
                        self.call("saved", "-f", form).stdout, self.call(SAMPLES / sample, "-f", form).stdout
                    )

    def test_it_can_be_regrouped_more_coarsely(self):
        self.call("logs", *QUESTION, "--save", "saved")
        coarser = (
            "-m",
            "layer_time",
            "--by",
            "kind",
            "--where",
            "pass=fwd",
            "--across",
            "source=sum",
            "--stats",
            "median,max",
        )
        self.assertEqual(self.rows("saved", *coarser), self.rows("logs", *coarser))

    def test_what_it_cannot_answer_is_refused_by_name(self):
        self.call("logs", "-m", "layer_time", "--by", "kind", "--save", "saved")
        for options, lacking in [
            (("--by", "layer"), "by layer"),
            (("-m", "kernel_time"), "kernel_time"),
            (("-b", 3), "by batch"),
            (("--stats", "p99"), "percentiles"),
            (("--skip", 1), "--skip 1"),
        ]:
            self.refused("saved", *options, saying=f"saved: .*does not hold .*{lacking}")

    def test_shards_combine_exactly(self):
        for options in ((), (*QUESTION, "--across", "source=sum")):
            for count in (1, 3, 7):
                for form in ("table", "json"):
                    self.assertEqual(
                        self.call(*self.save_shards(count, *options), "-f", form).stdout,
                        self.call("logs", *options, "-f", form).stdout,
                    )

    def test_saving_does_not_depend_on_threads(self):
        self.assertEqual(len({self.call("logs", "--save", "-", "-j", n).stdout for n in (1, 2, 4)}), 1)

    def test_a_short_or_doubled_total_is_refused(self):
        shards = self.save_shards(4)
        self.refused(shards[0], shards[2], saying="missing shards: 1/4, 3/4")
        self.refused(*shards, self.write("copy", self.read(shards[1])), saying="shard 1/4 is a duplicate")
        self.write("logs/late.log", gxm("--model", "lenet"))
        self.call("logs", "--shard", "3/4", "--save", shards[3])
        self.refused(*shards, saying="lists of files differ")

    def test_different_queries_and_parsers_are_refused(self):
        self.call("logs/run 0.log", "--save", "a")
        self.call("logs/run 1.log", *QUESTION, "--save", "b")
        self.refused("a", "b", saying="a and b are summaries of different queries")
        self.write("gxm.toml", self.call("parsers", "show", "gxm").stdout.replace("%{ms:layer", "%{us:layer"))
        self.call("logs/run 1.log", "-p", "gxm.toml", "--save", "b")
        self.refused("a", "b", saying="another parser named 'gxm'")
        self.refused("a", "logs", saying="count twice")

    def test_damaged_and_newer_summaries_are_refused(self):
        self.call("logs", "--save", "saved")
        text = self.read("saved")
        self.refused(self.write("cut", text[:-40]), saying="cut: damaged summary")
        self.refused(
            self.write("edited", text.replace('"0.0', '"0.1', 1)), saying="edited: damaged summary: its checksum"
        )
        self.refused(self.write("newer", text.replace(":2,", ":3,", 1)), saying="newer: .*format version 3")

    def test_every_version_still_opens_whole(self):
        for name in ("version-1-report", "version-1-statistics", "version-2-reading"):
            self.assertEqual(
                self.call(DATA / f"summaries/{name}", "-f", "csv").stdout, (DATA / f"{name}.csv").read_text()
            )
        self.assertEqual(
            self.value(DATA / "summaries/version-1-report", "-m", "layer_time", "--where", "kind=conv"),
            Decimal("2.323506"),
        )

    @needs("parallel")
    def test_gnu_parallel(self):
        done = self.shell(
            "mkdir shards; seq 0 3 | parallel --will-cite batchtime logs --shard {}/4 --save shards/{}; batchtime shards"
        )
        self.assertEqual(done.stdout, self.call("logs").stdout)
