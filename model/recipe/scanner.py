"""Folding, tokens, passages and scores, from the scanner's own code (examples/recipe_bridge.rs)."""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ids: TypeAlias = NDArray[np.int32]
Thresholds = dict[str, Any]


@dataclass
class Passage:
    """Tokens that passed the gate, and what the tagger made of them."""

    ids: Ids
    counted: slice
    gate: float
    layers: list[float]
    score: float | None


@dataclass
class Scanner:
    bridge: Path

    def _ask(self, texts: Iterable[str], *arguments: str | Path) -> Iterator[Any]:
        with tempfile.TemporaryFile() as questions, tempfile.TemporaryFile() as answers:
            lines = (json.dumps(text, ensure_ascii=False) + "\n" for text in texts)
            questions.writelines(line.encode("utf-8", "replace") for line in lines)
            questions.seek(0)
            subprocess.run([self.bridge, *arguments], stdin=questions, stdout=answers, check=True)
            answers.seek(0)
            yield from map(json.loads, answers)

    def fold(self, texts: Iterable[str]) -> list[str]:
        return list(self._ask(texts, "fold"))

    def tokens(self, texts: Iterable[str], vocabulary: Path) -> list[Ids]:
        return [np.array(ids, np.int32) for ids in self._ask(texts, "tokens", vocabulary)]

    def skim(self, texts: Iterable[str], weights: Path, thresholds: Thresholds) -> list[list[Passage]]:
        """Each text's passages, unread."""
        answers = self._ask(texts, "skim", weights, json.dumps(thresholds))
        return [[_passage({"layers": [], "outcome": None}, passage) for passage in answer] for answer in answers]

    def read(self, texts: Iterable[str], weights: Path, thresholds: Thresholds) -> list[list[Passage]]:
        answers = self._ask(texts, "read", weights, json.dumps(thresholds))
        return [[_passage(reading, passage) for reading, passage in answer] for answer in answers]


def _passage(reading: dict[str, Any], passage: dict[str, Any]) -> Passage:
    start, end = passage["window"]["start"], passage["window"]["end"]
    counted = slice(passage["counted"]["start"] - start, passage["counted"]["end"] - start)
    score = reading["outcome"][0] if reading["outcome"] else None
    return Passage(np.array(passage["ids"][start:end], np.int32), counted, passage["gate"], reading["layers"], score)
