"""Cuts the base model's vocabulary down to the folded pieces that five languages need.

Folding drops case and accents. Pieces that fold alike are merged, with their embeddings, so that
"anweisung" keeps what the base model knew of "Anweisung".
"""

import json
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from .corpus import LANGUAGES, Case
from .scanner import Scanner

SIZE = 48_000
SPECIAL = [0, 2, 3]  # the base model's start, end and unknown, which become our first ids
OUR_SPELLING = re.compile(r"[!-~äöüßáéíóúñàâãçêôõèëîïùûœ]+|[§¶€£¿¡°•©®]", re.IGNORECASE)

Variants = dict[str, list[tuple[int, float]]]  # by folded piece, the base model's ids and log probabilities


def build(scanner: Scanner, tokenizer: Path, embeddings: Tensor, cases: list[Case], listing: Path) -> Tensor:
    """Writes the vocabulary to `listing` and returns its embeddings."""
    variants = fold_pieces(scanner, json.loads(tokenizer.read_text(encoding="utf-8"))["model"]["vocab"])
    likelihood = {piece: np.logaddexp.reduce([score for _, score in found]) for piece, found in variants.items()}

    def write(pieces: list[str]) -> None:
        listing.write_text("".join(f"{piece}\t{likelihood[piece]:.2f}\n" for piece in pieces), encoding="utf-8")

    write(list(variants))
    cases = [case for case in cases if case.lang in LANGUAGES]
    uses = np.zeros(len(SPECIAL) + len(variants))
    for case, ids in zip(cases, scanner.tokens((case.text for case in cases), listing), strict=True):
        # English is most of the corpus, so a use in another language says more.
        uses[np.unique(ids)] += 1 if case.lang == "en" else 4
    worth = {
        piece: np.log(used + 0.3) + 0.5 * likelihood[piece] + 100 * (len(piece.strip()) == 1)
        for piece, used in zip(variants, uses[len(SPECIAL) :], strict=True)
    }
    kept = sorted(sorted(variants, key=lambda piece: -worth[piece])[: SIZE - len(SPECIAL)])
    write(kept)
    return torch.cat([embeddings[SPECIAL].float(), torch.stack([merge(variants[p], embeddings) for p in kept])])


def fold_pieces(scanner: Scanner, vocabulary: list[tuple[str, float]]) -> Variants:
    ours = [
        (index, piece, score)
        for index, (piece, score) in enumerate(vocabulary)
        if score < 0 and OUR_SPELLING.fullmatch(piece.removeprefix("▁"))
    ]
    # In brackets, no piece is taken for a margin or a line number.
    folded = scanner.fold(f"({piece.removeprefix('▁')})" for _, piece, _ in ours)
    variants: Variants = defaultdict(list)
    for (index, piece, score), text in zip(ours, folded, strict=True):
        if text[1:-1].strip():
            variants[" " * piece.startswith("▁") + text[1:-1]].append((index, score))
    return variants


def merge(variants: list[tuple[int, float]], embeddings: Tensor) -> Tensor:
    """A mean that leans to the commonest spelling."""
    shares = torch.tensor([1.5 * score for _, score in variants]).softmax(0)
    return shares @ embeddings[[index for index, _ in variants]].float()
