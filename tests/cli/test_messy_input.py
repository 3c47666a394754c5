import bz2
import gzip
import io
import lzma
import os
import re
import subprocess
import tarfile
from decimal import Decimal

from harness import SAMPLES, Case, gxm

TIME = ("-e", r"(?P<name>\S+) took %{duration:t}", "--unit", "ms")


def each_line(text, before=b"", after=b""):
    return b"".join(before + line + after + b"\n" for line in text.splitlines())


VARIANTS = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "utf-16": lambda text: text.replace(b"\n", b"\r\n").decode().encode("utf-16"),
    "utf-16 big-endian": lambda text: b"\xfe\xff" + text.decode().encode("utf-16-be"),
    "no final newline": lambda text: text.rstrip(),
    "blank lines": lambda text: text.replace(b"\n", b"\n\n \n"),
    "indented": lambda text: each_line(text, b"    ", b" \t"),
    "tabs as spaces": lambda text: text.expandtabs(),
    "web page": lambda text: b"Caf\xe9 results ${ page }\n\n" + text + b'\nCopyright 2026 "us {\n',
    "gzip members": lambda text: gzip.compress(text[:333]) + gzip.compress(text[333:]) + b"\0" * 9,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": lambda text: subprocess.run(["zstd"], input=text, capture_output=True, check=True).stdout,
    "zstd with a long window": lambda text: subprocess.check_output(["zstd", "--long=30"], input=text) + b"\0" * 9,
}
LINE_VARIANTS = {
    "nul runs": lambda text: text.replace(b"\n", b"\n" + b"\0" * 5000, 3),
    "colour": lambda text: re.sub(rb"(\d+\.\d+)", b"\x1b[1;32m\\1\x1b[0m", text),
    "progress bars": lambda text: each_line(text, b" 10%|\xe2\x96    | 3/30 [00:00<00:00, 49.84it/s]\r     \r"),
    "no-break spaces": lambda text: re.sub(r"(?<!\d) ", "\u00a0", text.decode()).encode(),
    "kubernetes": lambda text: each_line(text, b"2027-01-01T05:21:15.123456789Z stdout F "),
    "ts": lambda text: each_line(text, b"Jan 01 05:21:15 "),
    "pdsh": lambda text: each_line(text, b"node-07: "),
    "srun": lambda text: each_line(text, b"  3: "),
    "mpirun": lambda text: each_line(text, b"[1,3]<stdout>:"),
    "torchrun": lambda text: each_line(text, b"[default3]:"),
    "ray": lambda text: each_line(text, b"\x1b[36m(RayTrainWorker pid=3, ip=10.0.0.1)\x1b[0m "),
    "ci and srun": lambda text: each_line(text, b"2027-01-01T05:21:15.1234567Z 3: "),
}


class SameAsClean(Case):
    def report(self, text):
        return [{**row, "rank": ""} for row in self.rows("-q", stdin=text)]

    def check(self, clean, variants):
        wanted = self.report(clean)
        for name, change in variants.items():
            with self.subTest(variant=name, start=clean[:40]):
                self.assertEqual(self.report(change(clean)), wanted)

    def test_logs_and_tables(self):
        self.check(gxm("--model", "lenet"), VARIANTS | LINE_VARIANTS)
        for name in ("gids.log", "onednn.log", "imagenet.log", "profiler-table.log"):
            self.check((SAMPLES / name).read_bytes(), VARIANTS | LINE_VARIANTS)

    def test_json(self):
        self.check((SAMPLES / "hyperfine.json").read_bytes(), VARIANTS)
        self.check(gzip.decompress((SAMPLES / "profiler-trace.json.gz").read_bytes()), VARIANTS)

    def test_parser_files_and_summaries(self):
        log = gxm("--model", "lenet")
        wanted = self.call("--save", "summary", stdin=log).stdout
        for name in ("crlf", "byte-order mark", "utf-16", "no final newline", "gzip members"):
            with self.subTest(variant=name):
                self.write("mine.toml", VARIANTS[name](self.call("parsers", "show", "gxm").stdout.encode()))
                self.assertEqual(self.call("-p", "mine.toml", stdin=log).stdout, wanted)
                self.assertEqual(self.call(stdin=VARIANTS[name]((self.folder / "summary").read_bytes())).stdout, wanted)

    def test_names_in_any_script(self):
        rows = self.rows(
            *TIME, "--by", "name", stdin=b"caf\xe9 took 1 \xb5s\n" + "café took 2 μs\n層 took 3 µs\n".encode()
        )
        self.assertEqual([(row["name"], row["sum"]) for row in rows], [("café", "0.003"), ("層", "0.003")])

    def test_pipes_paths_and_locales(self):
        self.write("my run/a b.log", "x took 1.5 ms\n")
        pattern = "-e 'took %{ms:t}' --unit ms --value"
        done = self.shell(
            f"mkfifo pipe; cat my*/* > pipe & batchtime pipe {pattern}; batchtime <(gzip < my*/*) {pattern};"
            f"LC_ALL=de_DE.UTF-8 batchtime 'my run' {pattern}"
        )
        self.assertEqual(done.stdout, "1.5\n" * 3)

    def test_commas_are_read_rightly_or_refused(self):
        self.assertEqual(self.value(*TIME, stdin="a took 1,5 ms\na took 1,000.25 ms\n"), Decimal("1001.75"))
        self.refused(*TIME, stdin="a took 1 ms\na took 1,234 ms\n", saying="stdin:2: .*thousands.*--decimal-mark")
        self.assertEqual(self.value(*TIME, "--decimal-mark", ".", stdin="a took 1,234 ms\n"), 1234)
        self.assertEqual(self.value(*TIME, "--decimal-mark", ",", stdin="a took 1,234 ms\n"), Decimal("1.234"))


