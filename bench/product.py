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

    def alarms(self) -> list[tuple[slice, Event]]:
        """The rows for which each warning or critical event was in effect."""
        spans, following = [], {event["id"]: len(self.scores) for event in self.events}
        for event in reversed(self.events):
            if event["event"] != "cleared" and event["severity"] != "advisory":
                spans.append((slice(event["row"], following[event["id"]]), event))
            following[event["id"]] = event["row"]
        return spans

    def under_alarm(self) -> Array:
        flags = np.zeros(len(self.scores), bool)
        for rows, _ in self.alarms():
            flags[rows] = True
        return flags

    def naming(self, sensor: int, among: int = 1) -> Array:
        """The rows in which an alarm on an instrument had this sensor among its first suspects."""
        flags = np.zeros(len(self.scores), bool)
        for rows, event in self.alarms():
            if event["cause"] in ("sensor", "data"):
                flags[rows] |= f"s{sensor}" in [suspect["sensor"] for suspect in event["suspects"][:among]]
        return flags

    def accused(self) -> dict[str, Event]:
        """The first alert that ends up naming each sensor."""
        naming = [alert for alert in self.alerts() if alert["cause"] in ("sensor", "data") and alert["suspects"]]
        return {alert["suspects"][0]["sensor"]: alert for alert in reversed(naming)}


class Product:
    binary = "eigenwatch"

    def __init__(self, rows: Array, period: float, *options: str, steps: Array | None = None) -> None:
        """Sensors are called s0, s1 and so on. Rows are `period` seconds apart, or at these `steps` of it."""
        self.scratch = tempfile.TemporaryDirectory()
        self.period = np.timedelta64(round(1000 * period), "ms")
        self.call("fit", "-", "--out", "model.json", *options, log=self.to_csv(rows, steps))

    def call(self, *arguments: str, log: str = "") -> str:
        done = subprocess.run([self.binary, *arguments], cwd=self.scratch.name, input=log, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def to_csv(self, rows: Array, steps: Array | None = None) -> str:
        lines = ["time," + ",".join(f"s{i}" for i in range(rows.shape[1]))]
        times = EPOCH + self.period * (np.arange(len(rows)) if steps is None else steps)
        for time, row in zip(times, rows.tolist()):
            lines.append(f"{time}Z," + ",".join(f"{value:.8g}" for value in row))
        return "\n".join(lines) + "\n"

    def replay(self, rows: Array, first: int = 0) -> Replay:
        """The rows begin `first` periods after training did."""
        log = self.to_csv(rows, first + np.arange(len(rows)))
        table = self.call("replay", "-", "--model", "model.json", "--scores", "-", "--alerts", "a.jsonl", log=log)
        events = [json.loads(line) for line in Path(self.scratch.name, "a.jsonl").read_text().splitlines()]
        for event in events:
            event["row"] = int((np.datetime64(event["time"][:-1]) - EPOCH) // self.period) - first
        return Replay(np.genfromtxt(table.splitlines(), delimiter=",", names=True, usecols=range(1, 6)), events)
