"""The encoder's speed beside ONNX Runtime, and its agreement with sentence-transformers."""

import json
import time
from collections.abc import Callable
from typing import Any

from .harness import Bench, Cost, interleave, need_module, table
from .speed import ONNX_MODEL

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LONGEST = 256
ROUND_CLAIMS = 200


def onnx_job(name: str, batch: int, texts: list[str]) -> Callable[[int], Cost]:
    """Batches of like lengths, so that little goes on padding. Loading is not timed."""
    numpy, runtime = need_module("numpy"), need_module("onnxruntime")
    download = need_module("huggingface_hub").hf_hub_download
    tokenizer = need_module("tokenizers").Tokenizer.from_file(
        download(ONNX_MODEL, "tokenizer.json")
    )
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(download(ONNX_MODEL, f"onnx/{name}.onnx"), options)
    tokenizer.no_padding()
    tokenizer.enable_truncation(LONGEST)

    def job(_: int) -> Cost:
        started, cpu_started = time.perf_counter(), time.process_time()
        rows = sorted((tokenizer.encode(text).ids for text in texts), key=len)
        for group in (rows[at : at + batch] for at in range(0, len(rows), batch)):
            ids = numpy.array([row + [0] * (len(group[-1]) - len(row)) for row in group])
            mask = (ids > 0).astype(ids.dtype)
            session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})
        return Cost(time.perf_counter() - started, time.process_time() - cpu_started)

    return job


def throughput(bench: Bench) -> None:
    """On one thread each. doxa's time is that of its whole process, printing included."""
    texts = bench.claims[:ROUND_CLAIMS]
    settings, lines = bench.work / "one-thread/doxa/config.yaml", bench.work / "claims.txt"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(json.dumps({"embeddings": {"threads": 1}}))
    lines.write_text("\n".join(texts))
    kernel = bench.ask(bench.vault, "index", "--embed", "")["kernel"]
    command = [str(bench.doxa), "index", "--embed-lines", str(lines)]
    jobs = {
        f"doxa, {kernel}": lambda _: bench.cost(
            bench.vault, command, XDG_CONFIG_HOME=str(settings.parent.parent)
        ),
        **{
            f"ONNX Runtime, {kind}, batches of {batch}": onnx_job(name, batch, texts)
            for kind, name in (("float", "model"), ("int8", "model_quantized"))
            for batch in (1, 8)
        },
    }
    costs = interleave(5, *jobs.values())
    table(
        ["Encoder", "Claims a CPU second", "doxa is faster by"],
        *(
            [
                name,
                f"{len(texts) / cost.cpu_seconds:.0f}",
                f"{cost.cpu_seconds / costs[0].cpu_seconds:.2f}",
            ]
            for name, cost in zip(jobs, costs, strict=True)
        ),
    )


def agreement(bench: Bench) -> None:
    numpy, texts = need_module("numpy"), bench.claims
    model = need_module("sentence_transformers").SentenceTransformer(MODEL, device="cpu")
    vectors = model.encode(texts, normalize_embeddings=True)
    tokens = model.tokenizer(texts, truncation=True, max_length=LONGEST)["input_ids"]
    rows: list[list[Any]] = [["Kernel", "Same tokens", "Mean cosine", "Least cosine"]]
    for kernel in "float", "":
        items = bench.ask(
            bench.vault, "index", "--embed-lines", "-", text="\n".join(texts), DOXA_KERNEL=kernel
        )["items"]
        same = sum(item["tokens"] == ids for item, ids in zip(items, tokens, strict=True))
        cosines = (numpy.array([item["vector"] for item in items]) * vectors).sum(axis=1)
        mean, least = f"{cosines.mean():.6f}", f"{cosines.min():.6f}"
        rows.append([items[0]["kernel"], f"{same} of {len(texts)}", mean, least])
    table(*rows)
