"""A small BERT with random weights, the same network in plain Python, and a hub that serves it."""

import hashlib
import json
import math
import random
import re
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WIDTH, INNER, HEADS, LAYERS, POSITIONS = 64, 128, 2, 2, 24
LETTERS = "abcdefghijklmnopqrstuvwxyz"
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "the", "port", *LETTERS, *(f"##{c}" for c in LETTERS)]
COMMIT = "c0" * 20


def make_weights(seed):
    generator = random.Random(seed)
    weights = {}

    def add(name, rows, spread, centre=0.0, columns=WIDTH):
        weights[name] = [
            [centre + generator.uniform(-spread, spread) for _ in range(columns)]
            for _ in range(rows)
        ]

    def dense(name, inputs=WIDTH, outputs=WIDTH):
        add(f"{name}.weight", outputs, 0.25, columns=inputs)
        add(f"{name}.bias", 1, 0.1, columns=outputs)

    def norm(name):
        add(f"{name}.LayerNorm.weight", 1, 0.2, centre=1.0)
        add(f"{name}.LayerNorm.bias", 1, 0.1)

    for name, rows in ("word", len(PIECES)), ("position", POSITIONS), ("token_type", 2):
        add(f"embeddings.{name}_embeddings.weight", rows, 1.0)
    norm("embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for name in "self.query", "self.key", "self.value", "output.dense":
            dense(f"{layer}.attention.{name}")
        norm(f"{layer}.attention.output")
        dense(f"{layer}.intermediate.dense", outputs=INNER)
        dense(f"{layer}.output.dense", inputs=INNER)
        norm(f"{layer}.output")
    return weights


def safetensors(weights):
    header, data = {}, b""
    for name, rows in weights.items():
        values = [value for row in rows for value in row]
        shape = [len(rows), len(rows[0])] if len(rows) > 1 else [len(values)]
        offsets = [len(data), len(data) + 4 * len(values)]
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": offsets}
        data += struct.pack(f"<{len(values)}f", *values)
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def files(seed=1, pooling="mean_tokens", **settings):
    config = {
        "model_type": "bert",
        "hidden_size": WIDTH,
        "intermediate_size": INNER,
        "num_attention_heads": HEADS,
        "num_hidden_layers": LAYERS,
        "max_position_embeddings": POSITIONS,
        "vocab_size": len(PIECES),
    }
    return {
        "config.json": json.dumps({**config, **settings}).encode(),
        "vocab.txt": "\n".join(PIECES).encode(),
        "1_Pooling/config.json": json.dumps({f"pooling_mode_{pooling}": True}).encode(),
        "model.safetensors": safetensors(make_weights(seed)),
    }


def save(folder, **options):
    for name, content in files(**options).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def embed(tokens, pooling, seed=1):
    weights = make_weights(seed)

    def dense(name, row):
        pairs = zip(weights[f"{name}.weight"], weights[f"{name}.bias"][0], strict=True)
        return [dot(column, row) + bias for column, bias in pairs]

    def norm(name, *addends):
        row = [sum(column) for column in zip(*addends, strict=True)]
        row = [value - sum(row) / WIDTH for value in row]
        (gain,), (bias,) = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        spread = math.sqrt(dot(row, row) / WIDTH)
        return [row[i] / spread * gain[i] + bias[i] for i in range(WIDTH)]

    def attend(query, keys, values):
        size = WIDTH // HEADS
        for head in (slice(start, start + size) for start in range(0, WIDTH, size)):
            shares = [math.exp(dot(query[head], key[head]) / math.sqrt(size)) for key in keys]
            for column in zip(*(value[head] for value in values), strict=True):
                yield dot(shares, column) / sum(shares)

    words, places, segments = (
        weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    rows = [norm("embeddings", words[t], places[at], segments[0]) for at, t in enumerate(tokens)]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        queries, keys, values = (
            [dense(f"{layer}.attention.self.{name}", row) for row in rows]
            for name in ("query", "key", "value")
        )
        for at, query in enumerate(queries):
            update = dense(f"{layer}.attention.output.dense", list(attend(query, keys, values)))
            row = norm(f"{layer}.attention.output", rows[at], update)
            inner = dense(f"{layer}.intermediate.dense", row)
            inner = [x * (1 + math.erf(x / math.sqrt(2))) / 2 for x in inner]
            rows[at] = norm(f"{layer}.output", row, dense(f"{layer}.output.dense", inner))
    pool = {"mean_tokens": sum, "max_tokens": max, "cls_token": lambda column: column[0]}[pooling]
    vector = [pool(column) for column in zip(*rows, strict=True)]
    return [value / math.sqrt(dot(vector, vector)) for value in vector]


class Server(ThreadingHTTPServer):
    """Serves on loopback for the length of a `with`. `answer` takes the request's handler."""

    def __init__(self):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = self.server.answer(self)
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(body)

            do_HEAD = do_POST = do_GET

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Hub(Server):
    """Has test/tiny. As on the real hub, the weights are described by a redirect to storage."""

    def __init__(self):
        super().__init__()
        self.files = files()
        self.stops_at = None
        self.token, self.storage, self.authorizations = None, "", []
        self.honours_range, self.garbles = True, False

    def answer(self, request):
        self.requests.append((request.command, request.path, request.headers["Range"]))
        self.authorizations.append(request.headers["Authorization"])
        if self.token and self.authorizations[-1] != f"Bearer {self.token}":
            return 401, {"X-Error-Code": "RepoNotFound"}, b""
        if request.path == "/storage":
            return self.weights(request.headers["Range"])
        found = re.fullmatch(f"/test/tiny/resolve/(?:main|{COMMIT})/(.+)", request.path)
        content = found and self.files.get(found[1])
        if not content:
            return 404, {}, b""
        headers = {"X-Repo-Commit": COMMIT}
        if found[1] != "model.safetensors":
            tag = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
            return 200, {**headers, "ETag": f'W/"{tag}"'}, content
        headers["X-Linked-Etag"] = f'"{hashlib.sha256(content).hexdigest()}"'
        headers["Location"] = f"{self.storage}/storage"
        return 302, {**headers, "X-Linked-Size": len(content)}, b""

    def weights(self, wanted):
        content = self.files["model.safetensors"]
        content = content[:-1] + b"?" if self.garbles else content
        start = int(wanted[len("bytes=") : -1]) if wanted and self.honours_range else 0
        headers = {"Content-Length": len(content) - start}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        return 206 if start else 200, headers, content[start : self.stops_at]
