"""Nothing that a user has is destroyed, whatever is named as an output and however the process ends."""

import os
import signal
import subprocess
import time

from harness import PROGRAM, Case

PATTERN = "load %{duration:t}"
ASK = f"batchtime a.log -e '{PATTERN}' --value"


class Files(Case):
    def setUp(self):
        super().setUp()
        self.write("a.log", "load 2 s\n")

    def test_the_name_of_a_descriptor_writes_to_the_descriptor(self):
        os.symlink("/dev/stderr", self.folder / "errors")
        for target, number in [("/dev/stderr", 2), ("/dev/fd/1", 1), ("/proc/self/fd/7", 7), ("errors", 2)]:
            with self.subTest(target):
                self.shell(f"{{ echo old >&{number}; {ASK} -o {target}; echo new >&{number}; }} {number}>job.log")
                self.assertEqual(self.read("job.log"), "old\n2\nnew\n")

    def test_a_descriptor_of_another_process_is_appended_to(self):
        self.shell(f"exec 7>>job.log; echo old >&7; {ASK} -o /proc/$$/fd/7; echo new >&7")
        self.assertEqual(self.read("job.log"), "old\n2\nnew\n")

    def test_a_descriptor_that_is_not_open_is_refused(self):
        self.refused("a.log", "-e", PATTERN, "--save", "/dev/fd/3", saying="Bad file descriptor")

    def test_a_dangling_link_gets_its_target(self):
        os.symlink("runs/7.txt", self.folder / "latest")
        (self.folder / "runs").mkdir()
        self.shell(f"{ASK} -o latest")
        self.assertTrue((self.folder / "latest").is_symlink())
        self.assertEqual(self.read("runs/7.txt"), "2\n")

    def test_two_outputs_need_two_files(self):
        self.refused("a.log", "-e", PATTERN, "-o", "x", "--save", "./x", saying="the same file")
        self.assertEqual(os.listdir(self.folder), ["a.log"])

    def test_the_file_behind_standard_output_is_no_input(self):
        self.write("d/a.log", "load 2 s\n" * 50_000)
        extract = f"ulimit -f 20000; batchtime extract -e '{PATTERN}'"
        self.assertEqual(self.shell(f"{extract} d > d/z.csv; wc -l < d/z.csv").stdout, "50001\n")
        self.assertIn("d/z.csv: skipped, since the output", self.shell(f"{extract} d >> d/z.csv").stderr)
        for name in ("a.log", "< a.log"):
            self.assertIn("cannot be an input", self.shell(f"{extract} {name} >> a.log", status=2).stderr)
        self.assertEqual(self.read("a.log"), "load 2 s\n")

    def test_a_dangling_link_in_a_folder_is_counted(self):
        os.symlink("gone", self.folder / "latest")
        os.symlink("a.log/below", self.folder / "other")
        self.assertEqual(self.warnings(".", "-e", PATTERN)["dangling_link"]["count"], 2)

    def start_extract(self):
        run = self.enterContext(
            subprocess.Popen(
                [PROGRAM, "extract", "-e", PATTERN, "-o", "a.log"],
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        )
        run.stdin.write(b"load 1 s\n")
        run.stdin.flush()
        while not any(path.stat().st_size for path in self.folder.glob(".batchtime-*")):
            self.assertIsNone(run.poll())
            time.sleep(0.01)
        return run

    def test_a_signal_leaves_the_old_file_and_no_temporary_one(self):
        for number, status in [(signal.SIGTERM, 130), (signal.SIGINT, 130), (signal.SIGHUP, -signal.SIGHUP)]:
            with self.subTest(number):
                run = self.start_extract()
                run.send_signal(number)
                self.assertEqual(run.wait(30), status)
                self.assertEqual((os.listdir(self.folder), self.read("a.log")), (["a.log"], "load 2 s\n"))
