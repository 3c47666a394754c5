import os
import tomllib
from decimal import Decimal

from harness import ROOT, SAMPLES, Case

PARSER = """name = "mine"
detect = ['load=']
[[rule]]
match = 'load=%{ms:load}'
[[test]]
name = "adds"
input = "load=1\\nload=2\\n"
want = [["-m load --unit ms", "3"]]
"""


class ParserFiles(Case):
    def test_errors_name_file_line_and_key(self):
        for old, new, saying in [
            ("match =", "mach =", r"mine.toml:4: unknown key 'mach'; did you mean 'match'\?"),
            ("%{ms:load}", "%{mss:load}", r"mine.toml:4: key 'match': unknown type or unit 'mss'; did you mean 'ms'"),
            ("%{ms:load}", "(%{ms:load}", "mine.toml:4: key 'match': bad pattern: missing"),
            ("[[test]]", 'when = "lod > 1"\n[[test]]', r"mine.toml:3: .*did you mean 'load'"),
            ("[[test]]", "once = 1\n[[test]]", "mine.toml:5: key 'once': must be true or false"),
            ("[[test]]", '[[section]]\nname = "a"\nby = ["x"]\n[[test]]', "mine.toml:.*unknown key 'x'"),
            ("[[rule]]", "[[rule]", "mine.toml:3: "),
        ]:
            self.refused("-p", self.write("mine.toml", PARSER.replace(old, new)), saying=saying)

    def test_tests_fail_on_a_wrong_value_or_an_unreached_rule(self):
        self.call("parsers", "test", self.write("mine.toml", PARSER))
        wrong = self.call("parsers", "test", self.write("mine.toml", PARSER.replace('"3"', '"4"')), status=1)
        self.assertIn("wanted 4, got 3", wrong.stdout)
        unreached = PARSER + "[[rule]]\nmatch = 'x=%{ms:x}'\n"
        self.assertIn(
            "mine.toml:9: no test reaches",
            self.call("parsers", "test", self.write("mine.toml", unreached), status=1).stdout,
        )

    def test_a_folder_on_the_path_joins_detection(self):
        self.write("parsers/mine.toml", PARSER)
        environment = {**os.environ, "BATCHTIME_PARSER_PATH": "/nowhere:parsers"}
        self.assertEqual(self.value("-m", "load", stdin="load=500\n", env=environment), Decimal("0.5"))
        self.assertIn("mine", self.call("parsers", "list", env=environment).stdout)

    def test_show_gives_the_file_itself(self):
        self.assertEqual(self.call("parsers", "show", "gids").stdout, (ROOT / "parsers/gids.toml").read_text())


class Detection(Case):
    def parsers(self, *arguments, **options):
        sections = self.json("explain", *arguments, **options)["sections"]
        return {row["name"] for row in sections[0]["rows"]}

    def test_no_parser_claims_another_ones_input(self):
        for path in sorted((ROOT / "parsers").glob("*.toml")):
            for test in tomllib.loads(path.read_text())["test"]:
                with self.subTest(parser=path.stem, test=test["name"]):
                    self.assertLessEqual(self.parsers(stdin=test["input"]), {path.stem, "inferred"})

    def test_no_parser_claims_ordinary_text(self):
        self.write(
            "make.log", "[ 50%] Building CXX object a.o\nTest #1: unit ... Passed 0.52 sec\n1,2,3\n"
        )
        self.assertEqual(self.parsers(ROOT / "src", ROOT / "cmake", "make.log"), set())

    def test_several_formats_in_one_log_all_report(self):
        names = ("gids.log", "onednn.log", "imagenet.log", "profiler-table.log")
        mixed = b"".join((SAMPLES / name).read_bytes() for name in names)
        self.assertEqual(self.parsers(stdin=mixed), {"gids", "onednn", "imagenet", "torch-profiler"})
        self.assertEqual(
            self.value("-m", "layer_time", "--where", "parser=onednn", stdin=mixed),
            self.value("-m", "layer_time", SAMPLES / "onednn.log"),
        )

    def test_explain(self):
        log = "Executing batch number 4\nNode fc1 (task 1) time = 2.5 ms\nsaved in 3 s\nsaved in 14.5 s\n"
        self.assertRegex(self.call("explain", stdin=log).stdout, r"(?s)gxm +line 1 matches.*2 +3 +saved in # s")
        self.assertRegex(self.call("explain", "--line", 2, stdin=log).stdout, "layer_time +2.500 ms .*batch 4.*kind fc")


class Drafts(Case):
    def sums(self, log, *more):
        self.call("parsers", "new", log, "-o", "draft.toml")
        self.call("parsers", "test", "draft.toml")
        return {row["metric"]: row["sum"] for row in self.rows(log, "-p", "draft.toml", *more)}

    def test_coloured_bars(self):
        sums = self.sums(SAMPLES / "custom-loop.log", "-m", "step_time,data_time")
        self.assertEqual(sums, {"step_time": "0.943", "data_time": "0.0655"})

    def test_a_running_total_is_not_summed(self):
        log = "".join(f"chunk {chunk} copied, elapsed {3 * chunk}.0 s\n" for chunk in range(1, 11))
        self.assertEqual(self.sums(self.write("a.log", log)), {"time": "27"})

    def test_sentences_under_a_marker(self):
        log = "".join(f"--- Step {step} ---\nconv1 took 250 us\nhead.fc took 1.5 ms\n" for step in range(4))
        self.assertEqual(self.sums(self.write("a.log", log)), {"time": "0.007"})
        self.assertEqual(self.sums("a.log", "-b", 2, "--where", "name=conv1"), {"time": "0.00025"})

    def test_json_lines(self):
        log = "".join(f'{{"step": {step}, "loss": NaN, "step_time": 0.25}}\n' for step in range(8))
        self.assertEqual(self.sums(self.write("a.log", log), "-m", "step_time"), {"step_time": "2"})

    def test_nothing_to_draft(self):
        self.refused("parsers", "new", stdin="loss 3.5\n", status=3, saying="no line looks like a timing")
