"""What the report says, section by section."""

from collections.abc import Iterator

import pandas as pd

from . import metrics, plots
from .page import Page


def parts_of(table: pd.DataFrame, *keys: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each group's caption and rows."""
    for _, part in table.groupby(list(keys) if len(keys) > 1 else keys[0], sort=False):
        yield ", ".join(part[key].iloc[0] for key in keys), part


def platforms(page: Page, rows: pd.DataFrame) -> None:
    page.section("Platforms", "Each line is a way in which the study ran, with the highest ceilings that it measured.")
    ceilings = ["fma_peak_gflops", "triad_gbytes_per_second"]
    keys = ["platform", "backend", "layout", "precision", "versions"]
    table = metrics.twill_rows(rows).groupby(keys, sort=False)[ceilings].max().reset_index()
    page.table(
        table.rename(
            columns={"layout": "ranks × threads", ceilings[0]: "FMA peak, GFLOP/s", ceilings[1]: "triad, GB/s"}
        ),
        {"platform": "", "backend": "", "ranks × threads": "", "precision": ""}
        | {"FMA peak, GFLOP/s": ".0f", "triad, GB/s": ".0f", "versions": ""},
        is_folded=False,
    )


def peers(page: Page, rows: pd.DataFrame) -> None:
    page.section(
        "Twill against each peer",
        "Twill's speed over a peer's in the same run; above 1, Twill is faster. Repeated runs give their median."
        " A peer from another program or run meets Twill's fastest run on its platform.",
    )
    table = metrics.against_peers(rows)
    if table.empty:
        page.paragraph("The files hold no run with both Twill and a peer.")
        return
    for caption, part in parts_of(table, "platform"):
        names = list(part["problem"] + " / " + part["peer"])
        if part.duplicated(["problem", "peer", "layout"]).any():
            part = part.assign(layout=part["layout"] + ", " + part["version"])
        page.plot("peers", caption, plots.ratios(part, names, "Twill's speed over the peer"))
    page.table(
        table, {"platform": "", "problem": "", "peer": "", "layout": "", "version": "", "run": "", "speed": ".2f"}
    )


def changes(page: Page, rows: pd.DataFrame) -> None:
    page.section(
        "Changes between versions",
        "A version is a label from `twill study --label`, or else a file. Each is set beside the one before it, on the"
        " same platform, problem and layout; below 1, Twill has slowed down.",
    )
    table = metrics.changes(rows)
    if table.empty:
        page.paragraph("The files hold no problem that two versions ran in the same way.")
        return
    for caption, part in parts_of(table, "platform", "before", "version"):
        names = list(part["problem"] + " / " + part["application"])
        page.plot("changes", caption, plots.ratios(part, names, "speed over the version before"))
    formats = {"platform": "", "problem": "", "application": "", "layout": "", "before": "", "fom_before": ".4g"}
    formats |= {"version": "", "fom": ".4g", "speed": ".2f", "verdict": ""}
    slower = table[table["verdict"] == "slower"]
    if not slower.empty:
        page.paragraph("These are slower by more than a tenth:")
        page.table(slower, formats, is_folded=False)
    page.table(table, formats)


def every_case(page: Page, rows: pd.DataFrame) -> None:
    page.section(
        "Every case",
        "Each contender of each case, with Twill's variants and methods, over the fastest on as many cores.",
    )
    table = metrics.every_contender(rows)
    for caption, part in parts_of(table, "platform", "solver"):
        names = list(part["problem"] + " / " + part["application"])
        page.plot("cases", caption, plots.ratios(part, names, "speed over the fastest contender"))
    page.table(
        table,
        {"platform": "", "problem": "", "application": "", "layout": "", "median_seconds": ".3g"}
        | {"fom": ".4g", "unit": "", "speed": ".2f"},
    )


def rooflines(page: Page, rows: pd.DataFrame) -> None:
    page.section(
        "Rooflines",
        "Twill on the most cores or GPUs that a platform ran, under the measured triad bandwidth and FMA peak."
        " The bytes are the least that a problem must move, and not what a counter saw.",
    )
    table = metrics.roofline(metrics.newest(rows))
    if table.empty:
        page.paragraph("The files hold no case that counts Twill's own flops.")
    for caption, part in parts_of(table, "platform", "precision"):
        page.plot("roofline", caption, plots.roofline(part))


def efficiency(page: Page, rows: pd.DataFrame) -> None:
    page.section(
        "Application and architectural efficiency",
        "Each application's fastest run in its newest version, over the fastest of Twill and its peers on that"
        " platform, and over the roofline of that run. Cases without a peer have no application efficiency, and those"
        " whose flops are nominal have no architectural one.",
    )
    table = metrics.efficiencies(rows)
    formats = {"problem": "", "platform": "", "application": "", "layout": "", "fom": ".4g", "unit": ""}
    formats |= {"application_efficiency": ".0%", "architectural_efficiency": ".0%", "remark": ""}
    above = table[table["remark"] != ""]
    if not above.empty:
        page.paragraph(
            "These passed their ceiling, which is a measurement too. It was taken while the machine was slower, or"
            " with a triad that writes to memory, where the case only reads or fits in a cache. They count as 100% in"
            " the portability below."
        )
        page.table(above, formats, is_folded=False)
    page.table(table, formats)


def portability(page: Page, rows: pd.DataFrame) -> None:
    page.section(
        "Performance portability",
        "Pennycook's metric is the harmonic mean of an application's efficiencies over all the platforms on which a"
        " problem was solved, and 0 if the application is missing on one. In a cascade plot, a solid line is the"
        " efficiency on each platform, best first, and a dashed line is the metric over the platforms so far.",
    )
    if rows["platform"].nunique() == 1:
        page.paragraph("The files hold one platform, so the metric is the efficiency there.")
    table = metrics.efficiencies(rows)
    table = table.assign(architectural_efficiency=table["architectural_efficiency"].clip(upper=1))
    metric = table[["problem", "application"]].drop_duplicates()
    for kind in ("application", "architectural"):
        steps = metrics.cascades(table, f"{kind}_efficiency")
        last = steps.drop_duplicates(["problem", "application"], keep="last")
        metric = metric.merge(last[["problem", "application", "portability"]], how="left")
        metric = metric.rename(columns={"portability": f"by_{kind}_efficiency"})
        for caption, part in parts_of(steps, "solver"):
            page.plot("cascade", f"{caption}, {kind} efficiency", plots.cascades(part))
    page.table(
        metric.assign(platforms=metric["problem"].map(table.groupby("problem")["platform"].nunique())),
        {"problem": "", "application": "", "platforms": "d"}
        | {"by_application_efficiency": ".0%", "by_architectural_efficiency": ".0%"},
    )


def scaling(page: Page, table: pd.DataFrame, is_strong: bool) -> None:
    if table.empty:
        command = "twill-sweep" if is_strong else "twill-sweep --weak"
        page.paragraph(f"The files hold no such series. {command} measures one.")
        return
    for caption, part in parts_of(table, "platform", "solver"):
        page.plot("strong scaling" if is_strong else "weak scaling", caption, plots.scaling(part, is_strong))
    page.table(
        table.rename(columns={"workers": "cores or GPUs"}),
        {"platform": "", "problem": "", "cores or GPUs": ".0f", "layout": "", "speed_up": ".2f", "efficiency": ".0%"},
    )


def strong_scaling(page: Page, rows: pd.DataFrame) -> None:
    page.section("Strong scaling", "One problem on more and more cores or GPUs, each time in its fastest layout.")
    scaling(page, metrics.strong_scaling(metrics.newest(rows)), is_strong=True)


def weak_scaling(page: Page, rows: pd.DataFrame) -> None:
    page.section(
        "Weak scaling",
        "The rate of each core or GPU, on problems that give each the same work to within a fifth."
        " A line is named after its first problem.",
    )
    scaling(page, metrics.weak_scaling(metrics.newest(rows)), is_strong=False)


def ranks_against_threads(page: Page, rows: pd.DataFrame) -> None:
    page.section("Ranks against threads", "Each way to split the same cores, over the fastest way.")
    table = metrics.ranks_against_threads(metrics.newest(rows))
    if table.empty:
        page.paragraph("The files hold no problem with two splits of the same cores. twill-sweep measures them.")
        return
    for caption, part in parts_of(table.assign(size=table["cores"].map("{:.0f} cores".format)), "platform", "size"):
        plot = plots.ratios(part, list(part["problem"]), "speed over the fastest split")
        page.plot("ranks against threads", caption, plot)
    page.table(table, {"platform": "", "problem": "", "cores": ".0f", "layout": "", "speed": ".2f"})


def launches_and_waits(page: Page, rows: pd.DataFrame) -> None:
    page.section(
        "Launches and waits",
        "What would leave a device idle in one run, counted on the busiest rank. Filled is the share of the machine"
        " that a launch gives work to, averaged with its bytes or flops as the weight.",
    )
    table = metrics.counted(rows)
    if table.empty:
        page.paragraph("The files hold no counts. `twill study --profile` adds them.")
        return
    table = table.assign(counted_as=table["machine"].where(table["machine"] != "", table["platform"]))
    names = {"problem": "", "application": "", "counted_as": "", "layout": "", "version": ""}
    counts = {"launches": ",.0f", "host_waits": ",.0f", "device_host_bytes": ",.0f", "filled": ".2f"}
    page.table(table, {"platform": ""} | names | counts, is_folded=False)
    modelled = table.dropna(subset="bound")
    if modelled.empty:
        return
    page.paragraph(
        "The times below come from a model, and were not measured. Each is a lower bound from the counts and from the"
        " delays and rates in the machine's description."
    )
    column = "modelled lower bound, seconds"
    page.table(modelled.rename(columns={"bound": column}), names | {column: ".3g"}, is_folded=False)


def report_on(rows: pd.DataFrame) -> Page:
    page = Page("Twill: performance portability")
    for section in (
        platforms,
        peers,
        changes,
        every_case,
        rooflines,
        efficiency,
        portability,
        strong_scaling,
        weak_scaling,
        ranks_against_threads,
        launches_and_waits,
    ):
        section(page, rows)
    return page
