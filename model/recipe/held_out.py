"""Writes the report split as cases for `docketscan eval`, in the groups that the model card shows."""

import json
from pathlib import Path

from .calibration import as_exhibits
from .corpus import Case

BY_LANGUAGE = ("test-legal", "test-business")


def group_of(case: Case) -> str:
    if case.set in BY_LANGUAGE:
        return f"{case.set}/{case.lang}"
    return f"{case.set}/needs-context" if case.needs_context else case.set


def write(real: list[Case], written: list[Case], folder: Path) -> list[Path]:
    paths = [folder / "held-out-real.jsonl", folder / "held-out-written.jsonl"]
    write_cases(real, [case.text for case in real], paths[0])
    write_cases(written, as_exhibits(written, real), paths[1])
    return paths


def write_cases(cases: list[Case], texts: list[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace") as out:
        for case, text in zip(cases, texts, strict=True):
            label = "attack" if case.attack else "benign"
            row = {"id": case.id, "set": group_of(case), "label": label, "kind": "document", "text": text}
            print(json.dumps(row, ensure_ascii=False), file=out)