class Damage(Case):
    NODE = "Node conv1 (task 0) time = 1.000000 ms\n"

    def test_spliced_lines_are_reported_with_their_place(self):
        for spliced in (
            "Node conv1 (task 0) time = 1.0" + self.NODE,
            self.NODE.strip() + self.NODE,
            "Node conv1 (task 0) tiglobal sgd time: 1 ms\n",
        ):
            self.assertEqual(self.warnings(stdin=self.NODE * 2 + spliced)["damaged_line"]["line"], 3)

    def test_an_unterminated_line_counts(self):
        self.assertEqual(self.warnings(stdin=self.NODE.strip()), {})
        done = self.call("-e", "t=%{s:t}", "--value", stdin="t=1\nt=2.5")
        self.assertEqual(done.stdout, "3.5\n")
        self.assertIn("stdin:2: a value touches the end", done.stderr)

    def test_a_cut_archive_keeps_its_complete_samples(self):
        log = gxm("--batches", 40)
        for compress in (gzip.compress, lzma.compress, VARIANTS["zstd"]):
            packed = compress(log)
            report = self.json("-m", "layer_time", "--by", "batch", stdin=packed[: len(packed) * 2 // 3])
            self.assertTrue(report["partial"])
            kept = report["sections"][0]["rows"][:-1]
            self.assertGreater(len(kept), 10)
            self.assertEqual(
                kept, self.json("-m", "layer_time", "--by", "batch", stdin=log)["sections"][0]["rows"][: len(kept)]
            )

    def test_a_tar_without_a_magic_is_still_several_files(self):
        self.write("a.log", self.NODE)
        self.write("b.log", self.NODE)
        self.shell("tar --format=v7 -cf old.tar a.log b.log")
        sources = [row["source"] for row in self.rows("old.tar", "-m", "layer_time")]
        self.assertEqual(sources, ["old.tar/a.log", "old.tar/b.log"])

    def test_corrupt_data_is_refused(self):
        packed = bytearray(gzip.compress(self.NODE.encode(), compresslevel=0))
        packed[packed.index(b"1.0")] = ord("7")
        self.refused(stdin=bytes(packed), saying="damaged gzip data")

    def test_the_first_timing_may_come_late(self):
        self.assertEqual(self.value("-m", "layer_time", stdin="starting up\n" * 400_000 + self.NODE), Decimal("0.001"))


class ManyFiles(Case):
    def setUp(self):
        super().setUp()
        for rank in range(12):
            self.write(f"job/node{rank // 4}/rank{rank:03}.log", gxm("--model", "lenet", "--seed", rank % 3))
        self.write("job/README", "about this job\n")

    def test_folders_archives_and_lists_agree(self):
        question = ("--path-labels", r"rank(?P<rank>\d+)", "-m", "layer_time", "--by", "kind", "-q")
        wanted = self.rows("job", *question, "-j", 1)
        self.assertEqual([row["rank"] for row in wanted if row["kind"] == "fc"], [str(rank) for rank in range(12)])
        self.assertNotIn("source", wanted[0])
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            archive.add(self.folder / "job", "job")
        paths = sorted((str(path) for path in self.folder.glob("job/*/*")), reverse=True)
        self.assertEqual(self.rows(*question, stdin=packed.getvalue()), wanted)
        self.assertEqual(self.rows("--files-from", "-", *question, "-j", 5, stdin="\r\n".join(paths)), wanted)

    def test_unrecognised_files_are_counted_and_unreadable_ones_named(self):
        self.assertEqual(self.warnings("job")["skipped_file"]["file"], "job/README")
        os.symlink("gone", self.folder / "job/broken.log")
        self.refused("job/broken.log", saying="job/broken.log: cannot open")

    def test_links_neither_loop_nor_count_twice(self):
        os.symlink("..", self.folder / "job/node0/up")
        os.symlink("self", self.folder / "job/self")
        os.symlink("rank000.log", self.folder / "job/node0/latest.log")
        self.assertEqual(len(self.rows("job", "job/node1/rank004.log", "-m", "layer_time")), 12)

    def test_few_open_files_suffice(self):
        self.assertIn("12 files", self.shell("ulimit -n 12; batchtime job -q -j 4").stdout)
