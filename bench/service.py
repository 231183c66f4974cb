"""Runs the daemon in the working directory, on any free loopback ports and a new state folder."""

import json
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def processor_seconds(pid: int) -> float:
    return sum(int(task.read_text().split()[0]) for task in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


class Daemon:
    def __init__(self, binary: str, assets: dict[str, Any], **settings: Any) -> None:
        config = {
            "state_dir": "state",
            "inputs": [{"type": "zmq", "socket": "pull", "bind": "tcp://127.0.0.1:*"}],
            "outputs": [{"type": "zmq", "socket": "pub", "bind": "tcp://127.0.0.1:*"}],
            "http": {"listen": "127.0.0.1:0"},
            "assets": assets,
        }
        Path("config.json").write_text(json.dumps(config | settings))
        shutil.rmtree("state", ignore_errors=True)
        self.process = subprocess.Popen([binary, "run", "--quiet", "--config", "config.json"])
        while not Path("state/endpoints.json").exists():
            if self.process.poll() is not None:
                sys.exit("the daemon did not start")
            time.sleep(0.01)
        endpoints = json.loads(Path("state/endpoints.json").read_text())
        self.input: str = next(iter(endpoints["inputs"]), "")
        self.http: str = endpoints["http"]
        self.client = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> float:
        """Returns the seconds that it took."""
        start = time.monotonic()
        self.process.terminate()
        if self.process.wait() != 0:
            sys.exit(f"the daemon ended with status {self.process.returncode}")
        return time.monotonic() - start

    def series(self, name: str) -> dict[str, float]:
        lines = self.client.open(f"{self.http}/metrics").read().decode().splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines if line.startswith(f"eigenwatch_{name}"))
        return {key: float(value) for key, value in pairs}

    def total(self, name: str) -> float:
        return sum(self.series(name).values())

    def megabytes(self, kind: str = "VmRSS") -> float:
        """Resident now, or with "VmHWM" at the most."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(kind)) / 1024

    def processor_seconds(self) -> float:
        return processor_seconds(self.process.pid)

    def time_of_scoring(self, samples: int, pause: float = 0.02) -> float:
        """The monotonic time by which it has scored this many."""
        for _ in range(int(120 / pause)):
            if self.total("samples_total") >= samples:
                return time.monotonic()
            time.sleep(pause)
        sys.exit("the daemon did not score every message")
