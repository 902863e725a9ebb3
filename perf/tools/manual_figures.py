"""Makes the speed tables of the README and of docs/results.md, and docs/speed.svg, from docs/study.csv.

A generated table stands between the lines `<!-- figures: NAME -->` and `<!-- end -->`.
"""

import argparse
import csv
import html
import math
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

Row = dict[str, str]

# Each solver at a small and a large size.
HEADLINES = {
    "multiply-square-1024": "Multiply, n = 1024",
    "multiply-square-4096": "Multiply, n = 4096",
    "cholesky-4096": "Cholesky, n = 4096",
    "eig-random-256": "All eigenpairs, n = 256",
    "eig-random-4000": "All eigenpairs, n = 4000",
    "eig-values-4000": "Eigenvalues alone, n = 4000",
    "eig-generalized-2000": "Generalized eigenpairs, n = 2000",
    "kron-paper-20x36x32x18x24x16": "Kronecker, six factors of 16 to 36",
    "kron-large-400x400x400": "Kronecker, three factors of 400",
    "helmholtz-jacobi-250": "Jacobi, 250² points",
    "helmholtz-jacobi-8000": "Jacobi, 8000² points",
    "helmholtz-direct-4097": "Poisson by sine transforms, 4097² points",
    "helmholtz-smooth-2d-4097": "Multigrid, 4097² points",
    "helmholtz-smooth-3d-257": "Multigrid, 257³ points",
    "kernel-fused-16000": "Kernel product, 16,000 points",
    "kernel-fit-1500": "Kernel fit, 1,500 points",
    "kernel-fit-16000": "Kernel fit, 16,000 points",
    "hierarchical-build-4096": "H-matrix build, 4,096 points",
    "hierarchical-build-100000": "H-matrix build, 100,000 points",
    "nested-products-2d-100000": "Nested bases, build and 20 products, 100,000 points",
    "portable-nbody": "The tutorial's n-body kernel",
}
SHOWN_DETAILS = {"iterations": "{:.0f} iterations", "megabytes": "{:.0f} MB", "arrays": "{:.1f} arrays"}


@dataclass
class Case:
    """Its first row is Twill's default, or the first of its variants."""

    name: str
    rows: list[Row]

    def speed_over(self, row: Row) -> float:
        return float(row["median_seconds"]) / float(self.rows[0]["median_seconds"])

    def peers(self) -> list[Row]:
        """The fastest first."""
        return sorted((row for row in self.rows if not row["messages_per_rank"]), key=self.speed_over)

    def variants(self) -> list[Row]:
        return [row for row in self.rows[1:] if row["messages_per_rank"]]

    def ratios(self, rows: Iterable[Row]) -> str:
        return ", ".join(f"{row['application'].removeprefix('twill-')} {self.speed_over(row):.2f}" for row in rows)

    def time(self) -> str:
        seconds = float(self.rows[0]["median_seconds"])
        return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def read_cases(path: Path) -> dict[str, Case]:
    cases: dict[str, Case] = {}
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            cases.setdefault(row["problem"], Case(row["problem"], [])).rows.append(row)
    if mixed := [name for name, case in cases.items() if len({row["date"] for row in case.rows}) > 1]:
        raise ValueError(f"{path} must hold exactly one run of each case, and has more of {', '.join(mixed)}")
    if missing := [name for name in HEADLINES if name not in cases]:
        raise ValueError(f"{path} is no whole study: it lacks {', '.join(missing)}")
    return cases


