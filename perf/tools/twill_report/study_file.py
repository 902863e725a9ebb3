"""Reads the CSV files that `twill study` writes, and other programs' rows in the columns of P3."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

import pandas as pd

KNOWN_SCHEMAS = ("1",)
NAMES = ("problem", "application", "platform", "date", "unit", "backend", "precision")
POSITIVE = (
    "fom",
    "median_seconds",
    "ranks",
    "threads",
    "memory_bytes",
    "fma_peak_gflops",
    "triad_gbytes_per_second",
)
MAY_BE_EMPTY = ("ceiling_share", "messages_per_rank")
COLUMNS = (*NAMES, "versions", *POSITIVE, *MAY_BE_EMPTY, "flops", "schema")
# What `twill study --profile` adds to a row's details.
COUNTS = ("launches", "host_waits", "device_host_bytes", "filled")
MODEL_DELAYS = ("model_launch_seconds", "model_wait_seconds")
MODEL_RATES = ("model_flops_per_second", "model_memory_bytes_per_second", "model_link_bytes_per_second")
PROFILED = (*COUNTS, *MODEL_DELAYS, *MODEL_RATES)
# What the P3 Analysis Library asks of any program. Its fifth column, the date, may be missing.
P3_COLUMNS = ("problem", "application", "platform", "fom")


class InputError(Exception):
    """Its message names the file, and the line where there is one."""


def records_of(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each record that holds something."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not UTF-8 text; save it as CSV in UTF-8") from error
    # Spreadsheets in many countries save with semicolons and decimal commas.
    header = re.search(r"problem\W*?([,;\t])", text, re.IGNORECASE)
    separator = header[1] if header else ","
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for record in reader:
            # XML has no place for control characters.
            cells = [re.sub(r"[\x00-\x1f\ufeff]", " ", cell).strip() for cell in record]
            if separator != ",":
                cells = [re.sub(r"^(\d+),(\d+(?:[eE][-+]?\d+)?)$", r"\1.\2", cell) for cell in cells]
            if any(cells) and not cells[0].startswith(("#", "sep=")):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: {error}") from error


def number_in(row: dict[str, str], column: str, place: str) -> float:
    cell = row[column]
    if not cell and column in MAY_BE_EMPTY:
        return math.nan
    try:
        number = float(cell)
    except ValueError:
        number = math.nan
    is_positive = column in (*POSITIVE, *MODEL_RATES)
    if not 0 <= number < math.inf or (number == 0 and is_positive):
        least = "above 0" if is_positive else "of 0 or more"
        raise InputError(f"{place}: {column} must be a number {least}, and is '{cell}'")
    return number


def check_schema(row: dict[str, str], place: str) -> None:
    if re.sub(r"\.0*$", "", row["schema"]) not in KNOWN_SCHEMAS:
        raise InputError(
            f"{place}: has schema '{row['schema']}', and this report knows only {', '.join(KNOWN_SCHEMAS)};"
            " use the report of the Twill that wrote it"
        )


def study_row(row: dict[str, str], place: str) -> dict[str, str | float]:
    details = dict(re.findall(r"(?:^| )(\w+)=(\S+)", row.get("details", "")))
    parsed: dict[str, str | float] = {column: row[column] for column in (*NAMES, "versions")}
    for name in ("label", "machine"):
        parsed[name] = re.sub(r"[\x00-\x1f]", " ", unquote(details.get(name, "")))
    # A user's own study may have details of the same names, but hardly all of them.
    is_profiled = details.keys() >= set(COUNTS)
    for name in PROFILED:
        parsed[name] = number_in(details, name, place) if is_profiled and name in details else math.nan
    return parsed | {column: number_in(row, column, place) for column in (*POSITIVE, *MAY_BE_EMPTY, "flops")}


def other_programs_row(row: dict[str, str], place: str) -> dict[str, str | float]:
    if re.fullmatch(r"twill(-.*)?", row["application"]):
        raise InputError(f"{place}: is a row of Twill's, but lacks the schema that `twill study --csv` writes")
    parsed: dict[str, str | float] = dict.fromkeys((*POSITIVE, *MAY_BE_EMPTY, *PROFILED, "flops"), math.nan)
    parsed |= {column: row.get(column, "") for column in (*NAMES, "versions")} | {"machine": ""}
    return parsed | {"label": "", "fom": number_in(row, "fom", place), "precision": row.get("precision") or "double"}


def rows_of(path: Path) -> list[dict[str, str | float]]:
    records = list(records_of(path))
    if not records:
        raise InputError(f"{path}: is empty")
    # Titles may come before the header, and files that were joined each bring their own.
    words = [{cell.lower() for cell in cells} for _, cells in records]
    start = next((i for i, cells in enumerate(words) if cells & {"schema", "problem"}), 0)
    is_header = [i == start or cells >= set(P3_COLUMNS) for i, cells in enumerate(words)]
    rows = []
    header: list[str] = []
    for (line, cells), starts_file in zip(records[start:], is_header[start:], strict=True):
        place = f"{path}:{line}"
        if starts_file:
            header = [cell.lower() for cell in cells]
            continue
        is_in_p3_columns = len(cells) in (4, 5) and tuple(header[:4]) == P3_COLUMNS and len(cells) <= len(header)
        if len(cells) != len(header) and not is_in_p3_columns:
            raise InputError(f"{place}: has {len(cells)} cells, and the header has {len(header)}")
        row = dict(zip(header, cells, strict=False))
        is_from_study = bool(row.get("schema"))
        if is_from_study:
            check_schema(row, place)
        if missing := [column for column in (COLUMNS if is_from_study else P3_COLUMNS) if column not in header]:
            raise InputError(f"{path}: lacks columns that `twill study --csv` writes: {', '.join(missing)}")
        if repeated := [column for column in COLUMNS if header.count(column) > 1]:
            raise InputError(f"{path}: has more than one column {repeated[0]}")
        if empty := [column for column in (NAMES if is_from_study else P3_COLUMNS) if not row[column]]:
            raise InputError(f"{place}: {empty[0]} is empty")
        rows.append((study_row if is_from_study else other_programs_row)(row, place) | {"file": str(path)})
    if not rows:
        raise InputError(f"{path}: has a header but no results")
    return rows


def read_studies(paths: Sequence[Path]) -> pd.DataFrame:
    """A row for each result, with the columns that the report derives."""
    rows = pd.DataFrame([row for path in paths for row in rows_of(path)])
    rows = rows.drop_duplicates([column for column in rows if column != "file"])
    suffix = (" (" + rows["precision"] + ")").where(rows["precision"] != "double", "")
    on_gpu = rows["backend"].str.lower().isin(["cuda", "hip", "sycl"])
    return rows.assign(
        solver=rows["problem"].str.replace(r"-.*", "", regex=True),
        family=rows["problem"].str.replace(r"-\d[\dx]*$", "", regex=True) + suffix,
        problem=rows["problem"] + suffix,
        is_peer=rows["messages_per_rank"].isna(),
        workers=rows["ranks"] * rows["threads"].mask(on_gpu, 1),
        layout=[
            "" if math.isnan(ranks) else f"{ranks:.0f} × {threads:.0f}"
            for ranks, threads in zip(rows["ranks"], rows["threads"], strict=True)
        ],
        version=rows["label"].where(rows["label"] != "", rows["file"]),
    ).reset_index(drop=True)
