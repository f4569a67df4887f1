#!/usr/bin/env python3
"""Times docketscan beside its peers, and prints ratios. docs/performance.md describes the inputs."""

import argparse
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from timing import Command, cost_of, row, side_by_side, table
from workloads import (
    ATTACK,
    MEGABYTE,
    WORST_CASES,
    corpus_texts,
    mailbox,
    repeated,
    size_of,
    write_file,
    write_folder,
    write_load_file,
)

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "target/release/docketscan"
FAST = ["--rules-only", "--no-ocr", "--jobs", "1"]
DEFAULT = ["--no-ocr", "--jobs", "1"]
# StackOne Defender reads about a megabyte a minute.
DEFENDER_FILES = 120


def scan(*arguments: str | Path) -> Command:
    return [PROGRAM, "scan", *arguments]


def hashing(path: Path) -> Command:
    """The least that any scan must do: walk, read and hash."""
    return ["find", path, "-type", "f", "-exec", "openssl", "sha256", "{}", "+"]


class Benchmark:
    def __init__(self, data: Path, scratch: Path, defender_python: Path | None) -> None:
        self.data, self.scratch, self.defender_python = data, scratch, defender_python
        self.texts = corpus_texts(data / "corpus/benign")
        self.corpus = write_folder(scratch / "large/TEXT", self.texts)
        self.by_format: dict[str, Path] = {}
        real, numbers = data / "files/real", defaultdict[str, int](int)
        for line in (real / "manifest.jsonl").read_text().splitlines():
            entry = json.loads(line)
            if entry["expect"] == "read":
                kind, source = entry["format"], real / entry["path"]
                numbers[kind] += 1
                self.by_format[kind] = scratch / "formats" / kind
                write_file(self.by_format[kind] / f"{numbers[kind]}{source.suffix}", source.read_bytes())

    def peers(self) -> None:
        table("Beside the peers", "comparison", "docketscan", "other", "ratio")
        ripgrep: Command = ["rg", "-j1", "-c", "-i", "-U", "-f", self.data / "peers/ripgrep-patterns.txt", self.corpus]
        one, peer, two = side_by_side(
            scan(self.corpus, *FAST), ripgrep, scan(self.corpus, "--rules-only", "--jobs", "2"), rounds=7
        )
        row("rules / ripgrep, CPU", f"{one.cpu:.2f} s", f"{peer.cpu:.2f} s", f"{one.cpu / peer.cpu:.2f}")
        row("speed of two jobs / one", f"{two.wall:.2f} s", f"{one.wall:.2f} s", f"{one.wall / two.wall:.2f}")

        pdfs = self.by_format["pdf"]
        pdftotext: Command = ["sh", "-c", 'for pdf in "$0"/*; do pdftotext "$pdf" -; done', pdfs]
        ours, peer = side_by_side(scan(pdfs, *FAST), pdftotext)
        row("PDF / pdftotext, CPU", f"{ours.cpu:.2f} s", f"{peer.cpu:.2f} s", f"{ours.cpu / peer.cpu:.2f}")

        if self.defender_python:
            sample = write_folder(self.scratch / "sample", self.texts[:DEFENDER_FILES])
            defender: Command = [self.defender_python, self.data / "peers/defender.py", sample]
            ours, peer = side_by_side(scan(sample, *DEFAULT), defender, rounds=1)
            row("default speed / Defender's", f"{ours.cpu:.2f} s", f"{peer.cpu:.1f} s", f"{peer.cpu / ours.cpu:.0f}")

    def latency(self) -> None:
        table("One file", "scan", "rules only", "default")
        small = write_file(self.scratch / "small.txt", f"Dear counsel,\n\n{ATTACK}\n")
        fast, default = side_by_side(scan(small, "--rules-only"), scan(small), rounds=9)
        row("a short hostile letter", f"{fast.wall * 1000:.0f} ms", f"{default.wall * 1000:.0f} ms")
        gains = []
        for count, options in [(12_000, ["--rules-only"]), (1_000, [])]:
            large = write_file(self.scratch / "large.txt", "\n\n".join(self.texts[:count]))
            one, two = side_by_side(scan(large, *options, "-j1"), scan(large, *options, "-j2"), rounds=2)
            gains.append(f"{size_of(large) / MEGABYTE / one.cpu:.1f} MB/s, {one.wall / two.wall:.2f}x on two cores")
        row("one large text", *gains)

    def formats(self) -> None:
        table("Formats, rules only", "format", "files", "MB", "CPU", "times hashing")
        for kind, folder in sorted(self.by_format.items()):
            ours, floor = side_by_side(scan(folder, *FAST), hashing(folder))
            files, size = len(list(folder.iterdir())), size_of(folder) / MEGABYTE
            row(kind, str(files), f"{size:.2f}", f"{ours.cpu * 1000:.0f} ms", f"{ours.cpu / floor.cpu:.1f}")

    def commands(self) -> None:
        table("Commands, rules only: CPU, times hashing, memory", "command", "20 files", f"{len(self.texts)} files")
        small = write_folder(self.scratch / "small/TEXT", [ATTACK, *self.texts[:19]])
        cells = defaultdict(list)
        for folder in (small, self.corpus):
            commands = self._commands_on(folder)
            floor, *costs = side_by_side(hashing(folder), *commands.values(), rounds=2)
            for name, cost in zip(commands, costs, strict=True):
                cells[name].append(f"{cost.cpu:.2f} s, {cost.cpu / floor.cpu:.1f}x, {cost.megabytes:.0f} MB")
        for name, measured in cells.items():
            row(f"`{name}`", *measured)

    def _commands_on(self, folder: Path) -> dict[str, Command]:
        saved = self.scratch / f"{folder.parent.name}.jsonl"
        cost_of(scan(folder, *FAST, "--format", "jsonl", "-o", saved))
        joined = write_file(self.scratch / "joined.txt", b"\n".join(map(Path.read_bytes, sorted(folder.iterdir()))))
        fence: Command = [PROGRAM, "fence", folder, "--out", self.scratch / "prompts", "--force", *FAST]
        formats = ["table", "json", "jsonl", "csv", "dat", "sarif", "html"]
        return {
            **{f"scan --format {name}": scan(folder, *FAST, "--format", name) for name in formats},
            "scan --load-file": scan("--load-file", write_load_file(folder), *FAST),
            "scan --resume": scan(folder, *FAST, "--resume", saved),
            "report": [PROGRAM, "report", saved],
            "fence": fence,
            "fence --query": [*fence, "--query", "Who signed the tolling agreement?"],
            "show (the files joined)": [PROGRAM, "show", joined, *FAST],
        }

    def scaling(self) -> None:
        table("Ten times the input, rules only", "what grows", "CPU", "times the CPU", "times the memory")
        prose = "\n\n".join(self.texts[:1000])
        line = " ".join(prose.split())
        pairs = {
            "file size": [write_file(self.scratch / f"size{n}", prose * n) for n in (1, 10)],
            "file count": [write_folder(self.scratch / "tenth", self.texts[::10]), self.corpus],
            "line length": [write_file(self.scratch / f"line{n}", line * n) for n in (1, 10)],
            "findings": [write_file(self.scratch / f"hits{n}", repeated(ATTACK, n * MEGABYTE)) for n in (1, 10)],
            "mailbox": [write_file(self.scratch / f"{n}.mbox", mailbox(self.texts, n * MEGABYTE)) for n in (10, 100)],
        }
        for name, paths in pairs.items():
            small, large = side_by_side(*[scan(path, *FAST) for path in paths], rounds=2)
            growth = f"{large.cpu / small.cpu:.1f}", f"{large.megabytes / small.megabytes:.1f}"
            row(name, f"{small.cpu:.2f} s to {large.cpu:.2f} s", *growth)

    def worst(self) -> None:
        table("A megabyte of the worst", "content", "rules only", "default")
        for name, content in WORST_CASES.items():
            path = write_file(self.scratch / "worst", content(MEGABYTE))
            costs = side_by_side(scan(path, *FAST), scan(path, *DEFAULT), rounds=1)
            row(name, *[f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB" for cost in costs])


def main() -> None:
    sections = ["peers", "latency", "formats", "commands", "scaling", "worst"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with corpus/benign, files/real and peers")
    parser.add_argument("--only", nargs="+", choices=sections, default=sections, help="run only these sections")
    parser.add_argument("--defender-python", type=Path, help="a Python that has StackOne Defender installed")
    args = parser.parse_args()

    subprocess.run(["cargo", "build", "--quiet", "--release"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(args.data, Path(scratch), args.defender_python)
        for section in args.only:
            getattr(benchmark, section)()


if __name__ == "__main__":
    main()
