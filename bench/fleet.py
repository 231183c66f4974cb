"""One daemon on JetStream, with the brokers and the gateway on the same cores."""

import time
from collections.abc import Iterator

from broker import Cluster
from rig import Rig, print_row
from service import Daemon

HEADING = (
    "Brokers",
    "Assets",
    "Assets a feed",
    "Samples a second",
    "The daemon's µs a sample",
    "The brokers' µs a sample",
    "The daemon's MB",
    "KB of state an asset",
)
BURST_BYTES = 300_000
CASES = ((1, 1, 1, 500_000), (3, 100, 1, 300_000), (3, 1000, 1, 100_000), (3, 1000, 50, 2_000_000))


def bursts(lines: list[str], feeds: dict[str, list[str]]) -> Iterator[list[tuple[str, str]]]:
    """A message has one sample of each of its feed's assets."""
    burst: list[tuple[str, str]] = []
    for line in lines:
        burst += [(feed, f"[{','.join(line.replace('pump-1', name) for name in names)}]") for feed, names in feeds.items()]
        if len(burst) * len(burst[0][1]) >= BURST_BYTES:
            yield burst
            burst = []
    if burst:
        yield burst


def measure(rig: Rig, nodes: int, assets: int, together: int, samples: int) -> None:
    rig.write_log("messages.jsonl", samples // assets, 3, "jsonl")
    with open("messages.jsonl") as file:
        lines = file.read().splitlines()
    feeds = {f"line-{feed}": [f"pump-{feed}-{number}" for number in range(together)] for feed in range(assets // together)}
    settings = {name: {"model": "model.json", "silence": "1h", "feed": feed} for feed, names in feeds.items() for name in names}
    with Cluster(nodes) as cluster, Daemon(rig.binary, settings, inputs=[cluster.link]) as daemon:
        while daemon.total("checkpoints_total") < len(feeds):
            time.sleep(0.5)
        time.sleep(1)
        own, brokers, start = daemon.processor_seconds(), cluster.processor_seconds(), time.monotonic()
        cluster.publish(bursts(lines, feeds))
        rate = samples / (daemon.time_of_scoring(samples, pause=0.25) - start)
        own, brokers = daemon.processor_seconds() - own, cluster.processor_seconds() - brokers
        megabytes = daemon.megabytes("VmHWM")
        daemon.stop()
        size = cluster.stream("KV_eigenwatch_state")["bytes"] / (2 * assets) / 1024  # it keeps the last two
        print_row(nodes, f"{assets:,}", together, f"{rate:,.0f}", f"{own / samples * 1e6:.1f}", f"{brokers / samples * 1e6:.1f}",
                  f"{megabytes:.0f}", f"{size:.0f}")


def run(rig: Rig) -> None:
    rig.fit_model()
    for case in CASES:
        measure(rig, *case)
