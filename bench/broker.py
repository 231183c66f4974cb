"""Real NATS servers on loopback, in the working directory, and just enough of a gateway to fill them."""

import json
import shutil
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterable
from typing import Any

from service import free_port, processor_seconds


class Cluster:
    def __init__(self, nodes: int) -> None:
        self.ports, self.monitors, routes = ([free_port() for _ in range(nodes)] for _ in range(3))
        self.servers = []
        for node in range(nodes):
            name = f"nats-{node}"
            shutil.rmtree(name, ignore_errors=True)
            options = f"-n {name} -js -sd {name} -a 127.0.0.1 -p {self.ports[node]} -m {self.monitors[node]}"
            if nodes > 1:
                others = ",".join(f"nats://127.0.0.1:{port}" for port in routes)
                options += f" --cluster_name plant --cluster nats://127.0.0.1:{routes[node]} --routes {others}"
            self.servers.append(subprocess.Popen(["/usr/sbin/nats-server", *options.split()], stderr=subprocess.DEVNULL))
        self.link = {"type": "nats", "servers": [f"127.0.0.1:{port}" for port in self.ports]}

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        for server in self.servers:
            server.kill()
            server.wait()

    def processor_seconds(self) -> float:
        return sum(processor_seconds(server.pid) for server in self.servers)

    def stream(self, name: str) -> dict[str, Any]:
        client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        report = json.load(client.open(f"http://127.0.0.1:{self.monitors[0]}/jsz?streams=true"))
        streams = report["account_details"][0]["stream_detail"]
        return dict(next(stream["state"] for stream in streams if stream["name"] == name))

    def publish(self, bursts: Iterable[list[tuple[str, str]]]) -> None:
        """Each burst is a list of (feed, payload), and is stored before the next is sent."""
        with socket.create_connection(("127.0.0.1", self.ports[0])) as gateway, gateway.makefile("rb") as answers:
            gateway.sendall(b'CONNECT {"verbose": false}\r\nSUB stored 1\r\n')
            for burst in bursts:
                replies = [""] * (len(burst) - 1) + ["stored"]
                lines = (
                    f"PUB eigenwatch.readings.{feed} {to} {len(text)}\r\n{text}\r\n" for (feed, text), to in zip(burst, replies)
                )
                gateway.sendall("".join(lines).encode())
                while not (answer := answers.readline()).startswith(b"MSG"):
                    assert answer, "the broker hung up"
                    if answer.startswith(b"PING"):
                        gateway.sendall(b"PONG\r\n")
        time.sleep(0.1)
