#!/usr/bin/env python3
"""Writes a SmolLM2 model from the Hugging Face hub as the GGUF file that llama.cpp loads.

usage: convert.py FOLDER OUTPUT

FOLDER holds config.json, tokenizer.json and model.safetensors. llama.cpp's own converter needs
PyTorch and is not in its packages; bfloat16 weights only have to be renamed and copied.
"""

import json
import math
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

ALIGNMENT = 32
FLOAT32, BFLOAT16 = 0, 30
NORMAL_TOKEN, CONTROL_TOKEN = 1, 3
NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "lm_head": "output",
    "model.layers": "blk",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
}


@dataclass
class Tensor:
    name: str
    shape: list[int]
    start: int

    @property
    def is_vector(self) -> bool:
        return len(self.shape) == 1

    @property
    def output_size(self) -> int:
        return math.prod(self.shape) * (4 if self.is_vector else 2)


def text(value: str) -> bytes:
    data = value.encode()
    return struct.pack("<Q", len(data)) + data


def typed(value: object) -> bytes:
    """A metadata value, after the number of its type."""
    if isinstance(value, bool):
        return struct.pack("<I?", 7, value)
    if isinstance(value, int):
        return struct.pack("<II", 4, value)
    if isinstance(value, float):
        return struct.pack("<If", 6, value)
    if isinstance(value, str):
        return struct.pack("<I", 8) + text(value)
    assert isinstance(value, list)
    if isinstance(value[0], str):
        return struct.pack("<IIQ", 9, 8, len(value)) + b"".join(map(text, value))
    return struct.pack(f"<IIQ{len(value)}i", 9, 5, len(value), *value)


def metadata(config: dict[str, Any], tokenizer: dict[str, Any]) -> dict[str, object]:
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    merges = [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    return {
        "general.architecture": "llama",
        "llama.block_count": config["num_hidden_layers"],
        "llama.context_length": config["max_position_embeddings"],
        "llama.embedding_length": config["hidden_size"],
        "llama.feed_forward_length": config["intermediate_size"],
        "llama.attention.head_count": config["num_attention_heads"],
        "llama.attention.head_count_kv": config["num_key_value_heads"],
        "llama.attention.layer_norm_rms_epsilon": float(config["rms_norm_eps"]),
        "llama.rope.freq_base": float(config["rope_theta"]),
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": [
            CONTROL_TOKEN if token in special else NORMAL_TOKEN for token in tokens
        ],
        "tokenizer.ggml.merges": merges,
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.ggml.add_bos_token": False,
    }


def read_tensors(weights: BinaryIO) -> Iterator[Tensor]:
    (length,) = struct.unpack("<Q", weights.read(8))
    header = json.loads(weights.read(length))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"convert.py: {name} is {entry['dtype']}, and only BF16 is supported")
        for theirs, ours in NAMES.items():
            name = name.replace(theirs, ours)
        yield Tensor(name, entry["shape"], 8 + length + entry["data_offsets"][0])


def interleave_halves(data: bytes, row_size: int, head_rows: int) -> bytes:
    """The hub rotates the two halves of a head against each other; llama.cpp, adjacent rows."""
    rows = [data[at : at + row_size] for at in range(0, len(data), row_size)]
    return b"".join(
        rows[head + row + half]
        for head in range(0, len(rows), head_rows)
        for row in range(head_rows // 2)
        for half in (0, head_rows // 2)
    )


def tensor_bytes(weights: BinaryIO, tensor: Tensor, head_rows: int) -> bytes:
    weights.seek(tensor.start)
    data = weights.read(math.prod(tensor.shape) * 2)
    if tensor.is_vector:
        return b"".join(b"\0\0" + data[at : at + 2] for at in range(0, len(data), 2))
    if ".attn_q." in tensor.name or ".attn_k." in tensor.name:
        return interleave_halves(data, tensor.shape[1] * 2, head_rows)
    return data


def write_header(output: BinaryIO, fields: dict[str, object], tensors: list[Tensor]) -> None:
    output.write(b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(fields)))
    for key, value in fields.items():
        output.write(text(key) + typed(value))
    offset = 0
    for tensor in tensors:
        rank, kind = len(tensor.shape), FLOAT32 if tensor.is_vector else BFLOAT16
        output.write(text(tensor.name))
        output.write(struct.pack(f"<I{rank}QIQ", rank, *reversed(tensor.shape), kind, offset))
        offset += tensor.output_size + -tensor.output_size % ALIGNMENT


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    head_rows = config["hidden_size"] // config["num_attention_heads"]
    with (folder / "model.safetensors").open("rb") as weights, target.open("wb") as output:
        tensors = list(read_tensors(weights))
        write_header(output, metadata(config, tokenizer), tensors)
        for tensor in tensors:
            output.write(bytes(-output.tell() % ALIGNMENT))
            output.write(tensor_bytes(weights, tensor, head_rows))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
