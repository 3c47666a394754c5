import random
from collections import Counter

from harness import SAMPLES, Case

LOG = "".join(
    f"[{rank}] step {step} {op} took {ms} ms\n"
    for step, times in enumerate([(1, 2, 3, 1), (4, 1, 1, 8)], 9)
    for (rank, op), ms in zip([(0, "a"), (0, "b"), (1, "a"), (1, "b")], times)
)
PATTERN = ("-e", r"step %{int:batch} (?P<op>\S+) took %{duration:t}", "--unit", "ms")


class Queries(Case):
    def test_csv_is_long_form_and_sorted_by_number(self):
        self.assertEqual(
            self.call(*PATTERN, "--by", "batch", "--where", "rank=1", "-f", "csv", stdin=LOG).stdout,
            "source,rank,run,epoch,batch,metric,unit,sum,count,mean,basis\n"
            "stdin,1,1,0,9,t,ms,4,2,2,exact\nstdin,1,1,0,10,t,ms,9,2,4.5,exact\n",
        )

    def test_the_rest_does_not_choose_the_unit_of_the_top(self):
        self.assertRegex(self.call(SAMPLES / "gxm-resnet50.log", "--section", "layers").stdout, r"conv2 +71\.549 ms")

    def test_a_missing_number_is_never_zero(self):
        question = (*PATTERN, "-b", 9, "--where", "rank=0", "--where", "op=a", "--stats", "stddev")
        self.assertEqual(self.rows(*question, stdin=LOG)[0]["stddev"], "")
        self.assertIsNone(self.json(*question, stdin=LOG)["sections"][0]["rows"][0]["stddev"])
        self.assertRegex(self.call(*question, stdin=LOG).stdout, r" -\n")
        self.refused(*question, "--value", stdin=LOG, status=3, saying="no number")

    def test_a_selection_without_samples_lists_the_values(self):
        self.refused(*PATTERN, "--where", "op=c", stdin=LOG, status=3, saying="values of op: a, b")

    def test_units_and_precision(self):
        question = ("-e", "%{B:size} in %{s:t}", "-f", "tsv", "--stats", "sum")
        self.assertIn(
            "size\tKiB\t1.50\t", self.call(*question, "--unit", "KiB", "--precision", 2, stdin="1536 in 1\n").stdout
        )
        self.assertIn("t\ts\t0.000000001\t", self.call(*question, stdin="1 in 1e-9\n").stdout)
        self.refused("-e", "%{number:n}", "--unit", "ms", "--value", stdin="1\n", saying="plain number")

    def test_a_step_counter_that_starts_again_is_the_next_epoch(self):
        log = "step 1 a took 1 ms\nstep 2 a took 2 ms\nstep 1 a took 4 ms\n"
        self.assertEqual(self.value(*PATTERN, stdin=log), 7)
        self.refused(*PATTERN, "-b", 1, "--value", stdin=log, status=3, saying="epoch")

    def test_part_of_a_printed_mean_is_an_estimate(self):
        log = "".join(f"Epoch [1][{n}/200]\tlr: 0.1, time: 0.200, data_time: 0.100, x\n" for n in (50, 100))
        for selection, wanted in [
            ((), ["20", "exact"]),
            (("-b", "46..55"), ["2", "estimated"]),
            (("--stats", "sum,max"), ["20", "estimated"]),
        ]:
            [row] = self.rows("-m", "step_time", *selection, stdin=log)
            self.assertEqual([row["sum"], row["basis"]], wanted)

    def test_mistyped_names_get_the_valid_ones(self):
        log = SAMPLES / "gxm-resnet50.log"
        for option, word, meant in [
            ("-m", "layertime", "layer_time"),
            ("--by", "knd", "kind"),
            ("--unit", "mss", "ms"),
            ("-p", "gmx", "gxm"),
            ("--stats", "meen", "mean"),
            ("--section", "layer", "layers"),
            ("-f", "cvs", "csv"),
            ("--were", "a=b", "--where"),
        ]:
            self.refused(log, option, word, saying=f"Valid: .*{meant}")

    def test_bad_input(self):
        self.refused("absent.log", saying="absent.log: cannot open")
        self.refused("-e", "(%{ms:t}", saying="bad pattern: missing")
        self.refused("-e", "time", saying="captures a metric")
        self.refused(stdin="hello\n", status=3, saying=r"(?s)explain.* -e")

    def test_warnings_go_to_stderr_and_fail_only_when_strict(self):
        question = ("-e", "t=%{ms:t}", "--unit", "ms", "--value")
        log = "t=1\nt=-2\nt=nan\nt=inf\n"
        done = self.call(*question, stdin=log)
        self.assertEqual(done.stdout, "1\n")
        self.assertRegex(done.stderr, r"(?s)stdin:2: .*negative.*stdin:3: .*not finite.*and 1 more")
        self.assertEqual(self.call(*question, "-q", "--strict", stdin=log, status=1).stderr, "")

    def test_extract_gives_each_sample_its_place_and_reads_back(self):
        rows = self.rows("extract", *PATTERN, "--where", "op=b", stdin=LOG)
        self.assertEqual(
            [(row["line"], row["value"]) for row in rows], [("2", "2"), ("4", "1"), ("6", "1"), ("8", "8")]
        )
        self.assertEqual(len(self.json("extract", *PATTERN, stdin=LOG)["samples"]), 8)
        for sample, metric in [("gxm-resnet50.log", "layer_time"), ("imagenet.log", "step_time")]:
            self.call("extract", SAMPLES / sample, "--unit", "us", "-o", "samples.csv")
            question = ("-m", metric, "--by", "epoch,batch")
            self.assertEqual(self.rows("samples.csv", *question), self.rows(SAMPLES / sample, *question))

    def test_many_ranks_are_summarised_for_people_only(self):
        log = "".join(f"{rank}: step 0 a took {5 if rank == 7 else 1} ms\n" for rank in range(20))
        self.assertRegex(self.call(*PATTERN, stdin=log).stdout, r"1.000 ms +1.200 ms +5.000 ms +20 +rank 7")
        self.assertEqual(len(self.rows(*PATTERN, stdin=log)), 20)


class ManyGroups(Case):
    QUESTION = ("many.log", "-e", r"(?P<phase>\w+) (?P<user>\w+) took %{s:t}", "--by", "user", "--stats", "sum")

    def setUp(self):
        super().setUp()
        rng = random.Random(7)
        # The phases take turns, so that each one's groups are met again.
        samples = [(("a", "b")[i // 5000 % 2], rng.randrange(15_000), rng.randrange(1000)) for i in range(60_000)]
        self.write("many.log", "".join(f"{phase} u{user} took {time}\n" for phase, user, time in samples))
        self.sums = Counter()
        for phase, user, time in samples:
            self.sums[phase, user] += time

    def test_every_group_comes_once_and_in_order_for_any_threads(self):
        wanted = [(phase, f"u{user}", total) for (phase, user), total in sorted(self.sums.items())]
        for threads in (1, 3):
            question = (*self.QUESTION, "-j", threads)
            for rows in (self.rows(*question), self.json(*question)["sections"][0]["rows"]):
                self.assertTrue([(row["phase"], row["user"], int(row["sum"])) for row in rows] == wanted)

    def test_the_top_and_the_rest_add_up(self):
        totals = sorted((total for (phase, _), total in self.sums.items() if phase == "b"), reverse=True)
        rows = self.rows(*self.QUESTION, "--where", "phase=b", "--top", 3)
        self.assertEqual([int(row["sum"]) for row in rows], [*totals[:3], sum(totals[3:])])
