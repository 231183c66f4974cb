"""The daemon on bad days, with many assets, on other inputs, at half load and idle."""

import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

from rig import Rig, median_of, print_row, timed
from service import Daemon, free_port

ROWS = 1_000_000
ONE = {"pump-1": {"model": "model.json"}}
HEADING = ("The daemon", "Measured")


def rate_on(rig: Rig, day: str, rows: int = ROWS) -> float:
    def measure() -> float:
        # Readings that come one by one leave the last sample open.
        with Daemon(rig.binary, ONE) as daemon:
            return rig.rate(rows, daemon.input, lambda: daemon.time_of_scoring(rows - 1), day)

    return median_of(measure)


def many_assets(rig: Rig) -> tuple[float, float]:
    """The rate and the peak memory of one daemon with 1,000 assets."""
    assets: dict[str, Any] = {f"pump-{n}": {"model": shutil.copy("model.json", f"{n}.json")} for n in range(1, 1001)}
    rows = 4 * ROWS
    with Daemon(rig.binary, assets) as daemon:
        rate = rig.rate(rows, daemon.input, lambda: daemon.time_of_scoring(rows), "many-assets")
        return rate, daemon.megabytes("VmHWM")


def mqtt_rate(rig: Rig) -> float:
    rows, port = ROWS // 20, free_port()
    rig.write_log("messages.jsonl", rows, 3, "jsonl")
    Path("broker.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nmax_queued_messages 0\nlog_dest none\n")
    with subprocess.Popen([shutil.which("mosquitto") or "/usr/sbin/mosquitto", "-c", "broker.conf"]) as broker:
        time.sleep(0.5)
        source = {"type": "mqtt", "host": "127.0.0.1", "port": port, "topics": ["plant/#"]}
        try:
            with Daemon(rig.binary, ONE, inputs=[source]) as daemon, open("messages.jsonl") as messages:
                time.sleep(0.5)
                start = time.monotonic()
                with subprocess.Popen(["mosquitto_pub", "-h", "127.0.0.1", "-p", str(port), "-t", "plant", "-l"], stdin=messages):
                    return rows / (daemon.time_of_scoring(rows) - start)
        finally:
            broker.terminate()


def print_pace_and_rest(rig: Rig, pace: float) -> None:
    with Daemon(rig.binary, ONE) as daemon:
        rig.rate(ROWS, daemon.input, lambda: daemon.time_of_scoring(ROWS, pause=0.5), pace=pace)
        quick = daemon.total('latency_seconds_bucket{le="0.001"}') / daemon.total("latency_seconds_count")
        print_row("At half load, batches scored within 1 ms", f"{quick:.2%}")
        time.sleep(1)
        before = daemon.processor_seconds()
        time.sleep(5)
        print_row("Idle", f"{(daemon.processor_seconds() - before) / 5:.2%} of a core")


def print_refit(rig: Rig) -> None:
    """One asset is fed at an easy pace, while another, of 500 sensors, fits its candidate."""
    wide = Rig(Path(rig.binary).parent, 500)
    wide.fit_model("wide.json")
    wide.write_log("wide.csv", 2200, 2)
    assets = {"pump-1": {"model": "model.json", "adapt": False}, "wide": {"model": "wide.json"}}
    with Daemon(rig.binary, assets) as daemon:
        subprocess.run([rig.binary, "send", "wide.csv", "--to", daemon.input, "--asset", "wide"], capture_output=True)
        daemon.time_of_scoring(2200)
        before = daemon.series("latency_seconds_bucket")
        assert daemon.total("candidate_angle") == 0, "the fit ended too soon to be measured"
        rig.rate(40_000, daemon.input, lambda: daemon.time_of_scoring(42_200, pause=0.5), pace=10_000)
        assert daemon.total("candidate_angle") > 0, "the fit has not ended"
        counts = {key.split('"')[1]: count - before[key] for key, count in daemon.series("latency_seconds_bucket").items()}
    slowest = next(float(limit) for limit, count in counts.items() if count == counts["+Inf"])
    shown = f"{counts['0.001'] / counts['+Inf']:.2%}, and all within {slowest * 1000:g} ms"
    print_row("While a 500-sensor asset refits, another's batches scored within 1 ms", shown)


def print_audit_check(rig: Rig) -> None:
    # So short a limit makes the pause after every sample an alert.
    rows = ROWS // 20
    with Daemon(rig.binary, {"pump-1": {"model": "model.json", "silence": "0.5s"}}) as daemon:
        rig.rate(rows, daemon.input, lambda: daemon.time_of_scoring(rows))
    megabytes = sum(file.stat().st_size for file in Path("state/audit").iterdir()) / 2**20
    print_row(f"`audit verify` on a log of {megabytes:.0f} MB", timed(rig.binary, "audit", "verify", "state/audit"))


def run(rig: Rig) -> None:
    rig.fit_model()
    usual = rate_on(rig, "normal")

    def print_rate(name: str, rate: float, more: str = "") -> None:
        print_row(name, f"{rate:,.0f} samples a second ({rate / usual:.0%}){more}")

    print_rate("One asset", usual)
    print_rate("5% of values missing", rate_on(rig, "gaps"))
    print_rate("A failed sensor", rate_on(rig, "failed"))
    print_rate("An open alert", rate_on(rig, "alert"))
    rate, megabytes = many_assets(rig)
    print_rate("1,000 assets", rate, f", {megabytes:.0f} MB")
    print_rate("A message for each reading", rate_on(rig, "tags", ROWS // 10))
    print_rate("MQTT, with Mosquitto and its publisher on the same cores", mqtt_rate(rig))
    print_pace_and_rest(rig, usual / 2)
    print_refit(rig)
    print_audit_check(rig)
