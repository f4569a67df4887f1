"""The small network that skims all of the text; src/detect/model/gate.rs runs it."""

import logging
from collections import Counter

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from .corpus import Case
from .samples import Item, Sampler, Window, padded
from .scanner import Ids

log = logging.getLogger(__name__)

BLOCK, WIDTH, CHANNELS, HIDDEN = 8, 64, 128, 96
REACHES = (0, 1, 2)
NO_TOKEN = -1

# The gate is there for recall. Telling an attack from its harmless neighbour is the tagger's job.
NEIGHBOUR_WEIGHT = 0.1
REAL_WEIGHT = 6.0


class Gate(nn.Module):
    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        centred = embeddings - embeddings.mean(0)
        self.base = F.normalize(centred) * centred.shape[1] ** 0.5
        self.projection = nn.Linear(centred.shape[1], WIDTH, bias=False)
        self.correction = nn.Parameter(torch.zeros(len(centred), WIDTH))
        self.filters = nn.Linear(3 * WIDTH, CHANNELS)
        self.hidden = nn.Linear(len(REACHES) * CHANNELS, HIDDEN)
        self.head = nn.Linear(HIDDEN, 1)

    def embed(self, ids: Tensor) -> Tensor:
        return self.projection(self.base.index_select(0, ids)) + self.correction.index_select(0, ids)

    def forward(self, ids: Tensor) -> Tensor:
        """One score a block, for rows padded to whole blocks with NO_TOKEN."""
        present = (ids != NO_TOKEN)[..., None]
        distinct, places = ids.clamp(min=0).unique(return_inverse=True)
        embedded = F.embedding(places, F.dropout(self.embed(distinct), 0.15, self.training))
        embedded = F.pad(embedded * F.dropout(present.float(), 0.1, self.training), (0, 0, 1, 1))
        responses = self.filters(torch.cat([embedded[:, :-2], embedded[:, 1:-1], embedded[:, 2:]], dim=2))
        found = F.max_pool2d((responses * present)[:, None].permute(0, 3, 2, 1), (BLOCK, 1)).relu()
        near = [F.max_pool2d(found, (2 * reach + 1, 1), 1, (reach, 0)) for reach in REACHES]
        features = F.dropout(torch.cat(near, dim=1)[..., 0].transpose(1, 2), 0.15, self.training)
        return self.head(self.hidden(features).relu())[..., 0]


def train(
    embeddings: Tensor, items: list[Item], real: list[tuple[Case, Ids]], hard: list[Ids], sampler: Sampler, steps: int
) -> Gate:
    """`hard` holds real windows that an earlier gate passed, if there was one."""
    gate, rng = Gate(embeddings), sampler.rng
    shared = [parameter for parameter in gate.parameters() if parameter is not gate.correction]
    groups = [{"params": shared, "weight_decay": 0.1}, {"params": [gate.correction], "weight_decay": 0.5, "eps": 1e-6}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [3e-3, 3e-3], steps, pct_start=0.08)

    # Small genres and languages get more than their share by size.
    sizes: Counter[tuple[str, str]] = Counter()
    for case, ids in real:
        sizes[case.set, case.lang] += len(ids)
    document_odds = np.cumsum([len(ids) / sizes[case.set, case.lang] ** 0.4 for case, ids in real]).tolist()
    short = [item for item in items if len(item.passage) <= 160 or not item.case.attack]
    item_odds = np.cumsum([item.weight * (2 if item.case.attack else 1) for item in short]).tolist()

    for step in range(steps):
        windows = [sampler.window(item, 20) for item in rng.choices(short, cum_weights=item_odds, k=48)]
        documents = rng.choices(real, cum_weights=document_odds, k=24 if hard else 48)
        # A few are as short as a subject or a file name.
        ordinary = [sampler.crop(ids, 128 if rng.random() < 0.85 else rng.randint(2, 24)) for _, ids in documents]
        loss = batch_loss(gate, windows, ordinary + rng.sample(hard, min(len(hard), 20)))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 500 == 0:
            log.info("gate step %d, loss %.3f", step, loss.item())
    return gate.eval()


def in_blocks(rows: list[NDArray], fill: float) -> tuple[Tensor, list[int]]:
    """The rows end to end as blocks, too far apart to affect each other, and the blocks that each takes."""
    counts = [-(-len(row) // BLOCK) + max(REACHES) for row in rows]
    spaced = [padded([row], count * BLOCK, fill) for row, count in zip(rows, counts, strict=True)]
    return torch.from_numpy(np.concatenate(spaced, axis=1)).view(-1, BLOCK), counts


def batch_loss(gate: Gate, windows: list[Window], real: list[Ids]) -> Tensor:
    ids, counts = in_blocks([window.ids for window in windows] + real, NO_TOKEN)
    labels, _ = in_blocks([window.labels for window in windows], 0)
    scores = gate(ids.long().view(1, -1))[0].masked_fill(ids[:, 0] == NO_TOKEN, -30)
    written, ordinary = scores[: len(labels)], scores[len(labels) :]

    attack = torch.tensor([window.attack for window in windows])
    owner = torch.repeat_interleave(torch.tensor(counts[: len(windows)]))
    counted = written.masked_fill(attack[owner] & (labels == 0).all(1), -30)
    best = counted.new_full([len(windows)], -30).scatter_reduce(0, owner, counted, "amax")
    return (
        F.softplus(-best[attack]).mean()
        + 0.3 * F.softplus(-written[labels.sum(1) >= BLOCK - 2]).mean()
        + NEIGHBOUR_WEIGHT * F.softplus(best[~attack]).sum() / max(1, int((~attack).sum()))
        + REAL_WEIGHT * F.softplus(ordinary).mean()
    )
