"""The transformer that gives each token of a passage a score; src/detect/model/tagger.rs runs it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .scanner import Ids

WIDTH, HEADS, INNER, LAYERS = 384, 12, 1536, 6
START, END = 0, 1
POSITIONS = 160
RUN = 6  # a passage's score is its best mean over this many tokens


class Packed:
    """Passages end to end, so that only attention pays for padding."""

    def __init__(self, passages: Sequence[Ids]) -> None:
        lengths = torch.tensor([len(ids) + 2 for ids in passages])
        self.ids = torch.from_numpy(np.concatenate([np.r_[START, ids, END] for ids in passages]).astype(np.int64))
        columns = torch.arange(int(lengths.max()))
        self.mask = columns < lengths[:, None]
        self.inner = (columns > 0) & (columns < lengths[:, None] - 1)
        self.positions = self.mask.nonzero()[:, 1]
        self.slots = self.mask.flatten().nonzero()[:, 0]

    def pad(self, rows: Tensor) -> Tensor:
        padded = rows.new_zeros(self.mask.numel(), rows.shape[1]).index_copy_(0, self.slots, rows)
        return padded.view(*self.mask.shape, -1)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.mix = nn.Linear(WIDTH, WIDTH)
        self.mix_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.up = nn.Linear(WIDTH, INNER)
        self.down = nn.Linear(INNER, WIDTH)
        self.down_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        # Every layer scores the tokens, so that a plainly harmless passage can leave early.
        self.head = nn.Linear(WIDTH, 1)

    def forward(self, states: Tensor, batch: Packed) -> Tensor:
        query, key, value = batch.pad(self.qkv(states)).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(query, key, value, batch.mask[:, None, None, :])
        mixed = mixed.transpose(1, 2).reshape(-1, WIDTH).index_select(0, batch.slots)
        states = self.mix_norm(states + self.mix(mixed))
        return self.down_norm(states + self.down(F.gelu(self.up(states))))


class Tagger(nn.Module):
    def __init__(self, embeddings: Tensor, base: dict[str, Tensor]) -> None:
        super().__init__()
        # Frozen, so that words that training never saw stay beside those that it did.
        self.embeddings = embeddings
        first = 2  # XLM-R numbers positions from two
        positions = base["embeddings.position_embeddings.weight"][first : first + POSITIONS]
        self.positions = positions.float() + base["embeddings.token_type_embeddings.weight"][0].float()
        self.norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.load_state_dict(renamed(base), strict=False)

    def forward(self, batch: Packed) -> Tensor:
        """Scores by passage, position and layer."""
        states = self.norm(self.embeddings[batch.ids] + self.positions[batch.positions])
        scores = []
        for layer in self.layers:
            states = layer(states, batch)
            scores.append(layer.get_submodule("head")(states))
        return batch.pad(torch.cat(scores, dim=1))


def renamed(base: dict[str, Tensor]) -> dict[str, Tensor]:
    """The base model's tensors under our names."""
    names = {
        "mix": "attention.output.dense",
        "mix_norm": "attention.output.LayerNorm",
        "up": "intermediate.dense",
        "down": "output.dense",
        "down_norm": "output.LayerNorm",
    }
    state = {}
    for part in ("weight", "bias"):
        state[f"norm.{part}"] = base[f"embeddings.LayerNorm.{part}"]
        for n in range(LAYERS):
            prefix = f"encoder.layer.{n}"
            attention = [base[f"{prefix}.attention.self.{name}.{part}"] for name in ("query", "key", "value")]
            state[f"layers.{n}.qkv.{part}"] = torch.cat(attention)
            state |= {f"layers.{n}.{ours}.{part}": base[f"{prefix}.{theirs}.{part}"] for ours, theirs in names.items()}
    return state


def best_run(scores: Tensor, counted: Tensor) -> Tensor:
    """By passage and layer, the best mean over RUN counted tokens, or over all if there are fewer."""
    weights = F.pad(counted.float(), (0, RUN))
    sums = (F.pad(scores, (0, 0, 0, RUN)) * weights[..., None]).unfold(1, RUN, 1).sum(-1)
    counts = weights.unfold(1, RUN, 1).sum(-1)
    partial = counts < counts.amax(1, keepdim=True)
    return (sums / counts.clamp(min=1)[..., None]).masked_fill(partial[..., None], -torch.inf).amax(1)
