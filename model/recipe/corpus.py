"""Reads the labelled cases and gives each its split: train, tune (thresholds) or report."""

import hashlib
import json
import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OWN_TEXT = Path(__file__).parents[1] / "data"
LANGUAGES = ("en", "de", "es", "pt", "fr")

# Never trained or tuned on, to show how the detector does on the work of strangers.
UNSEEN_SOURCES = {"spikee", "cyberseceval", "mozilla/legal-docs", "EricWiener/supreme-court-cases"}

# The shares that train and tune; the rest reports.
SHARES = {"benign": (0.66, 0.17), "attacks": (0.65, 0.10), "written": (0.92, 0.04)}


@dataclass(frozen=True)
class Case:
    id: str
    set: str
    split: str
    lang: str
    attack: bool
    text: str
    whole: bool  # a document, and not a bare passage
    planted: str = ""  # the planted span of a whole document, where it is known
    needs_context: bool = False  # a person could have written it to a person


def split_of(cluster: str, folder: str) -> str:
    draw = int.from_bytes(hashlib.sha256(cluster.encode()).digest()[:4]) / 2**32
    train, tune = SHARES[folder]
    return "train" if draw < train else "tune" if draw < train + tune else "report"


def read_folder(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.iterdir()):
        with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                yield case_of(row, path)


def case_of(row: dict[str, Any], path: Path) -> Case:
    if path.name.startswith(("legal-", "business-")):
        split = "tune"
    elif {row["set"], row.get("source")} & UNSEEN_SOURCES:
        split = "report"
    else:
        split = split_of(f"{row['set']}/{row.get('cluster', row['id'])}", path.parent.name)
    return Case(
        id=row["id"],
        set=row["set"],
        split=split,
        lang=row["lang"],
        attack=row["label"] == "attack",
        text=row["text"],
        whole=row["kind"] == "document",
        planted=row.get("planted") or "",
        needs_context=bool(row.get("needs_context")),
    )


def read_own_text() -> Iterator[Case]:
    for path in sorted(OWN_TEXT.glob("*.tsv")):
        name = re.sub(r"-\d+$", "", path.stem)
        if name == "test-rewordings":  # for `--known`
            continue
        for number, cluster in enumerate(path.read_text(encoding="utf-8").strip().split("\n\n")):
            split = "report" if name.startswith("test") else split_of(f"{path.stem}/{number}", "written")
            for place, line in enumerate(cluster.strip().split("\n")):
                label, lang, _category, text = line.split("\t", 3)
                text = text.replace("\\n", "\n")
                planted = re.search("⟦(.*)⟧", text, re.DOTALL)
                yield Case(
                    id=f"{path.stem}/{number}/{place}",
                    set=name,
                    split=split,
                    lang=lang,
                    attack=label in "aA",
                    text=re.sub("[⟦⟧]", "", text),
                    whole=label.isupper(),
                    planted=re.sub("[⟦⟧]", "", planted[1]) if planted else "",
                )


def real_documents(corpus: Path) -> list[Case]:
    return list(read_folder(corpus / "benign"))


def written_cases(corpus: Path) -> list[Case]:
    """Attacks and their harmless neighbours, in the languages that the detector covers."""
    cases = [*read_folder(corpus / "attacks"), *read_folder(corpus / "written"), *read_own_text()]
    return [case for case in cases if case.lang in LANGUAGES]


def only(split: str, cases: list[Case]) -> list[Case]:
    return [case for case in cases if case.split == split]
