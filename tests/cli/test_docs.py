"""Runs the docs' examples. In a `console` block, each `$` line must print the lines under it, where `...`
stands for any lines. A block whose first line is `# NAME.toml` is written to that file first."""

import json
import os
import re

from harness import PROGRAM, ROOT, Case

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Docs(Case):
    def test_examples(self):
        os.symlink(ROOT / "sample_logs", self.folder / "sample_logs")
        commands = 0
        for page in PAGES:
            for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
                if name := re.match(r"# (\S+\.toml)\n", block):
                    self.write(name[1], block)
                    self.call("parsers", "test", name[1])
                for command, shown in re.findall(
                    r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block * (language == "console"), re.M
                ):
                    with self.subTest(page=page.name, command=command):
                        lines = (
                            "(?:.*\n)*" if line == "..." else re.escape(line + "\n") for line in shown.splitlines()
                        )
                        self.assertRegex(self.shell(f"exec 2>&1; {command}").stdout, rf"\A{''.join(lines)}\Z")
                    commands += 1
        self.assertGreater(commands, 15)

    def test_the_example_of_the_library(self):
        page = (ROOT / "docs/library.md").read_text()
        self.assertIn((ROOT / "tests/system/embedding/slowest.cc").read_text(), page)
        log, shown = re.search(r"^\$ slowest (.*)\n([^`]*)```", page, re.M).groups()
        program = os.path.join(os.path.dirname(PROGRAM), "tests/slowest")
        self.assertEqual(self.shell(f"'{program}' '{ROOT / log}'").stdout, shown)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")

    def test_the_reference_has_every_key(self):
        reference = (ROOT / "docs/parser-reference.md").read_text()
        sources = "".join(path.read_text() for path in (ROOT / "src/parser").glob("*.cc"))
        keys = {
            key
            for allowed in re.findall(r"Allow\(\s*\{(.*?)\}\)", sources, re.S)
            for key in re.findall(r'"(\w+)"', allowed)
        }
        self.assertGreater(len(keys), 50)
        self.assertEqual([key for key in sorted(keys) if not re.search(rf"`\[*{key}(\.NAME)?\]*`", reference)], [])

    def test_the_table_of_formats_has_every_parser_and_metric(self):
        formats = (ROOT / "docs/formats.md").read_text()
        for parser in json.loads(self.call("parsers", "list", "-f", "json").stdout)["sections"][0]["rows"]:
            row = re.search(rf"^\| `{parser['name']}` .*", formats, re.M)
            self.assertTrue(row, parser["name"])
            where = (ROOT / "docs/traces.md").read_text() if parser["name"] == "kineto" else row[0]
            for metric in re.findall(r"\w+", "" if "(" in parser["metrics"] else parser["metrics"]):
                self.assertIn(f"`{metric}`", where, parser["name"])
