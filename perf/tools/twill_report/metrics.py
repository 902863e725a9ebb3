"""The report's figures, as tables. A worker is a core, or on GPUs a rank."""

from collections.abc import Iterable

import pandas as pd

# How far the work of each worker may stray within a series of weak scaling.
WEAK_SLACK = 1.2
# Rates on shared machines move by about this factor between runs.
NOISE = 1.1
# What all rows of one run share. Two runs in the same second differ in their measured ceilings.
RUN = ["platform", "date", "label", "fma_peak_gflops", "triad_gbytes_per_second"]
# What makes two measurements the same but for the version.
CONTENDER = ["platform", "problem", "application", "layout"]


def twill_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """Twill with its defaults, and none of its variants."""
    return rows[rows["application"] == "twill"]


def fastest(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The fastest row of each group, in the order of the files."""
    return rows.loc[sorted(rows.groupby(keys)["fom"].idxmax())]


def by_version(rows: pd.DataFrame) -> pd.DataFrame:
    """Each contender's median rate under each label, or else in each file, from the oldest to the newest."""
    dated = rows.assign(began=rows.groupby("version")["date"].transform("min")).sort_values("began", kind="stable")
    return dated.groupby([*CONTENDER, "version"], sort=False)[["fom"]].median().reset_index()


def newest(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the rows that a later version has measured again."""
    last = by_version(rows).drop_duplicates(CONTENDER, keep="last").set_index([*CONTENDER, "version"])
    return rows[rows.set_index([*CONTENDER, "version"]).index.isin(last.index)]


def changes(rows: pd.DataFrame) -> pd.DataFrame:
    """The speed of each of Twill's contenders over that in the version before."""
    table = by_version(rows[~rows["is_peer"]])
    before = table.groupby(CONTENDER)[["version", "fom"]].shift()
    table = table.assign(before=before["version"], fom_before=before["fom"], speed=table["fom"] / before["fom"])
    table = table[table["speed"].notna()]
    verdicts = ["slower" if speed < 1 / NOISE else "faster" if speed > NOISE else "" for speed in table["speed"]]
    return table.assign(verdict=verdicts)


def against_peers(rows: pd.DataFrame) -> pd.DataFrame:
    """Twill's speed over each peer in the same run, since a machine's rates move between runs.

    A peer that ran without Twill, as another program does, meets Twill's fastest run on its platform.
    """
    own = twill_rows(rows).reset_index(names="place")
    peers = rows[rows["is_peer"]].reset_index(names="place").rename(columns={"application": "peer"})
    columns = ["problem", "place", "peer", "fom", "workers"]
    pairs = own.merge(peers[[*RUN, *columns]], on=[*RUN, "problem"], suffixes=("", "_of_peer"))
    # Of runs that nothing else tells apart, a peer belongs to the one on its cores, or else to the one above it.
    pairs = pairs.assign(
        has_other_cores=pairs["workers"] != pairs["workers_of_peer"],
        lies_below=pairs["place"] > pairs["place_of_peer"],
        distance=(pairs["place"] - pairs["place_of_peer"]).abs(),
    )
    pairs = pairs.sort_values(["has_other_cores", "lies_below", "distance"]).drop_duplicates("place_of_peer")
    alone = peers.loc[~peers["place"].isin(pairs["place_of_peer"]), ["platform", *columns]]
    best = fastest(newest(own), ["platform", "problem"])
    across = best.merge(alone, on=["platform", "problem"], suffixes=("", "_of_peer"))
    pairs = pd.concat([pairs.assign(run="the same"), across.assign(run="another")]).sort_values("place_of_peer")
    pairs["speed"] = pairs["fom"] / pairs["fom_of_peer"]
    keys = ["platform", "solver", "problem", "peer", "layout", "version", "run"]
    return pairs.groupby(keys, sort=False)[["speed"]].median().reset_index()


def every_contender(rows: pd.DataFrame) -> pd.DataFrame:
    """The newest median rate of each, and its share of the fastest on the same problem and cores."""
    keys = ["solver", *CONTENDER, "unit"]
    table = newest(rows).groupby(keys, sort=False)[["fom", "median_seconds", "workers"]].median().reset_index()
    best = table.groupby(["platform", "problem", table["workers"].fillna(0)])["fom"].transform("max")
    return table.assign(speed=table["fom"] / best)


def efficiencies(rows: pd.DataFrame) -> pd.DataFrame:
    """Each application's best run in its newest version, over the best of any and over that run's ceiling.

    A problem without a peer has no application efficiency, since Twill would always be the best.
    """
    keys = ["problem", "platform"]
    entrants = rows[rows["is_peer"] | (rows["application"] == "twill")]
    entrants = entrants.assign(best_fom=entrants.groupby(keys)["fom"].transform("max"))
    best = fastest(newest(entrants), [*keys, "application"])
    has_peer = best["problem"].isin(rows.loc[rows["is_peer"], "problem"])
    return best.assign(
        application_efficiency=(best["fom"] / best["best_fom"]).where(has_peer),
        architectural_efficiency=best["ceiling_share"],
        remark=["above its ceiling" if share > 1 else "" for share in best["ceiling_share"]],
    )


def pennycook(values: Iterable[float]) -> float:
    """The harmonic mean, which is 0 if any platform is."""
    shares = list(values)
    return 0.0 if 0 in shares else len(shares) / sum(1 / share for share in shares)


def cascades(efficiency: pd.DataFrame, kind: str) -> pd.DataFrame:
    """An application's platforms from best to worst, with the metric over those so far.

    The platforms of a problem are those on which anything solved it. Where an application did not, it has 0.
    """
    steps = []
    for _, results in efficiency[efficiency[kind].notna()].groupby("problem", sort=False):
        platforms = list(results["platform"].unique())
        for application, own in results.groupby("application", sort=False):
            shares = own.set_index("platform")[kind].reindex(platforms, fill_value=0.0).sort_values(ascending=False)
            for count, (platform, share) in enumerate(shares.items(), 1):
                names = (own["solver"].iloc[0], own["problem"].iloc[0], application, platform)
                steps.append((*names, count, share, pennycook(shares.iloc[:count])))
    columns = ["solver", "problem", "application", "platform", "platforms", "efficiency", "portability"]
    return pd.DataFrame(steps, columns=columns)


def roofline(rows: pd.DataFrame) -> pd.DataFrame:
    """Twill's fastest runs on all of a platform's workers. Nominal flops have no place under a roof."""
    own = twill_rows(rows)
    own = own[(own["flops"] > 0) & own["ceiling_share"].notna()]
    own = own[own["workers"] == own.groupby(["platform", "precision"])["workers"].transform("max")]
    return fastest(own, ["platform", "problem"]).assign(intensity=lambda best: best["flops"] / best["memory_bytes"])


def scaled(rows: pd.DataFrame, series: str) -> pd.DataFrame:
    """The series with several worker counts, each relative to its smallest."""
    keys = ["platform", series]
    best = fastest(rows, [*keys, "workers"]).sort_values([*keys, "workers"])
    best = best[best.groupby(keys)["workers"].transform("count") > 1]
    speed_up = best["fom"] / best.groupby(keys)["fom"].transform("first")
    growth = best["workers"] / best.groupby(keys)["workers"].transform("first")
    return best.assign(series=best[series], speed_up=speed_up, efficiency=speed_up / growth)


def strong_scaling(rows: pd.DataFrame) -> pd.DataFrame:
    return scaled(rows[rows["application"].str.fullmatch(r"twill(-on-\d+)?")], "problem")


def weak_scaling(rows: pd.DataFrame) -> pd.DataFrame:
    """A series starts at each size on a family's fewest workers, and goes on with equal work for each worker."""
    own = twill_rows(rows)
    own = own[own["ceiling_share"].notna()]
    own = own.assign(load=own["flops"].where(own["flops"] > 0, own["memory_bytes"]) / own["workers"])
    keys = ["platform", "family"]
    starts = own[own["workers"] == own.groupby(keys)["workers"].transform("min")].drop_duplicates([*keys, "problem"])
    pairs = own.merge(starts[[*keys, "problem", "load"]], on=keys, suffixes=("", "_at_start"))
    return scaled(
        pairs[(pairs["load"] / pairs["load_at_start"]).between(1 / WEAK_SLACK, WEAK_SLACK)], "problem_at_start"
    )


def ranks_against_threads(rows: pd.DataFrame) -> pd.DataFrame:
    """The ways to split one number of cores, each relative to the best."""
    own = twill_rows(rows)
    keys = ["platform", "problem", "cores"]
    best = fastest(own.assign(cores=own["ranks"] * own["threads"]), [*keys, "layout"])
    best = best[best.groupby(keys)["layout"].transform("count") > 1]
    return best.assign(speed=best["fom"] / best.groupby(keys)["fom"].transform("max"))


def counted(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that were profiled, with a lower bound on the time of those whose machine was described.

    The host can queue launches while the device works, so only the longest of launching, computing and moving memory
    counts. Nothing overlaps a wait or a copy between host and device.
    """
    table = rows.dropna(subset="launches").drop_duplicates([*CONTENDER, "machine", "version"], keep="last")
    own_flops = table["flops"].where(table["ceiling_share"].notna(), 0)
    busy = pd.concat(
        [
            table["launches"] * table["model_launch_seconds"],
            own_flops / table["ranks"] / table["model_flops_per_second"],
            table["memory_bytes"] / table["ranks"] / table["model_memory_bytes_per_second"],
        ],
        axis=1,
    ).max(axis=1)
    idle = table["host_waits"] * table["model_wait_seconds"]
    return table.assign(bound=busy + idle + table["device_host_bytes"] / table["model_link_bytes_per_second"])
