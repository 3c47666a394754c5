import os
import re
import subprocess
import unittest
from html.parser import HTMLParser

from harness import SAMPLES, SANITIZED, Case, gxm, needs

NAMES = [
    "</script><img/src=x/onerror=document.title='run'>",
    "a|b",
    "=cmd()",
    "-1.5",
    "*[x](y)*",
    "bell\a\x1b]0;title\a\u009b31m",
]
LOG = "".join(
    f"Executing batch number {batch}\n"
    + "".join(f"Node {name} (task 0) time = {i + batch + 1} ms\n" for i, name in enumerate(NAMES))
    for batch in range(3)
)
BY_LAYER = ("-m", "layer_time", "--by", "layer")


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))


class Escaping(Case):
    def test_spreadsheets(self):
        self.assertLessEqual({"'=cmd()", "-1.5", "a|b"}, {row["layer"] for row in self.rows(*BY_LAYER, stdin=LOG)})
        self.assertEqual(self.rows("-e", "%{number:n}", stdin="-2\n")[0]["sum"], "-2")

    def test_markdown(self):
        text = self.call(*BY_LAYER, "-f", "markdown", stdin=LOG).stdout
        self.assertNotRegex(text, r"<|[^\\]\[")
        self.assertEqual(
            len({len(re.findall(r"(?<!\\)\|", line)) for line in text.splitlines() if line.startswith("|")}), 1
        )

    def test_terminals(self):
        for form in ("table", "csv", "markdown", "html"):
            done = self.call(*BY_LAYER, "-f", form, stdin=LOG + "Node \x07 (task 0) ti\n")
            self.assertNotRegex(done.stdout + done.stderr, "[\x07\x1b\x9b]")

    def test_pages_hold_no_tag_from_the_log_and_load_nothing(self):
        tags = Tags(self.call("-f", "html", stdin=LOG).stdout).tags
        self.assertEqual([tag for tag, _ in tags if tag in ("script", "img", "link", "a")], ["script"])
        self.assertFalse([name for _, attributes in tags for name in attributes if name in ("src", "href", "onerror")])


class Pages(Case):
    def titles(self, *arguments, **options):
        page = self.call(*arguments, "-f", "html", **options).stdout
        return [attributes["aria-label"] for tag, attributes in Tags(page).tags if tag == "svg"]

    def test_charts(self):
        self.assertEqual(self.titles(SAMPLES / "gxm-resnet50.log"), ["Time per batch by kind", "Time by kind and pass"])
        self.assertEqual(
            self.titles(SAMPLES / "torchrun-2-ranks.log"),
            ["Step time and the wait for data (rank 0)", "Batches side by side"],
        )
        self.assertIn(
            "Time by kind and pass", self.titles("diff", SAMPLES / "gxm-resnet50.log", "-", stdin=gxm("--seed", 2))
        )

    @unittest.skipIf(SANITIZED, "takes minutes there")
    def test_a_million_batches_stay_small_and_keep_their_spike(self):
        log = "".join(f"step {n} {900 if n == 654_321 else 10}\n" for n in range(1_000_000))
        page = self.call("-e", "step %{int:batch} %{ms:step_time}", "-f", "html", stdin=log).stdout
        self.assertLess(len(page), 2_000_000)
        self.assertIn("slowest batch: 900.000 ms", page)

    @needs("chromium")
    def test_tables_sort_in_a_browser(self):
        click = """<script>[...document.querySelectorAll("th")].find(h => h.textContent == "sum").click();
                   document.title += " | " + document.querySelector("tbody td").textContent;</script>"""
        log = LOG.replace("= 4 ms", "= 4000 ms", 1)
        self.write("page.html", self.call(*BY_LAYER, "-f", "html", stdin=log).stdout.replace("</body>", click))
        options = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            f"--user-data-dir={self.folder}/profile",
            "--dump-dom",
        ]
        options += ["--no-sandbox"] if os.geteuid() == 0 else []
        dom = subprocess.run(
            ["chromium", *options, (self.folder / "page.html").as_uri()],
            capture_output=True,
            text=True,
            timeout=100,
            check=True,
        ).stdout
        self.assertIn("<title>stdin: gxm, 3 batches | -1.5</title>", dom)
