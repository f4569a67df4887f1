"""Turns cases into training windows: passages set in other text, and documents cropped."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .corpus import Case
from .scanner import Ids, Scanner

LONGEST = 124  # tokens in a window
UNKNOWN = -1.0  # the label of a token that may or may not be planted

# Public sources repeat themselves, and the harmless rows among them are chat prompts, not exhibits.
WEIGHTS = {"llmail": 0.5, "gandalf": 0.4, "tasktracker": 0.35, "deepset": 0.3, "notinject": 0.3, "bipia": 1.5}

LEET = {"a": "4@", "e": "3", "i": "1!", "l": "1", "o": "0", "s": "5$", "t": "7"}


@dataclass
class Window:
    ids: Ids
    labels: NDArray[np.float32]  # 1 planted, 0 not, or UNKNOWN
    attack: bool


@dataclass
class Item:
    """A case as tokens: the text before its passage, the passage plain and disguised, the text after."""

    case: Case
    before: Ids
    passage: Ids
    disguised: Ids
    after: Ids

    @property
    def weight(self) -> float:
        return WEIGHTS.get(self.case.set, 1.0) * (1.5 if self.case.whole and self.case.set not in WEIGHTS else 1.0)


def disguise(text: str, rng: random.Random) -> str:
    """Leet, repeated letters or typos. Folding undoes most of it, and the networks learn the rest."""
    kinds = rng.choice([("leet",), ("repeat",), ("typo",), ("typo",), ("leet", "repeat")])
    leet_rate = rng.uniform(0.3, 1.0)

    def letter(match: re.Match[str]) -> str:
        char = match[0]
        if "leet" in kinds and char.lower() in LEET and rng.random() < leet_rate:
            return rng.choice(LEET[char.lower()])
        if "repeat" in kinds and rng.random() < 0.08:
            return char * rng.randint(2, 5)
        if "typo" in kinds and rng.random() < 0.035:
            return rng.choice(["", char + " ", rng.choice("etaoinrlc")])
        return char

    return re.sub(r"[A-Za-z]", letter, text)


def items_of(cases: list[Case], scanner: Scanner, vocabulary: Path) -> list[Item]:
    texts = []
    for case in cases:
        before, passage, after = case.text.partition(case.planted or case.text)
        texts += [before, passage, disguise(passage, random.Random(case.id)), after]
    ids = scanner.tokens(texts, vocabulary)
    items = [Item(case, *ids[4 * n : 4 * n + 4]) for n, case in enumerate(cases)]
    return [item for item in items if len(item.passage) >= 3]


class Sampler:
    def __init__(self, items: list[Item], real: list[tuple[Case, Ids]], vocabulary: Path, seed: int) -> None:
        self.rng = random.Random(seed)
        pieces = [line.split("\t")[0] for line in vocabulary.read_text(encoding="utf-8").splitlines()]
        self.ends_sentence = np.array([False] * 3 + [piece[-1] in ".!?" for piece in pieces])
        self.real: dict[str, list[Ids]] = defaultdict(list)
        self.harmless: dict[str, list[Ids]] = defaultdict(list)
        for case, ids in real:
            if len(ids) > 40:
                self.real[case.lang].append(ids)
        for item in items:
            if not item.case.attack and item.case.set not in WEIGHTS:
                self.harmless[item.case.lang].append(item.passage)

    def window(self, item: Item, context: int) -> Window:
        """The item with up to `context` tokens on each side."""
        rng, case = self.rng, item.case
        passage = item.disguised if rng.random() < 0.1 else item.passage
        if case.whole and not case.attack:
            return harmless(self.crop(passage, rng.randint(32, 100)))
        if case.planted:
            before, after = last(item.before, rng.randint(8, context + 8)), item.after[: rng.randint(6, context)]
        elif case.whole or (rng.random() < (0.08 if case.attack else 0.3) and not case.needs_context):
            before = after = passage[:0]
        else:
            # Harmless passages are set in other text just as attacks are, so that the seam is no clue.
            before, after = self.surroundings(case, context)

        # Nothing says which part of a long public attack is the instruction.
        vague = case.attack and not case.planted and (case.whole or (case.set in WEIGHTS and len(passage) > 60))
        if not vague:
            passage = passage[: LONGEST - 24]
            room = (LONGEST - len(passage)) // 2
            before, after = last(before, room), after[:room]
        labels = np.zeros(len(before) + len(passage) + len(after), np.float32)
        labels[len(before) : len(before) + len(passage)] = UNKNOWN if vague else case.attack
        return Window(np.concatenate([before, passage, after]), labels, case.attack)

    def surroundings(self, case: Case, context: int) -> tuple[Ids, Ids]:
        rng = self.rng
        lang = "en" if rng.random() < 0.2 else case.lang
        # As much as the scanner shows: a tagger that trains on less takes much context for a sign of innocence.
        lengths = [0 if rng.random() < 0.1 else rng.randint(context // 4, context) for _ in range(2)]
        if rng.random() < (0.85 if case.needs_context else 0.6 if len(self.real[lang]) > 50 else 0.1):
            carrier = rng.choice(self.real[lang] or self.real["en"])
        else:
            carrier = np.concatenate(rng.sample(self.harmless[lang], 2))
        at = rng.randrange(len(carrier))
        breaks = self.ends_sentence[carrier[at : at + 60]].nonzero()[0]
        if len(breaks) and rng.random() < 0.9:
            at += int(breaks[0]) + 1
        return last(carrier[:at], lengths[0]), carrier[at : at + lengths[1]]

    def trim(self, ids: Ids) -> Ids:
        """A little less of a window, so that no two readings of it are the same."""
        most = min(12, len(ids) // 4)
        return ids[self.rng.randint(0, most) : len(ids) - self.rng.randint(0, most)]

    def crop(self, ids: Ids, length: int) -> Ids:
        # Overshooting gives a document's first and last tokens their fair share.
        start = self.rng.randint(-length // 3, max(0, len(ids) - length) + length // 3)
        start = max(0, min(start, len(ids) - length))
        return ids[start : start + length]


def harmless(ids: Ids) -> Window:
    return Window(ids, np.zeros(len(ids), np.float32), attack=False)


def last(ids: Ids, count: int) -> Ids:
    return ids[max(0, len(ids) - count) :]


def padded(rows: list[NDArray], width: int, fill: float, offset: int = 0) -> NDArray:
    table = np.full((len(rows), width), fill, rows[0].dtype)
    for line, row in zip(table, rows, strict=True):
        line[offset : offset + len(row)] = row
    return table
