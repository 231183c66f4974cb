"""Generates the simulated plant's history files and messages, and times commands. It works in the working directory."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

RUNS = 3


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def median_of(measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(RUNS))


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"


def timed(*command: str, before: Callable[[], None] = lambda: None) -> Cost:
    """The median time, and the most memory, of a few runs."""
    megabytes = []

    def run() -> float:
        before()
        start = time.monotonic()
        # A child of this process would count this one's memory as its own.
        measured = ["/usr/bin/time", "--format=%M", "--output=kilobytes", *command]
        if subprocess.run(measured, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode:
            sys.exit(f"failed: {' '.join(command)}")
        megabytes.append(int(Path("kilobytes").read_text()) / 1024)
        return time.monotonic() - start

    return Cost(median_of(run), max(megabytes))


class Rig:
    def __init__(self, build: Path, sensors: int) -> None:
        self.binary = str(build / "eigenwatch")
        self.feed = str(build / "bench/eigenwatch_bench_feed")
        self.sensors = sensors

    def write_log(self, name: str, rows: int, seed: int, form: str = "csv", day: str = "normal") -> None:
        with open(name, "w") as log:
            subprocess.run([self.feed, form, str(self.sensors), str(rows), str(seed), day], stdout=log, check=True)

    def fit_model(self, name: str = "model.json") -> None:
        self.write_log("train.csv", 20_000, 1)
        subprocess.run([self.binary, "fit", "train.csv", "--out", name], capture_output=True, check=True)

    def rate(self, rows: int, endpoint: str, finished: Callable[[], float], day: str = "normal", pace: float = 0) -> float:
        """Samples a second, from the first sent to the last scored."""
        command = [self.feed, "send", str(self.sensors), str(rows), "3", day, endpoint, str(pace)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as sender:
            assert sender.stdin and sender.stdout and sender.stdout.readline()
            start = time.monotonic()
            sender.stdin.close()
            sender.wait()  # asking whether it has finished would slow the receiver
            return rows / (finished() - start)
