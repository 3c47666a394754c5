import os
import pty
import select
import signal
import subprocess
import time

from harness import PROGRAM, SAMPLES, Case, needs


def batch(number, ms=1):
    return f"Executing batch number {number}\nNode conv1 (task 0) time = {ms} ms\nFwd-Bwd time: {ms} ms\n".encode()


class Live(Case):
    def start(self, *arguments, **options):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        run = self.enterContext(
            subprocess.Popen([PROGRAM, *map(str, arguments)], cwd=self.folder, bufsize=0, **streams)
        )
        self.addCleanup(run.kill)
        return run

    def expect(self, descriptor, wanted):
        """Reads until `wanted` has come, and returns all that did."""
        seen = b""
        while wanted not in seen:
            self.assertTrue(select.select([descriptor], [], [], 30)[0], f"waited in vain for {wanted} after {seen}")
            more = os.read(descriptor, 65536)
            self.assertTrue(more, f"the output ended before {wanted}, after {seen}")
            seen += more
        return seen

    def terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        return ours, theirs

    def test_a_parser_is_inferred_while_the_log_grows(self):
        run = self.start("extract")
        for step in range(1, 9):
            run.stdin.write(b"step=%d loss=0.5 step_ms=%d.0\n" % (step, 9 - step))
        self.expect(run.stdout.fileno(), b"step_time,0.001,")

    def test_extract_writes_rows_without_delay(self):
        run = self.start("extract")
        for number in range(2):
            run.stdin.write(batch(number, 7 + number))
            self.expect(run.stdout.fileno(), b"layer_time,0.00%d," % (7 + number))

    def test_rows_come_as_batches_close_through_truncation_and_rotation(self):
        log = self.folder / "train.log"
        log.write_bytes(batch(0) + b"Executing batch number 1\nNode conv1 (task 0) time = 2 ms\n")
        run = self.start("--follow", log.name, "-m", "layer_time", "--by", "batch", "-f", "csv", "--unit", "ms")
        self.assertNotIn(b",1,layer_time", self.expect(run.stdout.fileno(), b",0,layer_time,ms,1,"))
        with log.open("ab") as more:
            more.write(b"Node bn1 (task 0) time = 3 ms\nFwd-Bwd time: 5 ms\n")
        self.expect(run.stdout.fileno(), b",1,layer_time,ms,5,")
        log.write_bytes(batch(2, 6))
        self.expect(run.stdout.fileno(), b",2,layer_time,ms,6,")
        log.rename(self.folder / "train.log.1")
        log.write_bytes(batch(3, 7))
        self.assertNotIn(b"source,", self.expect(run.stdout.fileno(), b",3,layer_time,ms,7,"))
        run.send_signal(signal.SIGINT)
        self.assertEqual((run.wait(30), run.stdout.read()), (130, b""))

    def test_a_rotated_file_is_drained_and_sigterm_gives_the_report(self):
        log = self.folder / "train.log"
        old = self.enterContext(log.open("wb", buffering=0))
        run = self.start("extract", "--follow", log.name, "-e", "load %{s:t}", "-f", "json")
        old.write(b"load 1\n")
        self.expect(run.stdout.fileno(), b'"value": 1,')
        log.rename(self.folder / "train.log.1")
        new = self.enterContext(log.open("wb", buffering=0))
        old.write(b"load 2")
        time.sleep(0.25)
        for file, text, value in [(old, b"0\n", 20), (new, b"load 3\n", 3), (old, b"load 4\n", 4)]:
            file.write(text)
            self.expect(run.stdout.fileno(), b'"value": %d,' % value)
        run.terminate()
        self.assertEqual(run.wait(30), 130)
        self.assertIn(b'"partial": true', run.stdout.read())

    def test_an_interrupt_prints_the_report_so_far(self):
        run = self.start()
        run.stdin.write(batch(0) * 20_000 + b"Node conv1 (task 0) time = 9")
        run.send_signal(signal.SIGINT)
        self.assertEqual(run.wait(30), 130)
        self.assertIn(b"(partial)", run.stdout.read())

    def test_colour_only_on_a_terminal_and_never_with_no_color(self):
        for no_color, coloured in [("", True), ("1", False)]:
            ours, theirs = self.terminal()
            self.start(SAMPLES / "gids.log", stdout=theirs, env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color})
            self.assertEqual(b"\x1b[" in self.expect(ours, b"Warm-up"), coloured)

    def test_progress_shows_on_a_terminal_after_a_second(self):
        ours, theirs = self.terminal()
        self.start(stderr=theirs, env={**os.environ, "TERM": "xterm"}).stdin.write(batch(0))
        self.expect(ours, b"MB, 0 of 1 files")

    @needs("tmux")
    def test_the_table_redraws_in_tmux(self):
        def tmux(*words):
            return subprocess.run(
                ["tmux", "-S", self.folder / "socket", *words], cwd=self.folder, capture_output=True, text=True
            ).stdout

        def screen_with(text):
            for _ in range(300):
                if text in (screen := tmux("capture-pane", "-p")):
                    return screen
                time.sleep(0.1)
            self.fail(f"{text} never showed: {screen}")

        self.write("train.log", batch(0, 11))
        self.addCleanup(tmux, "kill-server")
        tmux(
            "new-session",
            "-d",
            "-x",
            "100",
            "-y",
            "40",
            "bash",
            "-c",
            f"trap : INT; '{PROGRAM}' --follow train.log; echo exit $?; sleep 60",
        )
        screen_with("11.000 ms")
        with (self.folder / "train.log").open("ab") as more:
            more.write(batch(1, 12))
        self.assertEqual(screen_with("23.000 ms").count("Time by kind"), 1)
        tmux("send-keys", "C-c")
        self.assertIn("(partial)", screen_with("exit 130"))
