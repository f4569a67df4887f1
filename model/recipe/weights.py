"""Writes both networks and the vocabulary to the one file that the scanner embeds."""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from .gate import Gate
from .tagger import Tagger

TABLE_LEVELS = 127
# Without VNNI, x86 adds pairs of 8-bit products in 16 bits; 7-bit weights cannot overflow that.
MATRIX_LEVELS = 63


def quantise(name: str, rows: Tensor, levels: int) -> dict[str, Tensor]:
    scale = rows.abs().amax(1).clamp(min=1e-12) / levels
    return {f"{name}.weight": (rows / scale[:, None]).round().to(torch.int8), f"{name}.scale": scale}


@torch.no_grad()
def export(gate: Gate, tagger: Tagger, vocabulary: Path, path: Path) -> None:
    tensors = {
        "vocabulary": torch.tensor(list(vocabulary.read_bytes()), dtype=torch.uint8),
        "tagger.positions": tagger.positions,
        **quantise("tagger.embeddings", tagger.embeddings, TABLE_LEVELS),
        **quantise("gate.embeddings", gate.embed(torch.arange(len(gate.base))), TABLE_LEVELS),
    }
    for name, module in [*gate.named_modules(prefix="gate"), *tagger.named_modules(prefix="tagger")]:
        if isinstance(module, nn.LayerNorm):
            tensors |= {f"{name}.weight": module.weight, f"{name}.bias": module.bias}
        elif isinstance(module, nn.Linear) and module is not gate.projection:
            tensors |= quantise(name, module.weight, MATRIX_LEVELS) | {f"{name}.bias": module.bias}
    save_file({name: tensor.detach().contiguous() for name, tensor in tensors.items()}, path)
