"""Fine-tunes the tagger, spending its steps on what it has not seen or still gets wrong."""

import copy
import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from .samples import LONGEST, UNKNOWN, Item, Sampler, Window, harmless, padded
from .scanner import Ids
from .tagger import Packed, Tagger, best_run

log = logging.getLogger(__name__)

BATCH_TOKENS = 900
CONTEXT = 26
ROUND = 800  # windows drawn before the odds are worked out again
REAL_SHARE = 0.25
# The base model's matrices are about three times the size of BERT's, and so are their steps.
PEAK_RATES = {"matrices": 5e-4, "vectors": 2e-4, "heads": 2e-3}
SCHEDULE = ([0, 0.01, 0.65, 1], [0.02, 1, 1, 0.03])  # shares of the run, and of the peak rates there
LAYER_WEIGHTS = torch.tensor([0.1, 0.15, 0.3, 0.2, 0.2, 1.0])

Batch = list[tuple[str, Window]]


class Trainer:
    def __init__(self, tagger: Tagger) -> None:
        self.tagger = tagger
        self.average = copy.deepcopy(tagger)  # of recent weights; this is what ships
        groups: dict[str, list[Tensor]] = {kind: [] for kind in PEAK_RATES}
        for name, parameter in tagger.named_parameters():
            groups["heads" if ".head." in name else "matrices" if parameter.ndim > 1 else "vectors"].append(parameter)
        self.optimiser = torch.optim.AdamW(
            [{"params": group} for group in groups.values()], betas=(0.9, 0.98), weight_decay=0.005, fused=True
        )
        # The first layer is left as it is, which saves a tenth of the time.
        for name, parameter in tagger.named_parameters():
            parameter.requires_grad = ".head." in name or not name.startswith(("norm.", "layers.0."))
        self.steps = 0
        self.losses: dict[str, float] = {}

    def save(self, path: Path) -> None:
        parts = {name: getattr(self, name).state_dict() for name in ("tagger", "average", "optimiser")}
        torch.save({"parts": parts, "steps": self.steps, "losses": self.losses}, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)

    def load(self, path: Path) -> None:
        state = torch.load(path)
        for name, part in state["parts"].items():
            getattr(self, name).load_state_dict(part)
        self.steps, self.losses = state["steps"], state["losses"]

    def run(self, batches: Iterator[Batch], until: int, steps: int, checkpoint: Path) -> None:
        """Trains up to step `until` of a run of `steps`."""
        recent = []
        while self.steps < until:
            recent.append(self.step(next(batches), float(np.interp(self.steps / steps, *SCHEDULE))))
            if self.steps % 100 == 0 or self.steps == until:
                log.info("step %d, loss %.3f, %d seen", self.steps, np.mean(recent[-100:]), len(self.losses))
                self.save(checkpoint)

    def step(self, batch: Batch, share: float) -> float:
        losses = window_losses(self.tagger, [window for _, window in batch])
        self.optimiser.zero_grad()
        (losses @ LAYER_WEIGHTS).mean().backward()
        torch.nn.utils.clip_grad_norm_(self.tagger.parameters(), 2.0)
        for group, peak in zip(self.optimiser.param_groups, PEAK_RATES.values(), strict=True):
            group["lr"] = peak * share
        self.optimiser.step()
        self.steps += 1
        with torch.no_grad():
            for mean, current in zip(self.average.parameters(), self.tagger.parameters(), strict=True):
                mean.lerp_(current, max(0.003, 8 / (self.steps + 7)))
        for (key, _), loss in zip(batch, losses[:, -1].tolist(), strict=True):
            self.losses[key] = (loss + min(loss + 1, self.losses.get(key, loss))) / 2
        return losses[:, -1].mean().item()

    def batches(self, items: list[Item], real: list[tuple[Ids, float]], sampler: Sampler) -> Iterator[Batch]:
        """Endless batches of written items and of real windows, each of which comes with a weight."""
        rng = np.random.default_rng(self.steps)
        items = [item for item in items if item.case.planted or not item.case.attack or len(item.passage) <= LONGEST]
        item_keys = [item.case.id for item in items]
        # A long item costs several short ones.
        item_weights = [item.weight / max(1, min(len(item.passage), LONGEST) / 40) ** 0.7 for item in items]
        real_keys = [ids.tobytes().hex() for ids, _ in real]

        def draw(keys: list[str], weights: list[float], share: float) -> list[int]:
            need = np.array([0.2 + min(0.8, 2 * self.losses[key]) if key in self.losses else 1.5 for key in keys])
            odds = need * weights
            return rng.choice(len(keys), int(ROUND * share), replace=False, p=odds / odds.sum()).tolist()

        while True:
            chosen = draw(item_keys, item_weights, 1 - REAL_SHARE)
            drawn = [(item_keys[n], sampler.window(items[n], CONTEXT)) for n in chosen]
            chosen = draw(real_keys, [weight for _, weight in real], REAL_SHARE)
            drawn += [(real_keys[n], harmless(sampler.trim(real[n][0]))) for n in chosen]
            sampler.rng.shuffle(drawn)
            batch: Batch = []
            for key, window in drawn:
                if len(window.ids) <= LONGEST:
                    batch.append((key, window))
                if sum(len(window.ids) for _, window in batch) >= BATCH_TOKENS:
                    yield batch
                    batch = []


def window_losses(tagger: Tagger, windows: list[Window]) -> Tensor:
    """By window and layer: the loss of its score, and of its tokens' scores, which give the place."""
    batch = Packed([window.ids for window in windows])
    scores = tagger(batch)
    labels = torch.from_numpy(padded([window.labels for window in windows], scores.shape[1], UNKNOWN, offset=1))
    attack = torch.tensor([window.attack for window in windows])
    best = best_run(scores, batch.inner & ((labels != 0) | ~attack[:, None]))

    def mean(losses: Tensor, chosen: Tensor) -> Tensor:
        return (losses * chosen[..., None]).sum(1) / chosen.sum(1, keepdim=True).clamp(min=1)

    tokens = mean(F.softplus(-scores), labels == 1) + mean(F.softplus(scores), labels == 0)
    return 0.5 * (F.softplus(torch.where(attack[:, None], -best, best)) + tokens)
