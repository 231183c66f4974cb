"""Measures a year on real plants, and real faults, as docs/quality.md describes.

usage: field.py EIGENWATCH DATA_FOLDER [SEED]
"""

import lzma
import sys
from pathlib import Path

import numpy as np
from product import Array, Product
from quality import HOUR, Plant, percent, real_plants

MONTH, WATCHED, STEP, DRIFT = 720, 8000, 200, 2000  # rows
STEP_SIZES = (0.5, 1, 2)
RIVER_PERIOD, RIVER_DAY = 900, 96


def read(path: Path, first_column: int = 0) -> tuple[list[str], Array]:
    lines = lzma.decompress(path.read_bytes()).decode().splitlines()
    return lines[0].split(",")[first_column:], np.genfromtxt(lines[1:], delimiter=",")[:, first_column:]


def heating(data: Path) -> Plant:
    """Without the rows in which communication was lost, which are logged as zeros."""
    parts = []
    for part in ("train", "test"):
        names, rows = read(data / f"heating/{part}.csv.xz", 1)
        secondary = rows[:, ["_sec" in name for name in names]]
        parts.append(rows[secondary.all(1) & ~np.isnan(rows).any(1)])
    return parts[0], parts[1], HOUR


def long_run(plant: Plant, training: int, rng: np.random.Generator) -> tuple[float, ...]:
    """The time under alarm and under any alert, the share named of each size of step, and that of drifts."""
    rows, sigma = np.concatenate(plant[:2]), plant[0].std(0)
    product, later = Product(rows[:training], plant[2]), rows[training : training + WATCHED]
    clean = product.replay(later, training)

    def named(starts: Array, shape: Array) -> list[bool]:
        faults = [(slice(start, start + len(shape)), int(rng.integers(len(sigma)))) for start in starts]
        faulty = later.copy()
        for span, sensor in faults:
            faulty[span, sensor] += rng.choice([-1, 1]) * sigma[sensor] * shape
        run = product.replay(faulty, training)
        return [bool(run.naming(sensor)[span].any() and not clean.naming(sensor)[span].any()) for span, sensor in faults]

    def steps(size: float) -> float:
        found: list[bool] = []
        while len(found) < 30:
            found += named(np.arange(rng.integers(STEP, 2 * STEP), len(later) - STEP, 4 * STEP), np.full(STEP, size))
        return float(np.mean(found))

    length = min(DRIFT, len(later) - STEP)
    drifts = [named(rng.integers(STEP // 2, len(later) - length, size=1), np.linspace(0, 3, length)) for _ in range(16)]
    return clean.under_alarm().mean(), clean.alert.mean(), *map(steps, STEP_SIZES), float(np.mean(drifts))


def long_runs(data: Path, seed: int) -> None:
    plants = real_plants(data) | {"heating": heating(data)}
    for fit in ("720 rows", "All"):
        figures = {
            name: long_run(plant, len(plant[0]) if fit == "All" else MONTH, np.random.default_rng(seed))
            for name, plant in plants.items()
        }
        figures["mean"] = tuple(np.mean(list(figures.values()), axis=0))
        for name, (alarm, *rest) in figures.items():
            print(f"| {fit} | {name} | {alarm:.1%} | " + " | ".join(f"{share:.0%}" for share in rest) + " |")


def river(data: Path) -> None:
    def steps_of(name: str) -> Array:
        lines = lzma.decompress((data / f"river/{name}.csv.xz").read_bytes()).decode().splitlines()[1:]
        return np.array([line.split(",")[0] for line in lines], "datetime64[s]").astype(int) // RIVER_PERIOD

    training, raw, labels = (read(data / f"river/{name}.csv.xz", 1)[1] for name in ("train", "raw", "labels"))
    steps, trained = steps_of("raw"), steps_of("train")
    run = Product(training, RIVER_PERIOD, steps=trained - steps[0]).replay(raw)
    accused = np.column_stack([run.naming(sensor) for sensor in range(raw.shape[1])])
    found = []
    for sensor in range(raw.shape[1]):
        corrected = np.flatnonzero(labels[:, sensor] == 2)
        for episode in np.split(corrected, np.flatnonzero(np.diff(corrected) > RIVER_DAY) + 1):
            if len(episode) and episode[-1] - episode[0] >= 3 * RIVER_DAY:
                found.append(accused[episode[0] : episode[-1], sensor].any())
    unseen = ~np.isin(steps, trained)[:, None]
    print(f"River: {sum(found)} of {len(found)} episodes named; accused are", end=" ")
    print(f"{percent(accused[unseen & (labels == 2)])} of wrong readings, {percent(accused[unseen & (labels == 0)])} of good")


def labelled_runs(folder: Path, period: float) -> None:
    sensors, training = read(folder / "train.csv.xz")
    product, figures, right = Product(training, period), [], []
    for path in sorted(folder.glob("fault-*")):
        names, rows = read(path)
        run, faulty = product.replay(rows[:, [names.index(name) for name in sensors]]), rows[:, names.index("label")] > 0
        alarm = run.under_alarm()
        figures.append((alarm[faulty].mean(), alarm[: int(faulty.argmax())].mean(), len(run.alerts())))
        right += [run.naming(i, among=3)[faulty].mean() for i, name in enumerate(sensors) if name in path.name]
    during, before, alerts = np.mean(figures, axis=0)
    print(f"{folder.name}: under alarm {during:.0%} of the fault, {before:.1%} before it; {alerts:.1f} alerts a run")
    if right:
        print(f"  right sensor suspected {np.mean(right):.0%}")


def main(binary: str, folder: str, seed: str = "0") -> None:
    Product.binary, data = str(Path(binary).resolve()), Path(folder)
    long_runs(data, int(seed))
    river(data)
    labelled_runs(data / "engine", 0.05)
    labelled_runs(data / "flow-rig", 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
