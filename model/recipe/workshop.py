"""The steps of the recipe, and the folder in which each leaves its result for the next."""

import logging
import math
import pickle
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from . import calibration, corpus, gate, shipping, vocabulary, weights
from .corpus import Case, only
from .gate import Gate
from .samples import Item, Sampler, items_of
from .scanner import Ids, Scanner, Thresholds
from .tagger import LAYERS, Tagger
from .training import Trainer

log = logging.getLogger(__name__)

T = TypeVar("T")

BASE = "ibm-granite/granite-embedding-107m-multilingual"
MINED_PER_MB = 200
OPEN: Thresholds = {"gate": 0.0, "exits": [-99.0] * LAYERS, "gate_share": 0.0, "medium": 0.0, "high": 0.0}


@dataclass
class Workshop:
    corpus: Path
    folder: Path
    scanner: Scanner

    def kept(self, name: str, make: Callable[[], T]) -> T:
        """The result of a step, made once, so that a run that was stopped goes on from where it was."""
        path = self.folder / f"{name}.pickle"
        if not path.exists():
            log.info("making %s", name)
            path.write_bytes(pickle.dumps(make()))
        return pickle.loads(path.read_bytes())

    @property
    def listing(self) -> Path:
        return self.folder / "vocabulary.txt"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "tagger.pt"

    @cached_property
    def base(self) -> dict[str, Tensor]:
        return load_file(hf_hub_download(BASE, "model.safetensors"))

    @cached_property
    def real(self) -> list[Case]:
        return self.kept("real", lambda: corpus.real_documents(self.corpus))

    @cached_property
    def written(self) -> list[Case]:
        return corpus.written_cases(self.corpus)

    @cached_property
    def embeddings(self) -> Tensor:
        def make() -> Tensor:
            tokenizer = Path(hf_hub_download(BASE, "tokenizer.json"))
            table = self.base["embeddings.word_embeddings.weight"]
            return vocabulary.build(
                self.scanner, tokenizer, table, only("train", self.real + self.written), self.listing
            )

        return self.kept("embeddings", make)

    @cached_property
    def real_tokens(self) -> list[tuple[Case, Ids]]:
        documents = only("train", self.real)
        tokens = self.kept("real-tokens", lambda: self.scanner.tokens((d.text for d in documents), self.listing))
        return [(case, ids) for case, ids in zip(documents, tokens, strict=True) if len(ids)]

    @cached_property
    def items(self) -> list[Item]:
        return items_of(only("train", self.written), self.scanner, self.listing)

    def sampler(self, seed: int) -> Sampler:
        torch.manual_seed(seed)
        return Sampler(self.items, self.real_tokens, self.listing, seed)

    def trainer(self) -> Trainer:
        torch.manual_seed(0)
        trainer = Trainer(Tagger(self.embeddings, self.base))
        if self.checkpoint.exists():
            trainer.load(self.checkpoint)
        return trainer

    def gate(self, steps: int, hard: Sequence[Ids] = ()) -> Gate:
        def make() -> Gate:
            return gate.train(self.embeddings, self.items, self.real_tokens, list(hard), self.sampler(steps), steps)

        return self.kept(f"gate-{steps}", make)

    def export(self, skimmer: Gate, tagger: Tagger, name: str) -> Path:
        path = self.folder / f"{name}.safetensors"
        weights.export(skimmer, tagger, self.listing, path)
        return path

    def gate_threshold(self, model: Path, documents: list[Case], passages_per_mb: float) -> float:
        """The threshold at which about that many passages of the documents pass."""
        found = self.scanner.skim((case.text for case in documents), model, OPEN | {"gate": -4.0})
        scores = sorted((passage.gate for passages in found for passage in passages), reverse=True)
        megabytes = sum(len(case.text.encode("utf-8", "replace")) for case in documents) / 1e6
        return scores[min(len(scores) - 1, int(passages_per_mb * megabytes))]

    def mine(self, model: Path) -> list[tuple[Ids, float]]:
        """The real windows that the gate likes least, each weighted by how much."""
        documents = only("train", self.real)
        sample = random.Random(0).sample(documents, min(1000, len(documents)))
        thresholds = OPEN | {"gate": self.gate_threshold(model, sample, MINED_PER_MB)}
        found = self.scanner.skim((case.text for case in documents), model, thresholds)
        distinct = {passage.ids[passage.counted].tobytes(): passage for passages in found for passage in passages}
        return [(passage.ids, 1 / (1 + math.exp(1 - passage.gate))) for passage in distinct.values()]

    def false_alarms(self, model: Path) -> list[tuple[Ids, float]]:
        """The real windows that the whole cascade nearly or wrongly flags, weighted likewise."""
        thresholds = OPEN | {"gate": -3.0, "exits": [-99, -2.5, -2, -2, -2, 99]}
        found = self.scanner.read((case.text for case in only("train", self.real)), model, thresholds)
        near = [passage for passages in found for passage in passages if len(passage.layers) == LAYERS]
        distinct = {passage.ids[passage.counted].tobytes(): passage for passage in near}
        return [(passage.ids, 4 / (1 + math.exp(-passage.layers[-1]))) for passage in distinct.values()]

    def plain_windows(self) -> list[tuple[Ids, float]]:
        """Real windows picked blindly. Mining finds too few in other languages than English."""
        sampler = self.sampler(0)
        documents = [ids for lang in corpus.LANGUAGES[1:] for ids in sampler.real[lang]]
        chosen = sampler.rng.choices(documents, [len(ids) ** 0.5 for ids in documents], k=3000)
        return [(sampler.crop(ids, 56), 0.15) for ids in chosen]

    def calibrate(self, model: Path) -> Thresholds:
        real, written = only("tune", self.real), only("tune", self.written)
        passes = self.gate_threshold(model, real, calibration.PASSAGES_PER_MB)
        thresholds = OPEN | {
            "gate": round(passes, 2),
            "gate_share": calibration.GATE_SHARE,
            "exits": calibration.LENIENT,
        }
        in_real = self.scanner.read((case.text for case in real), model, thresholds)
        in_written = self.scanner.read(calibration.as_exhibits(written, real), model, thresholds)
        return thresholds | calibration.choose(in_real, list(zip(written, in_written, strict=True)))

    def ship(self, skimmer: Gate, tagger: Tagger, model: Path, thresholds: Thresholds, folder: Path) -> None:
        shipping.write_model(model, thresholds, folder)
        shipping.write_reference(skimmer, tagger, self.scanner, self.listing, folder / "reference.json")
