import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import manual_figures
from studies import row, text_of


def timed(application, problem, seconds):
    times = {"median_seconds": seconds, "min_seconds": 0.9 * seconds, "max_seconds": 1.2 * seconds}
    return row(application, "A", 50, problem=problem, error=1e-15, local_gemm_gflops=80, **times)


class ManualFigures(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        (self.root / "docs").mkdir()
        (self.root / "README.md").write_text("Before\n<!-- figures: headlines -->\nold\n<!-- end -->\nAfter\n")
        (self.root / "docs/results.md").write_text("<!-- figures: halo -->\n<!-- end -->\n")
        self.rows = [timed(who, name, s) for name in manual_figures.HEADLINES for who, s in (("twill", 2), ("peer", 3))]
        self.rows += [timed("twill", "halo-2d-9", 0.004), timed("peer", "halo-2d-9", 0.001)]

    def figures(self, *options):
        (self.root / "docs/study.csv").write_text(text_of(self.rows))
        command = [sys.executable, "-B", manual_figures.__file__, self.root, *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_tables_follow_the_study_and_show_every_loss(self):
        self.assertEqual(self.figures("--check").returncode, 1)
        self.assertEqual(self.figures().returncode, 0)
        readme = (self.root / "README.md").read_text(encoding="utf-8")
        self.assertRegex(readme, r"(?s)^Before\n.*\| Multiply, n = 1024 \| 2 s \| peer 1.50 \|.*After\n$")
        self.assertIn("| `halo-2d-9` | 4 ms | peer 0.25 |", readme)
        self.assertIn("| 4 ms | 30% | 1e-15 | 50 GFLOP/s, 50% |", (self.root / "docs/results.md").read_text("utf-8"))
        self.assertIn("1.50 peer", "".join(ElementTree.parse(self.root / "docs/speed.svg").getroot().itertext()))
        self.assertEqual(self.figures("--check").returncode, 0)

        self.rows[0]["median_seconds"] = 1
        self.assertIn("README.md differs", self.figures("--check").stderr)

    def test_each_run_names_its_machine_and_cases(self):
        (self.root / "docs/results.md").write_text("<!-- figures: machine -->\n<!-- end -->\n")
        for later in self.rows[-2:]:
            later.update(date="later", platform="B")
        self.assertEqual(self.figures().returncode, 0)
        page = (self.root / "docs/results.md").read_text("utf-8")
        self.assertRegex(page, r"\| multiply, .* \| A \|.*\n\| halo \| B \|")

    def test_every_case_is_there_from_one_run(self):
        self.rows[1]["date"] = "later"
        self.assertIn("exactly one run", self.figures().stderr)
        self.rows = self.rows[2:]
        self.assertIn("lacks multiply-square-1024", self.figures().stderr)
