"""Prints the tables of docs/performance.md.

usage: speed.py BUILD_FOLDER [PART...]
A part is a number of sensors, for the comparison with the alternatives, or "commands", "live", "group" or "fleet".
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import commands
import fleet
import group
import live
import side_by_side
from rig import Rig, print_heading


def main(build: str, *parts: str) -> None:
    heading = None
    for part in parts or ("12", "52", "500", "commands", "live", "group", "fleet"):
        table = side_by_side if part.isdigit() else {"commands": commands, "live": live, "group": group, "fleet": fleet}[part]
        if table.HEADING != heading:
            print_heading(*(heading := table.HEADING))
        rig = Rig(Path(build).resolve(), int(part) if part.isdigit() else 12)
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            table.run(rig)


if __name__ == "__main__":
    main(*sys.argv[1:])
