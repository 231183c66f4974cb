"""Times each kind of history file, each output and each other command, on a small file and a large one."""

import subprocess

from rig import Cost, Rig, print_row, timed

ROWS = (2000, 1_000_000)
HEADING = ("Command", *(f"{rows:,} rows" for rows in ROWS))


def costs(rig: Rig, rows: int) -> dict[str, Cost]:
    def replay(log: str, *options: str) -> Cost:
        return timed(rig.binary, "replay", log, "--model", "model.json", *options)

    def replay_of(form: str, day: str = "normal") -> Cost:
        rig.write_log("other.log", rows, 2, form, day)
        return replay("other.log")

    rig.write_log("wide.csv", rows, 2)
    subprocess.run(["gzip", "-1", "--keep", "--force", "wide.csv"], check=True)
    return {
        "replay": replay("wide.csv"),
        "replay, gzip": replay("wide.csv.gz"),
        "replay, a line for each reading": replay_of("long"),
        "replay, JSON Lines": replay_of("jsonl"),
        "replay, 5% of values missing": replay_of("csv", "gaps"),
        "replay, a failed sensor": replay_of("csv", "failed"),
        "replay, an open alert": replay_of("csv", "alert"),
        "replay --scores": replay("wide.csv", "--scores", "scores.csv"),
        "replay --validated": replay("wide.csv", "--validated", "validated.csv"),
        "replay --report": replay("wide.csv", "--report", "report.html"),
        "fit": timed(rig.binary, "fit", "wide.csv", "--out", "other.json"),
        "convert": timed(rig.binary, "convert", "wide.csv"),
    }


def run(rig: Rig) -> None:
    rig.fit_model()
    small, large = (costs(rig, rows) for rows in ROWS)
    for name in small:
        print_row(name, small[name], large[name])
