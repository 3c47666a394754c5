"""Runs the program as a user does, each test in a folder of its own."""

import csv
import functools
import io
import json
import os
import subprocess
import sys
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "sample_logs"
DATA = ROOT / "tests/data"
PROGRAM = os.environ.get("BATCHTIME", str(ROOT / "build/batchtime"))
SANITIZED = bool(os.environ.get("BATCHTIME_SANITIZE"))


@functools.cache
def gxm(*options):
    generator = ROOT / "tests/tools/gen_gxm.py"
    return subprocess.run([sys.executable, generator, *map(str, options)], check=True, capture_output=True).stdout


def needs(program):
    """Skips a test whose program is missing, except in CI, where that is a failure."""
    present = any(Path(folder, program).exists() for folder in os.get_exec_path())
    return unittest.skipUnless(present or os.environ.get("BATCHTIME_TEST_EVERYTHING"), f"needs {program}")


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def call(self, *arguments, stdin=b"", status=0, **options):
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            timeout=120,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            **options,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        self.assertEqual(done.returncode, status, f"{arguments}: {done.stderr}")
        return done

    def shell(self, script, status=0):
        path = f"{Path(PROGRAM).parent}:{ROOT / 'scripts'}:{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=self.folder,
            capture_output=True,
            text=True,
            env={**os.environ, "PATH": path, "BATCHTIME": PROGRAM},
            stdin=subprocess.DEVNULL,
            timeout=120,
        )
        self.assertEqual(done.returncode, status, f"{script}: {done.stderr}")
        return done

    def value(self, *arguments, **options):
        return Decimal(self.call(*arguments, "--value", **options).stdout)

    def rows(self, *arguments, **options):
        return list(csv.DictReader(io.StringIO(self.call(*arguments, "-f", "csv", **options).stdout)))

    def json(self, *arguments, **options):
        return json.loads(self.call(*arguments, "-f", "json", **options).stdout, parse_float=Decimal)

    def warnings(self, *arguments, **options):
        return {entry["kind"]: entry for entry in self.json(*arguments, **options)["diagnostics"]}

    def refused(self, *arguments, saying, status=2, **options):
        self.assertRegex(self.call(*arguments, status=status, **options).stderr, saying)
