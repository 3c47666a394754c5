import re
import unittest

from harness import ROOT


class Layers(unittest.TestCase):
    def test_includes_run_one_way(self):
        order = re.search(r"set\(layers (.*)\)", (ROOT / "src/CMakeLists.txt").read_text())[1].split() + ["cli"]
        self.assertEqual(set(order), {path.name for path in (ROOT / "src").iterdir() if path.is_dir()})
        for path in (ROOT / "src").glob("*/**/*.[ch]*"):
            allowed = ["batchtime", *order[: order.index(path.relative_to(ROOT / "src").parts[0]) + 1]]
            for layer in re.findall(r'#include "(\w+)/', path.read_text()):
                self.assertIn(layer, allowed, path)
