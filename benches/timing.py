"""Measures commands, and prints the measurements as Markdown tables."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

# docketscan's 1 and 3 are verdicts, and ripgrep's 1 means no match.
ORDINARY_EXITS = (0, 1, 3)


@dataclass(frozen=True)
class Cost:
    """Of a process together with the children that it waited for, such as workers."""

    cpu: float
    wall: float
    megabytes: float


def cost_of(command: Command) -> Cost:
    with tempfile.NamedTemporaryFile("r") as peak:
        # A direct child would inherit this process's peak memory, so GNU time stands between.
        timed = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={peak.name}", *map(str, command)]
        started = time.perf_counter()
        process = subprocess.Popen(timed, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert process.stdout is not None
        # Output goes to a pipe, as it does in use. ripgrep stops early when it sees /dev/null.
        while process.stdout.read(1 << 20):
            pass
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        if os.waitstatus_to_exitcode(status) not in ORDINARY_EXITS:
            raise SystemExit(f"failed: {' '.join(map(str, command))}")
        return Cost(usage.ru_utime + usage.ru_stime, wall, int(peak.read()) / 1024)


def side_by_side(*commands: Command, rounds: int = 3) -> list[Cost]:
    """The least cost of each command. They take turns, so that a busy moment hits them alike."""
    runs = [[cost_of(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(min(c.cpu for c in costs), min(c.wall for c in costs), min(c.megabytes for c in costs))
        for costs in zip(*runs, strict=True)
    ]


def table(title: str, *headings: str) -> None:
    print(f"\n## {title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
