"""Measures detection, false alarms and diagnosis on public data, as docs/quality.md describes.

usage: quality.py EIGENWATCH DATA_FOLDER [SEED]
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from product import Array, Product

Plant = tuple[Array, Array, int]  # training rows, later rows, period
TEP_PERIOD, TEP_ONSET = 180, 160
ONSET, RECOVERY, END = 100, 300, 400  # rows of one trial
HOUR = 3600


def table(path: Path, delimiter: str = ",", first_column: int = 1) -> Array:
    return np.asarray(np.genfromtxt(path, delimiter=delimiter, skip_header=1)[:, first_column:])


def percent(flags: Array | list[bool]) -> str:
    return f"{100 * np.mean(flags):.2f}%"


def split(rows: Array, training: int, period: int) -> Plant:
    """Without the rows in which every sensor is frozen, which are real faults of the data."""
    moving = np.r_[True, np.diff(rows, axis=0).any(1)]
    return rows[:training][moving[:training]], rows[training:][moving[training:]], period


def real_plants(data: Path) -> dict[str, Plant]:
    first, second = (table(data / f"gas-turbine/gt_{year}.csv", first_column=0) for year in (2011, 2012))
    return {
        "turbine": (first, second, HOUR),
        "transformer": split(table(data / "ett/ETTh1.csv"), 8760, HOUR),
        "pump": split(table(data / "skab/anomaly-free/anomaly-free.csv", ";"), 4000, 1),
        "debutanizer": split(np.loadtxt(data / "debutanizer/debutanizer_data.txt", skiprows=5), 1500, 360),
    }


def exactness(training: Array, later: Array) -> None:
    product = Product(training, TEP_PERIOD)
    model = json.loads(product.call("inspect", "--json", "model.json"))
    mean, scale, kept = training.mean(0), training.std(0, ddof=1), model["components"]
    _, singular, directions = np.linalg.svd((training - mean) / scale, full_matrices=False)
    squares = ((later - mean) / scale @ directions.T) ** 2
    t2 = (len(training) - 1) * (squares[:, :kept] / singular[:kept] ** 2).sum(1)
    scores = product.replay(later).scores
    worst = max(np.abs(scores["t2"] / t2 - 1).max(), np.abs(scores["spe"] / squares[:, kept:].sum(1) - 1).max())
    print(f"Against NumPy: singular values {np.abs(model['singular_values'] - singular).max():.0e}, T² and SPE {worst:.0e}")


def tennessee_eastman(plant: Plant, faults: list[Array]) -> None:
    training, later, period = plant
    product = Product(training, period, "--false-alarm-rate", "0.01")
    runs = [product.replay(rows) for rows in faults]
    normal = np.concatenate([product.replay(later).anomalous] + [run.anomalous[:TEP_ONSET] for run in runs])
    delays = [run.alert[TEP_ONSET:].argmax() for run in runs if run.alert[TEP_ONSET:].mean() > 0.5]
    by_default = Product(training, period).replay(later)
    print(f"Tennessee Eastman, {len(training)} training rows")
    print(f"  detected {percent(np.array([run.anomalous[TEP_ONSET:] for run in runs]))} at {percent(normal)} false alarms")
    print(f"  {len(delays)} faults mostly under alert, median delay {np.median(delays):g} samples")
    print(f"  most alerts for one fault {max(len(run.alerts()) for run in runs)}")
    print(f"  faults in which a sensor is named {[i + 1 for i, run in enumerate(runs) if run.accused()]}")
    print(f"  by default {percent(by_default.anomalous)} false alarms, {len(by_default.alerts())} alerts in {len(later)} rows")


def skab(data: Path) -> None:
    runs = [table(path, ";") for path in sorted(data.glob("skab/[ov]*/*.csv"))]
    said = np.concatenate([Product(run[:400, :8], 1).replay(run[400:, :8], 400).anomalous for run in runs])
    truth = np.concatenate([run[400:, 8] > 0 for run in runs])
    print(f"SKAB: F1 {2 * (said & truth).sum() / (said.sum() + truth.sum()):.3f} at {percent(said[~truth])} false alarms")


def inject(rows: Array, sensor: int, kind: str, sigma: float, rng: np.random.Generator) -> Array:
    faulty, length, sign = rows.copy(), RECOVERY - ONSET, rng.choice([-1, 1])
    during = faulty[ONSET:RECOVERY, sensor]
    if kind == "stuck":
        during[:] = rows[ONSET - 1, sensor]
    elif kind == "noise":
        during += sigma * rng.standard_normal(length)
    else:
        during += sign * sigma * (2 if kind == "bias" else 3 * np.arange(length) / length)
    return faulty


def sensor_faults(plants: dict[str, Plant], seed: int) -> None:
    pooled: dict[str, list[bool]] = defaultdict(list)
    for name, (training, later, period) in plants.items():
        product, rng, sigma = Product(training, period), np.random.default_rng(seed), training.std(0)
        named, in_time = [], []
        for start in rng.integers(len(later) - END, size=25).tolist():
            clean = later[start : start + END]
            first = len(training) + start
            before = product.replay(clean, first).accused()
            for kind in ("bias", "drift", "stuck", "noise"):
                sensor = int(rng.choice(np.flatnonzero(sigma > 0)))
                after = product.replay(inject(clean, sensor, kind, sigma[sensor], rng), first).accused()
                named.append(after.keys() - before.keys() == {f"s{sensor}"})
                in_time.append(named[-1] and after[f"s{sensor}"]["raised"] < RECOVERY)
                if not named[-1]:
                    continue
                alert = after[f"s{sensor}"]
                suspect = alert["suspects"][0]
                pooled["right kind"].append(suspect["fault"] == kind)
                pooled["cleared"].append(alert["cleared"])
                if kind == "bias":
                    error = abs(suspect["estimate"] - clean[alert["row"], sensor])
                    pooled["estimate halves a bias"].append(error < sigma[sensor])
        normal = product.replay(later, len(training))
        print(f"{name}: named {percent(named)}, before the fault ended {percent(in_time)};", end=" ")
        print(f"normal time under alert {percent(normal.alert)}, anomalous {percent(normal.anomalous)}")
    print("Of those named: " + ", ".join(f"{key} {percent(flags)}" for key, flags in pooled.items()))


def bibmon(data: Path) -> None:
    """Trained on its authors' rows. They mark a fault in tag100 on 2018-01-02, from 06:00 to 09:00."""
    rows, training_end = table(data / "bibmon/real_process_data.csv"), 2305
    run = Product(rows[144:training_end], 300).replay(rows[training_end:], training_end - 144)
    first, last = (((9 * 24 + hour) * 12) - training_end for hour in (6, 9))
    print("BibMon")
    for event in run.events:
        if first <= event["row"] <= last:
            suspects = [suspect["sensor"].replace("s", "tag") for suspect in event["suspects"][:2]]
            print(f"  {5 * (event['row'] - first)} min into the fault: {event['event']} {event['cause']} {suspects}")
    for name, flags in (("alert", run.alert), ("alarm", run.under_alarm())):
        print(f"  under {name} before it {percent(flags[:first])}, after it {percent(flags[last + 1 :])}")


def main(binary: str, folder: str, seed: str = "0") -> None:
    Product.binary, data = str(Path(binary).resolve()), Path(folder)
    short = (np.loadtxt(data / "tep/d00.dat").T, np.loadtxt(data / "tep/d00_te.dat"), TEP_PERIOD)
    long = (np.loadtxt(data / "tep-long/train.dat.xz"), np.loadtxt(data / "tep-long/normal.dat.xz"), TEP_PERIOD)
    faults = [np.loadtxt(data / f"tep/d{number:02d}_te.dat") for number in range(1, 22)]
    exactness(short[0], faults[0])
    tennessee_eastman(short, faults)
    tennessee_eastman(long, faults)
    skab(data)
    sensor_faults({"Tennessee Eastman": long} | real_plants(data), int(seed))
    bibmon(data)


if __name__ == "__main__":
    main(*sys.argv[1:])