def markdown(heads: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    return "".join("| " + " | ".join(cells) + " |\n" for cells in (heads, ["---"] * len(heads), *lines))


def machine_table(cases: dict[str, Case]) -> str:
    """A line for each run, which names its cases by their first word."""
    runs: dict[str, list[Case]] = {}
    for case in cases.values():
        runs.setdefault(case.rows[0]["date"], []).append(case)
    ceilings = {
        "fma_peak_gflops": "FMA peak, GFLOP/s",
        "local_gemm_gflops": "Local gemm, GFLOP/s",
        "triad_gbytes_per_second": "Triad, GB/s",
    }
    heads = ("Cases", "Processor", "Ranks × threads", *ceilings.values(), "Versions")
    lines = []
    for run in runs.values():
        row = run[0].rows[0]
        names = ", ".join(dict.fromkeys(case.name.split("-")[0] for case in run))
        rates = (f"{float(row[key]):.0f}" for key in ceilings)
        lines.append((names, row["platform"], f"{row['ranks']} × {row['threads']}", *rates, row["versions"]))
    return markdown(heads, lines)


def headline_table(cases: dict[str, Case]) -> str:
    table = markdown(
        ("Work", "Twill", "Speed over each peer"),
        ((title, cases[name].time(), cases[name].ratios(cases[name].peers())) for name, title in HEADLINES.items()),
    )
    losses = [
        (f"`{case.name}`", case.time(), case.ratios(faster))
        for case in cases.values()
        if (faster := [peer for peer in case.peers() if case.speed_over(peer) < 0.995])
    ]
    heads = ("Every case that Twill loses", "Twill", "Speed over the faster peers")
    return table + ("\n" + markdown(heads, losses) if losses else "")


def case_line(case: Case) -> list[str]:
    first = case.rows[0]
    spread = (float(first["max_seconds"]) - float(first["min_seconds"])) / float(first["median_seconds"])
    details = dict(pair.split("=") for pair in first["details"].split())
    remarks = [form.format(float(details[key])) for key, form in SHOWN_DETAILS.items() if key in details]
    if first["ceiling_share"]:
        share = float(first["ceiling_share"])
        remarks.insert(0, f"{float(first['fom']):.3g} {first['unit']}, {share:.0%}{'*' if share > 1 else ''}")
    name = f"`{case.name}`" + ("" if first["application"] == "twill" else f", {first['application'][6:]}")
    times = [case.time(), f"{spread:.0%}" if spread else "one run", f"{float(first['error']):.0e}"]
    return [name, *times, ", ".join(remarks), case.ratios(case.peers()), case.ratios(case.variants())]


def solver_table(cases: dict[str, Case], solver: str) -> str:
    heads = ("Case", "Twill", "Spread", "Error", "Rate, or work", "Speed over peers", "Over its variants")
    return markdown(heads, (case_line(case) for name, case in cases.items() if name.startswith(solver + "-")))


def speed_chart(cases: dict[str, Case]) -> str:
    """A bar for each headline, to Twill's speed over its fastest peer on a scale of doublings."""
    even, doubling, step = 480, 90, 22
    bottom = step * len(HEADLINES) + 10
    parts = [f'<rect width="800" height="{bottom + 45}" fill="white"/>']
    for power in range(-2, 4):
        x = even + doubling * power
        parts.append(f'<path d="M{x} 5V{bottom}" stroke="{"#ddd" if power else "black"}"/>')
        parts.append(f'<text x="{x}" y="{bottom + 15}" text-anchor="middle">{2.0**power:g}</text>')
    for place, (name, title) in enumerate(HEADLINES.items()):
        for peer in cases[name].peers()[:1]:
            speed = cases[name].speed_over(peer)
            end, y = even + doubling * min(max(math.log2(speed), -2.3), 3.4), 10 + step * place
            colour = "#2c7bb6" if speed >= 1 else "#d7601c"
            parts.append(f'<path d="M{even} {y + 7}H{end:.0f}" stroke="{colour}" stroke-width="14"/>')
            parts.append(f'<text x="5" y="{y + 11}">{html.escape(title)}</text>')
            words = html.escape(f"{speed:.2f} {peer['application']}")
            parts.append(f'<text x="{max(even, end) + 5:.0f}" y="{y + 11}">{words}</text>')
    parts.append(f'<text x="{even}" y="{bottom + 35}" text-anchor="middle">Speed over the fastest peer</text>')
    start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 {bottom + 45}" width="800"'
    return "\n".join([start + ' font-family="sans-serif" font-size="12">', *parts, "</svg>\n"])


def with_tables(page: str, cases: dict[str, Case]) -> str:
    def table(found: re.Match[str]) -> str:
        make = {"machine": machine_table, "headlines": headline_table}.get(found[1])
        return f"<!-- figures: {found[1]} -->\n{make(cases) if make else solver_table(cases, found[1])}\n<!-- end -->"

    return re.sub(r"<!-- figures: (\w+) -->.*?<!-- end -->", table, page, flags=re.DOTALL)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the checkout")
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a file differs")
    arguments = parser.parse_args()
    root: Path = arguments.root
    try:
        cases = read_cases(root / "docs/study.csv")
    except (OSError, ValueError) as error:
        parser.exit(2, f"{error}\n")
    pages = (root / "README.md", root / "docs/results.md")
    wanted = {page: with_tables(page.read_text(encoding="utf-8"), cases) for page in pages}
    wanted[root / "docs/speed.svg"] = speed_chart(cases)
    stale = [path for path, text in wanted.items() if not path.exists() or path.read_text(encoding="utf-8") != text]
    for path in stale:
        if arguments.check:
            print(f"{path} differs from docs/study.csv; run ./run figures", file=sys.stderr)
        else:
            path.write_text(wanted[path], encoding="utf-8")
    return 1 if stale and arguments.check else 0


if __name__ == "__main__":
    sys.exit(main())
