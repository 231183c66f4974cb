"""Fits and replays arrays through eigenwatch's command line."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Event = dict[str, Any]
EPOCH = np.datetime64("2020-01-01T00:00:00")


@dataclass
class Replay:
    scores: Array  # with a field for each column
    events: list[Event]  # each with its "row"

    @property
    def anomalous(self) -> Array:
        return np.asarray(self.scores["anomalous"] > 0)

    @property
    def alert(self) -> Array:
        return np.asarray(self.scores["alert"] > 0)

    def alerts(self) -> list[Event]:
        """Each alert's last diagnosis, with the row that it was "raised" at and whether it "cleared"."""
        found: dict[str, Event] = {}
        for event in self.events:
            known = found.setdefault(event["id"], {"raised": event["row"], "cleared": False})
            known |= {"cleared": True} if event["event"] == "cleared" else event
        return list(found.values())

    def accused(self) -> dict[str, Event]:
        """The first alert that ends up naming each sensor."""
        naming = [alert for alert in self.alerts() if alert["cause"] in ("sensor", "data") and alert["suspects"]]
        return {alert["suspects"][0]["sensor"]: alert for alert in reversed(naming)}


class Product:
    binary = "eigenwatch"

    def __init__(self, rows: Array, period: int, *options: str) -> None:
        """Sensors are called s0, s1 and so on, and rows are `period` seconds apart."""
        self.scratch = tempfile.TemporaryDirectory()
        self.period = period
        self.call("fit", "-", "--out", "model.json", *options, log=self.to_csv(rows))

    def call(self, *arguments: str, log: str = "") -> str:
        done = subprocess.run([self.binary, *arguments], cwd=self.scratch.name, input=log, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def to_csv(self, rows: Array) -> str:
        lines = ["time," + ",".join(f"s{i}" for i in range(rows.shape[1]))]
        for number, row in enumerate(rows.tolist()):
            lines.append(f"{EPOCH + number * self.period}Z," + ",".join(f"{value:.8g}" for value in row))
        return "\n".join(lines) + "\n"

    def replay(self, rows: Array) -> Replay:
        table = self.call("replay", "-", "--model", "model.json", "--scores", "-", "--alerts", "a.jsonl", log=self.to_csv(rows))
        events = [json.loads(line) for line in Path(self.scratch.name, "a.jsonl").read_text().splitlines()]
        for event in events:
            event["row"] = int((np.datetime64(event["time"][:-1]) - EPOCH).astype(int)) // self.period
        return Replay(np.genfromtxt(table.splitlines(), delimiter=",", names=True, usecols=range(1, 6)), events)
