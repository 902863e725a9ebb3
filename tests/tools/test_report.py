import base64
import subprocess
import sys
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

from studies import HEADER, SWEEP, THREE_PLATFORMS, row, text_of
from twill_report import metrics
from twill_report.study_file import InputError, read_studies


class WithFiles(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def saved(self, content, name="study.csv"):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self.folder / name

    def read(self, rows):
        return read_studies([self.saved(text_of(rows))])


def column(table, key, value):
    return dict(zip(table[key], table[value].round(6), strict=True))


COUNTED = "launches=1000 host_waits=20 device_host_bytes=5000 filled=0.93"
MODELLED = (
    f"{COUNTED} model_launch_seconds=4e-06 model_wait_seconds=1e-05 model_flops_per_second=1e+08"
    " model_memory_bytes_per_second=1e+09 model_link_bytes_per_second=1e+07 machine=Big%20card"
)


class Metrics(WithFiles):
    def test_the_bound_is_the_longest_stream_of_work_plus_the_idle_time(self):
        rows = [
            row("twill", "A", 1, size=10, details=MODELLED),
            row("twill", "A", 2, size=100, details=MODELLED),
            row("twill", "A", 3, size=1000, details=MODELLED, ceiling_share=""),
            row("twill", "B", 4, details=COUNTED),
            row("twill", "C", 5, details="launches=3"),
        ]
        table = metrics.counted(self.read(rows))
        self.assertEqual(list(table["fom"]), [1, 2, 3, 4])
        self.assertEqual(column(table.dropna(subset="bound"), "fom", "bound"), {1: 0.0047, 2: 0.0107, 3: 0.0127})

    def test_peers_are_compared_within_a_run(self):
        table = metrics.against_peers(self.read([*THREE_PLATFORMS, row("twill", "B", 99, date="later")]))
        self.assertEqual(column(table, "platform", "speed"), {"A": 2, "B": 0.5})

    def test_runs_in_the_same_second_each_meet_their_own_peers(self):
        def run(ranks, twill, peer, **others):
            others |= {"date": "now"}
            return [row("twill", "A", twill, ranks=ranks, **others), row("peer", "A", peer, ranks=1, **others)]

        alike = [*run(1, 10, 5), *run(8, 60, 20, threads=2)]
        with_own_ceilings = [*run(1, 10, 5), *run(8, 60, 20, fma_peak_gflops=800)]
        for rows in (alike, with_own_ceilings, sorted(with_own_ceilings, key=lambda r: r["application"])):
            table = metrics.against_peers(self.read(rows))
            self.assertEqual(sorted(zip(table["layout"].str[0], table["speed"], strict=True)), [("1", 2), ("8", 3)])

    def test_another_programs_row_is_a_peer(self):
        own = text_of(SWEEP)
        line = "multiply-square-100,theirs,A,80,2025-05-05\n"
        header = "problem,application,platform,fom,date\n"
        for files in ([own, header + line], [own + line], [own + header + line], [own + line[:-1] + "," * 23]):
            rows = read_studies([self.saved(text, f"{i}.csv") for i, text in enumerate(files)])
            self.assertEqual(column(metrics.against_peers(rows), "peer", "speed"), {"theirs": 0.5})
            table = metrics.efficiencies(rows).dropna(subset="application_efficiency")
            self.assertEqual(column(table, "application", "application_efficiency"), {"twill": 0.5, "theirs": 1})

    def test_a_case_without_a_peer_has_no_application_efficiency(self):
        self.assertTrue(metrics.efficiencies(self.read(SWEEP))["application_efficiency"].isna().all())

    def test_a_slowdown_shows_between_files_and_between_labels(self):
        def version(fom, date, **others):
            return [row("twill", "A", fom, date=date, **others), row("peer", "A", 20, date=date, **others)]

        files = [self.saved(text_of(version(40, "2027")), "new.csv"), self.saved(text_of(version(80, "2026")))]
        labelled = [*version(80, "2026", details="label=main"), *version(40, "2026", details="x=1 label=my%20idea")]
        for rows, name in ((read_studies(files), str(files[0])), (self.read(labelled), "my idea")):
            self.assertEqual(column(metrics.changes(rows), "version", "speed"), {name: 0.5})
            self.assertEqual(list(metrics.changes(rows)["verdict"]), ["slower"])
            self.assertEqual(column(metrics.efficiencies(rows), "application", "application_efficiency")["twill"], 0.5)
            self.assertEqual(sorted(metrics.against_peers(rows)["speed"]), [2, 4])

    def test_portability_is_the_harmonic_mean_or_zero(self):
        efficiency = metrics.efficiencies(self.read(THREE_PLATFORMS))
        steps = metrics.cascades(efficiency, "application_efficiency")
        twill, peer = (steps[steps["application"] == name] for name in ("twill", "peer"))
        self.assertEqual(list(twill["efficiency"]), [1, 1, 0.5])
        self.assertEqual(list(twill["portability"]), [1, 1, 0.75])
        self.assertEqual(column(peer, "platform", "portability"), {"B": 1, "A": 0.666667, "C": 0})
        steps = metrics.cascades(efficiency, "architectural_efficiency")
        self.assertAlmostEqual(steps[steps["application"] == "twill"]["portability"].iloc[-1], 3 / (1.25 + 4 + 2.5))

    def test_precisions_are_different_problems(self):
        rows = [row("twill", "A", 10), row("peer", "A", 5), row("peer", "A", 20, precision="single")]
        self.assertEqual(list(metrics.efficiencies(self.read(rows))["application_efficiency"]), [1, 0.5, 1])

    def test_strong_scaling_takes_the_fastest_layout(self):
        table = metrics.strong_scaling(self.read(SWEEP))
        self.assertEqual(column(table, "workers", "speed_up"), {1: 1, 2: 1.8, 8: 4})
        self.assertEqual(column(table, "workers", "efficiency"), {1: 1, 2: 0.9, 8: 0.5})

    def test_gpus_scale_by_ranks(self):
        rows = [row("twill", "A", fom, ranks=ranks, threads=16, backend="Cuda") for ranks, fom in ((1, 10), (4, 30))]
        self.assertEqual(column(metrics.strong_scaling(self.read(rows)), "workers", "efficiency"), {1: 1, 4: 0.75})

    def test_weak_scaling_follows_equal_work(self):
        self.assertEqual(column(metrics.weak_scaling(self.read(SWEEP)), "workers", "efficiency"), {1: 1, 8: 0.75})

    def test_ranks_against_threads(self):
        table = metrics.ranks_against_threads(self.read(SWEEP))
        self.assertEqual(column(table, "layout", "speed"), {"2 × 1": 1, "1 × 2": 0.666667})

    def test_roofline_leaves_out_nominal_flops_and_partial_machines(self):
        table = metrics.roofline(self.read([*SWEEP, row("twill", "A", 9000, ranks=8, size=7, ceiling_share="")]))
        self.assertEqual(column(table, "fom", "intensity"), {40: 8.333333, 60: 16.666667})


class Files(WithFiles):
    def test_files_as_people_save_them(self):
        clean = text_of(THREE_PLATFORMS)
        wanted = self.read(THREE_PLATFORMS)
        with_commas = [
            {k: str(v).replace(".", ",") if isinstance(v, float) else v for k, v in r.items()} for r in THREE_PLATFORMS
        ]
        for name, content in {
            "Windows": "\ufeff" + clean.replace("\n", "\r\n"),
            "old Mac": clean.replace("\n", "\r"),
            "semicolons": "sep=;\n" + text_of(with_commas, delimiter=";"),
            "titled": "Our runs\n" + clean.replace("problem,application", "Problem,Application"),
            "tabs": text_of(THREE_PLATFORMS, delimiter="\t"),
            "joined": text_of(THREE_PLATFORMS[:2]) + "\n,,,\n" + text_of(THREE_PLATFORMS[2:]) + clean,
            "reordered": text_of(THREE_PLATFORMS, header=["note", *reversed(HEADER)]),
        }.items():
            with self.subTest(name):
                self.assertTrue(read_studies([self.saved(content)]).equals(wanted))

    def test_errors_name_the_cause(self):
        clean = text_of(THREE_PLATFORMS)
        for content, message in (
            (text_of([row("twill", "A", 1, schema=2)], header=HEADER[4:]), "study.csv:2: has schema '2'"),
            (text_of(THREE_PLATFORMS, header=HEADER[2:]), "lacks columns .*: problem, application$"),
            (text_of([row("twill", "A", 1, flops="many")]), "study.csv:2: flops must be a number .* 'many'"),
            (text_of([row("twill", "A", 1, flops="1,234")]), "flops must be a number .* '1,234'"),
            (text_of([row("twill", "A", 1, details=COUNTED + "x")]), "filled must be a number .* '0.93x'"),
            (text_of([row("twill", "A", 0)]), "fom must be a number above 0"),
            (text_of([row("twill", "", 1)]), "platform is empty"),
            (text_of(THREE_PLATFORMS, header=[*HEADER, "fom"]), "more than one column fom"),
            (clean[:-40], "study.csv:7: has 2\\d cells, and the header has 28"),
            (clean.encode("utf-16"), "is not UTF-8"),
            (clean + "multiply-square-9,twill,A,5,now", "study.csv:8: is a row of Twill's, but lacks the schema"),
            (text_of([]), "no results"),
            ("\n", "is empty"),
        ):
            with self.subTest(message), self.assertRaisesRegex(InputError, message):
                read_studies([self.saved(content)])


class PageParts(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.images, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "img":
            self.images.append(base64.b64decode(dict(attrs)["src"].removeprefix("data:image/svg+xml;base64,")))

    def handle_data(self, data):
        self.text += data


class Command(WithFiles):
    def report(self, *files):
        command = [sys.executable, "-W", "error::UserWarning", "-m", "twill_report", *files, "-o", self.folder / "out"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_the_page_holds_every_plot_and_keeps_text_as_text(self):
        odd = '_<script>"$\\frac$" & ../x'
        first = [*THREE_PLATFORMS, row("twill", odd, 5), row(odd, odd, 5)]
        done = self.report(self.saved(text_of(first)), self.saved(text_of(SWEEP), "sweep.csv"))
        self.assertEqual(done.returncode, 0, done.stderr)
        page = PageParts(self.folder / "out/index.html")
        self.assertIn(odd, page.text)
        self.assertFalse(page.tags & {"script", "link"})
        plots = list((self.folder / "out").glob("*.svg"))
        self.assertEqual(sorted(page.images), sorted(plot.read_bytes() for plot in plots))
        kinds = {plot.name.split("-")[0] for plot in plots}
        self.assertEqual(kinds, {"peers", "changes", "cases", "roofline", "cascade", "strong", "weak", "ranks"})
        cascade = ElementTree.parse(self.folder / "out/cascade-multiply-application-efficiency.svg")
        self.assertIn(odd, "".join(cascade.getroot().itertext()))

    def test_the_page_shows_every_case_and_explains_a_passed_ceiling(self):
        rows = [row("twill-cg", "A", 5, problem="helmholtz-solve-250"), row("twill", "A", 138)]
        other = self.saved("problem,application,platform,fom\nmultiply-square-100,theirs,A,69\n", "other.csv")
        slower = self.saved(text_of([row("twill-cg", "A", 2, problem="helmholtz-solve-250", date="2027")]), "new.csv")
        done = self.report(self.saved(text_of(rows)), other, slower)
        self.assertEqual(done.returncode, 0, done.stderr)
        text = PageParts(self.folder / "out/index.html").text
        for part in ("helmholtz-solve-250twill-cg", "138%above its ceiling", "another2.00", "0.40slower"):
            self.assertIn(part, text)
        self.assertEqual(text.count("138%"), text.count("138%above"))

    def test_the_page_shows_counts_and_marks_the_model(self):
        done = self.report(self.saved(text_of([row("twill", "A", 5, details=MODELLED)])))
        self.assertEqual(done.returncode, 0, done.stderr)
        measured, modelled = PageParts(self.folder / "out/index.html").text.split("come from a model")
        self.assertRegex(measured, "Big card.*1,000205,0000.93")
        self.assertNotIn("0.0107", measured)
        self.assertRegex(modelled, r"(?s)modelled lower bound.*0\.0107")

    def test_one_row_makes_a_page(self):
        for only in (row("twill", "NA", 5, ceiling_share=""), row("peer", "NA", 5)):
            done = self.report(self.saved(text_of([only])))
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn("NA", PageParts(self.folder / "out/index.html").text)

    def test_bad_input_exits_with_2_and_writes_nothing(self):
        done = self.report(self.saved(text_of(SWEEP)), self.folder / "absent.csv")
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, r"^twill-report: .*absent.csv: No such file or directory\n$")
        self.assertFalse((self.folder / "out").exists())
