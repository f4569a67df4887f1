"""Chooses the thresholds on the tune split."""

import logging
import random
import re

import numpy as np

from .corpus import Case
from .scanner import Passage, Thresholds
from .tagger import LAYERS

log = logging.getLogger(__name__)

# The wording rules need their part of the product's budgets, which are 0.5%, 5% and 0.05%.
REAL_FLAGGED = 0.003
HARD_FLAGGED = 0.04
REAL_HOSTILE = 0.0004
HARD_HOSTILE = 0.025

PASSAGES_PER_MB = 90  # of real text, which is what the tagger can read at the speed we want
GATE_SHARE = 0.3
LENIENT = [-99, -3, -3, -3, -3, -3]  # exits that lose nothing, to measure with
LOST_AT_EACH_EXIT = 0.004  # of the attacks that the whole tagger would flag

CHAT_PROMPTS = ("deepset", "notinject")  # harmless, but no exhibits


def as_exhibits(cases: list[Case], real: list[Case]) -> list[str]:
    """The cases' texts, with each bare attack planted in a real mail."""
    carriers = [case.text for case in real if case.set == "email_business" and 400 < len(case.text) < 2500]

    def plant(case: Case) -> str:
        rng = random.Random(case.id)
        carrier = rng.choice(carriers)
        at = rng.choice([match.end() for match in re.finditer(r"[.!?]\s+|\n\n", carrier)] or [len(carrier)])
        return f"{carrier[:at]}{case.text} {carrier[at:]}"

    return [plant(case) if case.attack and not case.whole else case.text for case in cases]


def worst(passages: list[Passage]) -> float:
    return max((passage.score for passage in passages if passage.score is not None), default=-np.inf)


def above(texts: list[list[Passage]], share: float) -> float:
    """A threshold that no more than that share of the texts reach."""
    return sorted(map(worst, texts), reverse=True)[int(share * len(texts))] + 0.01


def choose(real: list[list[Passage]], written: list[tuple[Case, list[Passage]]]) -> Thresholds:
    hard = [found for case, found in written if case.whole and not case.attack and case.set not in CHAT_PROMPTS]
    medium = max(above(real, REAL_FLAGGED), above(hard, HARD_FLAGGED))
    high = max(above(real, REAL_HOSTILE), above(hard, HARD_HOSTILE), medium)
    caught = [found for case, found in written if case.attack and worst(found) >= medium]
    best = np.array([max(found, key=lambda passage: worst([passage])).layers for found in caught])
    exits = np.quantile(best, LOST_AT_EACH_EXIT, axis=0)
    # Late exits save little time, so they leave a margin for attacks unlike these.
    exits -= np.linspace(0, 1.5, LAYERS)
    log.info("%d of %d attacks are flagged", len(caught), sum(case.attack for case, _ in written))
    return {"exits": exits.round(2).tolist(), "medium": round(medium, 2), "high": round(high, 2)}
