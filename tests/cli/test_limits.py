import resource
import signal
import subprocess
import time
import unittest
import zlib

from harness import PROGRAM, SANITIZED, Case, gxm

TIME = ("-e", "t=%{s:t}")


def capped():
    if not SANITIZED:  # Sanitizers reserve terabytes of address space, and are slow.
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def gzipped(*parts):
    packer = zlib.compressobj(1, wbits=31)
    return b"".join(packer.compress(piece) for piece, times in parts for _ in range(times)) + packer.flush()


class Limits(Case):
    def test_numbers(self):
        for number in ("1e999999999", "1e-999999999", "9" * 100_000):
            self.refused(*TIME, stdin=f"t=1\nt={number}\n", saying="stdin:2: .*limit", preexec_fn=capped)

    def test_json_depth(self):
        deep = "[" * 1_000_000 + "]" * 1_000_000
        for text in (
            '{"traceEvents": [{"ph": "X", "args": %s}]}' % deep,
            '{"nnode_src": %s}' % deep,
            ':::MLLOG {"key": "run_start", "value": %s}\n' % deep,
        ):
            self.refused(stdin=text, saying="stdin.*deeper than the limit", preexec_fn=capped)

    def test_pattern_and_parser_size(self):
        self.refused("-e", "%{s:t}" + "a" * 70_000, saying="limit", preexec_fn=capped)
        self.refused("-e", "%{s:t}((a{1000}){1000}){1000}", saying="bad pattern", preexec_fn=capped)
        self.refused("-p", self.write("a.toml", "a = " + "[" * 100_000), saying="a.toml:1", preexec_fn=capped)
        self.refused("-p", self.write("b.toml", "#" * 5_000_000), saying="b.toml.*limit", preexec_fn=capped)

    def test_an_overlong_line_is_skipped_and_counted(self):
        log = gzipped((b"t=1\n", 1), (b"x" * (1 << 20), 100 if SANITIZED else 700), (b"t=4\nt=2\n", 1))
        done = self.call(*TIME, "--value", stdin=log, preexec_fn=capped)
        self.assertEqual(done.stdout, "3\n")
        self.assertIn("stdin:2: skipped a line longer", done.stderr)
        longest = b"x" * ((16 << 20) - 4) + b" t=4\n"
        self.assertEqual(self.value(*TIME, stdin=b"t=1\n" + longest + b"x" + longest), 5)

    @unittest.skipIf(SANITIZED, "the cap on memory is the test")
    def test_a_huge_compressed_log_streams(self):
        line = b"t=0.5 and a good deal of other text after it, as logs have\n"
        self.assertEqual(self.value(*TIME, stdin=gzipped((line * 20_000, 700)), preexec_fn=capped), 7_000_000)

    @unittest.skipIf(SANITIZED, "takes minutes there")
    def test_groups(self):
        log = "".join(f"{rank}: t=1\n" for rank in range(300_000))
        self.refused(*TIME, stdin=log, saying="more than .* ranks", preexec_fn=capped)
        self.refused(
            *TIME,
            "-e",
            "%{int:k} %{s:u}",
            "--pivot",
            "k",
            stdin="".join(f"{k} 1\n" for k in range(20_000)),
            saying="limit",
            preexec_fn=capped,
        )


class Output(Case):
    def setUp(self):
        super().setUp()
        self.write("logs/a.log", gxm("--batches", 4))
        self.write("old.csv", "precious\n")

    def assert_untouched(self):
        self.assertEqual(self.read("old.csv"), "precious\n")
        self.assertEqual((self.folder / "logs/a.log").read_bytes(), gxm("--batches", 4))

    def test_an_input_is_never_overwritten(self):
        for arguments in (
            ["logs/a.log", "-o", "./logs/a.log"],
            ["logs", "--save", "logs/a.log"],
            ["extract", "logs", "-o", "logs/a.log"],
            ["diff", "logs", "logs", "-o", "logs/a.log"],
        ):
            self.refused(*arguments, saying="refusing to overwrite")
        self.shell("batchtime -o logs/a.log < logs/a.log", status=2)
        self.assert_untouched()

    def test_a_failed_run_leaves_the_old_file(self):
        self.call("logs", "-b", 99, "-o", "old.csv", status=3)
        self.assertIn(
            "old.csv: cannot write", self.shell("ulimit -f 1; batchtime extract logs -o old.csv", status=2).stderr
        )
        self.assert_untouched()
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["logs", "old.csv"])

    def test_a_kill_or_an_interrupt_leaves_the_old_file(self):
        for how in (signal.SIGKILL, signal.SIGINT):
            with subprocess.Popen(
                [PROGRAM, "extract", "-o", "old.csv", "-q"], cwd=self.folder, stdin=subprocess.PIPE
            ) as run:
                run.stdin.write(gxm("--batches", 40))
                run.stdin.flush()
                time.sleep(0.2)
                run.send_signal(how)
                run.wait()
            self.assert_untouched()

    def test_a_full_disk_is_an_error_and_a_closed_pipe_is_not(self):
        self.assertIn("No space left", self.shell("batchtime logs > /dev/full", status=2).stderr)
        self.assertEqual(self.shell("batchtime extract logs | head -n 1 > /dev/null").stderr, "")

    def test_the_extension_picks_the_format(self):
        for name, start in [
            ("r.json", "{"),
            ("r.md", "###"),
            ("r.html", "<!DOCTYPE"),
            ("r.TSV", "section\t"),
            ("r", "logs/"),
        ]:
            self.call("logs", "-o", name)
            self.assertTrue(self.read(name).startswith(start), name)
