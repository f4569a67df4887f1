"""Trains the detector, chooses its thresholds, writes it to model/ and measures it on held-out cases."""

import argparse
import logging
import subprocess
from pathlib import Path

import torch

from . import held_out
from .corpus import only
from .scanner import Ids, Scanner
from .workshop import Workshop

ROOT = Path(__file__).resolve().parents[2]
FIRST_GATE_STEPS, GATE_STEPS, TAGGER_STEPS = 1000, 3500, 5100


def cargo(*arguments: str | Path) -> None:
    subprocess.run(["cargo", *arguments], cwd=ROOT, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m model.recipe", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with benign, attacks and written")
    parser.add_argument("--work", type=Path, default=ROOT / "target/recipe", help="where a stopped run resumes from")
    parser.add_argument("--steps", type=int, default=TAGGER_STEPS, help="training steps of the transformer")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.set_flush_denormal(True)

    cargo("build", "--release", "--example", "recipe_bridge")
    args.work.mkdir(parents=True, exist_ok=True)
    shop = Workshop(args.corpus, args.work.resolve(), Scanner(ROOT / "target/release/examples/recipe_bridge"))
    train(shop, args.steps, ROOT / "model")

    cases = held_out.write(only("report", shop.real), only("report", shop.written), shop.folder)
    cargo("run", "--release", "--", "eval", *cases)


def train(shop: Workshop, steps: int, destination: Path) -> None:
    trainer = shop.trainer()
    # A quick first gate finds the real text that is worth training on.
    mined = shop.kept("mined", lambda: shop.mine(shop.export(shop.gate(FIRST_GATE_STEPS), trainer.average, "first")))
    gate = shop.gate(GATE_STEPS, [ids for ids, _ in mined])

    def run(real: list[tuple[Ids, float]], until: int) -> None:
        trainer.run(trainer.batches(shop.items, real, shop.sampler(trainer.steps)), until, steps, shop.checkpoint)

    run(mined, steps * 4 // 5)
    alarms = shop.kept("alarms", lambda: shop.false_alarms(shop.export(gate, trainer.average, "draft")))
    run(mined + alarms + shop.plain_windows(), steps)
    model = shop.export(gate, trainer.average, "final")
    shop.ship(gate, trainer.average, model, shop.calibrate(model), destination)


if __name__ == "__main__":
    main()
