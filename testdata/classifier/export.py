"""Writes the tiny ONNX classifier beside it, for the tests of `--model`.

It takes "marmalade" for an attack and "quince" for a likely one, which no other detector would.
"""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

HERE = Path(__file__).parent
# Each word's logits for (INJECTION, SAFE); a text gets the largest of each.
LOGITS = {"[UNK]": (-5, 0), "[CLS]": (-5, 0), "[SEP]": (-5, 0), "quince": (2, 0), "marmalade": (9, 0)}

tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(LOGITS)}, "[UNK]"))
tokenizer.normalizer = normalizers.Lowercase()
tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
tokenizer.enable_truncation(16)  # published tokenizers often truncate, which must not hide text
tokenizer.save(str(HERE / "tokenizer.json"))

graph = helper.make_graph(
    [
        helper.make_node("Gather", ["table", "input_ids"], ["words"]),
        helper.make_node("ReduceMax", ["words"], ["logits"], axes=[1], keepdims=0),
    ],
    "classifier",
    [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"])
        for name in ("input_ids", "attention_mask")
    ],
    [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", 2])],
    [numpy_helper.from_array(np.array(list(LOGITS.values()), np.float32), "table")],
)
onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), HERE / "model.onnx")
(HERE / "config.json").write_text(json.dumps({"id2label": {"0": "INJECTION", "1": "SAFE"}}) + "\n")
