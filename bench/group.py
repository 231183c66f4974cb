"""`group` on simulated sites: how well it finds the units, and how long a large one takes."""

import json
import shutil
import subprocess
from pathlib import Path

from rig import Rig, print_row, timed
from sklearn.metrics import adjusted_rand_score

HEADING = ("40 units", "Measured")
SEEDS = range(101, 111)


def agreement(site: Rig, seed: int) -> float:
    site.write_log("site.csv", 5000, seed, "site")
    found = json.loads(subprocess.run([site.binary, "group", "site.csv", "--json"], capture_output=True, check=True).stdout)
    group_of = {tag: group["name"] for group in found["groups"] for tag in group["sensors"]}
    with open("site.csv") as log:
        tags = log.readline().strip().split(",")[1:]
    return float(adjusted_rand_score([tag.split(".")[0] for tag in tags], [group_of.get(tag, tag) for tag in tags]))


def run(rig: Rig) -> None:
    site = Rig(Path(rig.binary).parent, 40)
    indices = [agreement(site, seed) for seed in SEEDS]
    shown = f"{sum(indices) / len(indices):.3f} on average, {min(indices):.3f} at the least"
    print_row(f"Adjusted Rand index on {len(SEEDS)} sites, with 5 to 50 tags a unit and 5,000 rows", shown)
    site.write_log("site.csv", 50_000, 1, "site", "full")
    print_row("`group`, 2,000 tags by 50,000 rows", timed(rig.binary, "group", "site.csv"))
    fitting = timed(rig.binary, "group", "site.csv", "--out", "site", before=lambda: shutil.rmtree("site", ignore_errors=True))
    print_row("`group --out`, which fits them too", fitting)
    print_row("`replay --config`", timed(rig.binary, "replay", "site.csv", "--config", "site/eigenwatch.json"))
