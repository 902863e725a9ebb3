"""Runs ScaLAPACK's own test drivers through the drop-in on 4 ranks, with their own inputs or with larger ones."""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

from preloaded import run_preloaded

GRIDS = ["3", "2 1 4", "2 4 1"]


def routines(precision):
    """For each driver: the tests that pass with its own input, and the routines that Twill must have taken."""
    sy = "sy" if precision in "sd" else "he"
    products = ["gemm", "symm", "syrk", "trmm", "trsm"] + (["hemm", "herk"] if sy == "he" else [])
    return {
        f"PBLAS/{precision}pb3tst": (16, products),
        f"x{precision}sep": (108, [f"{sy}evx", f"{sy}evd"] + (["syev"] if sy == "sy" else [])),
        f"x{precision}gsep": (120, [f"{sy}gvx"]),
        f"x{precision}llt": (432, ["potrf", "potrs"]),
        f"x{precision}inv": (320, ["potri", "trtri"]),
        f"x{precision}{sy}evr": (136, [f"{sy}evr"]),
    }


def fitted(precision, sizes):
    """Sizes for single precision, made to fit in the 2 MB that most drivers have."""
    share = {"s": 1, "d": 0.68, "c": 0.68, "z": 0.46}[precision]
    return " ".join(str(int(int(size) * share)) for size in sizes.split())


def eigen_input(switch, sizes, size_for_subsets):
    def section(sizes, kinds, with_subsets):
        counted = [str(len(sizes.split())), sizes, "2", "'L' 'U'", *GRIDS, "7 32 16", str(len(kinds.split())), kinds]
        return ["' '", "'larger'", *counted, f"'{with_subsets}'", "50.0", "-1"]

    start = ["", "", "'larger'", "' '", "'out'", "6", "4", f"'{switch}'"]
    return [*start, *section(sizes, "8 9 10 21 22", "N"), *section(size_for_subsets, "8", "Y"), "' '", "'end'", "-1"]


def pblas_input(precision):
    start = ["'larger'", "' '", "'out'", "6", "F", "F", "0", "10", "16.0", "32", *GRIDS]
    scalars = ["2.0", "-3.0"] if precision in "sd" else ["(2.0, -1.0)", "(-3.0, 0.5)"]
    # Eight problems: DIAG, SIDE, TRANSA, TRANSB and UPLO, and then M, N and K.
    letters = [
        " ".join(f"'{letter}'" for letter in row) for row in ("N" * 8, "LR" * 4, "NNNNTCTC", "NTCNNTCN", "LLUU" * 2)
    ]
    sizes = ["270 140 201 90 150 270 66 130", "150 270 99 210 260 80 270 131", "280 100 150 270 70 190 140 132"]
    sizes = [fitted(precision, row) for row in sizes]
    operands = []
    for turn, blocks in enumerate(("7 32 16 1 64 5 32 9", "7 32 5 3 16 64 32 9", "7 32 11 2 8 13 32 9")):
        corner = " ".join(str(1 + turn * problem // 2) for problem in range(8))
        operands += [fitted(precision, "300 " * 8)] * 2 + [blocks] * 4 + [" ".join("0" * 8)] * 2 + [corner] * 2
    names = ["GEMM", "SYMM", "HEMM", "SYRK", "HERK", "TRMM", "TRSM"]
    chosen = [f"P{precision.upper()}{name}  T" for name in names if precision in "cz" or not name.startswith("HE")]
    return [*start, *scalars, "8", *letters, *sizes, *operands, *chosen]


def larger_inputs(driver, precision):
    """The name of the driver's input file, and the lines of each version of it."""
    start = ["'larger'", "' '", "'out'", "6"]
    if driver.endswith("pb3tst"):
        return f"P{precision.upper()}BLAS3TST.dat", [pblas_input(precision)]
    if driver.endswith("llt"):
        rest = [
            "2",
            fitted(precision, "200 730"),
            "3",
            "1 32 100",
            "2",
            fitted(precision, "3 150"),
            "1",
            "16",
            *GRIDS,
            "3.0",
            "F",
        ]
        return "LLT.dat", [[*start, f"'{triangle}'", *rest] for triangle in "LU"]
    if driver.endswith("inv"):
        return "INV.dat", [
            [*start, "4", "'UTR' 'LTR' 'UPD' 'LPD'", "2", fitted(precision, "200 600"), "2", "7 64", *GRIDS, "1.0"]
        ]
    if driver.endswith("evr"):
        return "SEPR.dat", [eigen_input("Y", "130 400", "150")]
    return "SEP.dat", [eigen_input("N", fitted(precision, "130 200"), fitted(precision, "150"))]


def counts(output):
    """How many tests passed, for each routine where the driver says, and how many failed or were skipped."""
    rows = re.findall(r"\|\s+P\w+\s+\d+\s+(\d+)\s+(\d+)\s+(\d+)", output)
    if rows:
        # The driver skips the letters that a routine does not take, such as C in a complex syrk.
        return [int(row[0]) for row in rows if row != ("0", "0", "0")], sum(int(row[1]) for row in rows)
    passed = re.findall(r"(\d+) tests completed and passed", output)
    others = re.findall(r"(\d+) tests (?:completed and failed|completed without|skipped)", output)
    return [int(count) for count in passed], sum(map(int, others))


def check(library, program, folder, expected, stems):
    output, taken = run_preloaded(library, "always", 4, [program], folder)
    passed, failed = counts(output)
    precision = program.name.lstrip("x")[0]
    took = {stem: taken.get(f"p{precision}{stem}", 0) for stem in stems}
    is_right = passed and min(passed) > 0 and failed == 0 and all(took.values()) and "*** ERROR" not in output
    is_right = is_right and expected in (None, *([passed[0]] if len(set(passed)) == 1 else []))
    print(f"{program.name}: {sum(passed)} passed, {failed} did not; Twill took {took}", flush=True)
    if not is_right:
        print(output[-6000:], f"FAILED: {program.name}", sep="\n")
    return bool(is_right)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("drivers", type=Path, help="the folder with xdsep")
    parser.add_argument("--larger", action="store_true")
    parser.add_argument("--precisions", default="sdcz")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path in options.drivers.rglob("*.dat"):
            shutil.copy(path, folder)
        # ScaLAPACK's own estimator of the condition may hang.
        llt = folder / "LLT.dat"
        llt.write_text(re.sub(r"(?m)^T(?=\s.*Test Cond)", "F", llt.read_text()))
        for precision in options.precisions:
            for driver, (expected, stems) in routines(precision).items():
                program = options.drivers.resolve() / driver
                if not options.larger:
                    results.append(check(options.library, program, folder, expected, stems))
                    continue
                file, versions = larger_inputs(driver, precision)
                for lines in versions:
                    (folder / file).write_text("\n".join(lines) + "\n")
                    results.append(check(options.library, program, folder, None, stems))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
