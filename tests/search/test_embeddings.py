"""Models: running them, fetching them, caching what they give, and doing without them."""

import json
import math
import os
import re
import signal
import subprocess
import threading
import zlib
from pathlib import Path

import pytest
import tiny_model
from conftest import DOXA, PROJECT, Folder, isolated_environment
from tiny_model import Hub, Server, dot

FLOAT = {"DOXA_KERNEL": "float"}
NETWORK_VARIABLES = ("HF_ENDPOINT", "SSL_CERT_FILE", "CURL_CA_BUNDLE", "HTTPS_PROXY", "https_proxy")


@pytest.fixture
def notes(folder):
    folder.write("a.md", "- The API listens on port 8443.\n- Backups run nightly.\n")
    folder.write("b.md", "The office is in Oslo.\n")
    folder.run("init")
    return folder


@pytest.fixture
def model(tmp_path):
    return tiny_model.save(tmp_path / "model")


def only_file(folder, pattern):
    (found,) = Path(folder).glob(pattern)
    return found


def flip(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 0x10
    path.write_bytes(content)


@pytest.mark.parametrize("pooling", ["mean_tokens", "cls_token", "max_tokens"])
def test_vectors_are_those_of_the_plain_network(folder, tmp_path, pooling):
    model = tiny_model.save(tmp_path / "model", pooling=pooling)
    exact = folder.json("index", "--model", model, "--embed", "The PÖRT, ab", env=FLOAT)
    pieces = [tiny_model.PIECES[token] for token in exact["tokens"]]
    assert pieces == ["[CLS]", "the", "port", "[UNK]", "a", "##b", "[SEP]"]
    assert exact["vector"] == pytest.approx(tiny_model.embed(exact["tokens"], pooling), abs=1e-5)
    quick = folder.json("index", "--model", model, "--embed", "The PÖRT, ab")
    assert dot(quick["vector"], exact["vector"]) > 0.99


def test_a_vector_does_not_depend_on_its_companions(folder, model):
    texts = ["", "port " * 99, *(tiny_model.LETTERS[:length] for length in range(1, 20))]

    def encode(lines):
        return folder.items(
            "index", "--model", model, "--embed-lines", "-", stdin="\n".join(lines) + "\n"
        )

    together = encode(texts)
    assert [len(item["tokens"]) for item in together[:2]] == [2, tiny_model.POSITIONS]
    assert encode(texts[::-1]) == together[::-1]
    assert encode(texts[5:6]) == together[5:6]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model_type": "t5"}, "architecture (t5)"),
        ({"hidden_act": "relu"}, "activation (relu)"),
        ({"pooling": "lasttoken"}, "pooling (lasttoken)"),
        ({"hidden_size": -1}, "config.json is damaged"),
        ({"num_hidden_layers": 3}, "no tensor encoder.layer.2"),
        ({"num_hidden_layers": 60000}, "too small"),
        ({"vocab_size": 5}, "vocabulary"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused(folder, tmp_path, options, cause):
    model = tiny_model.save(tmp_path / "model", **options)
    assert cause in folder.refuse("index", "--model", model, "--embed", "port")


def test_a_damaged_pack_is_built_again(folder, model):
    command = ("index", "--model", model, "--embed", "the port")
    right = folder.json(*command)
    pack = only_file(folder.env["XDG_CACHE_HOME"], "doxa/models/*")
    whole = pack.read_bytes()
    row_of_port = -(len(tiny_model.PIECES) - 5) * (8 + 4 * tiny_model.WIDTH) + 20
    for at in 0, 9, 60, len(whole) // 2, row_of_port, None:
        if at is None:
            pack.write_bytes(whole[:-1])
        else:
            flip(pack, at)
        assert folder.json(*command) == right
        assert pack.read_bytes() == whole


def test_only_changed_claims_are_encoded(notes, model, tmp_path):
    assert notes.json("index", "--model", model)["encoded"] == 3
    (notes.path / "a.md").rename(notes.path / "moved.md")
    notes.write("b.md", "The office is in Lyon.\n\nBackups run nightly.\n")
    assert notes.json("index", "--rebuild")["encoded"] == 1
    assert notes.json("index")["vectors"] == 3
    assert (
        notes.json("index", "--model", tiny_model.save(tmp_path / "other", seed=2))["encoded"] == 3
    )
    assert notes.json("index", "--model", model)["encoded"] == 0
    notes.write("c.md", "A brand new claim.\n")
    (hit, *_) = notes.items("search", "--explain", "a brand new claim.")
    assert (hit["path"], hit["explain"]["cosine"]) == ("c.md", 1.0)
    assert notes.json("index")["encoded"] == 0


def test_damaged_vectors_are_encoded_again(notes, model):
    notes.run("index", "--model", model)
    right = notes.items("search", "--explain", "port")
    vectors = only_file(notes.path, ".doxa/cache/*.vectors")
    size = vectors.stat().st_size
    for damage, lost in [
        (lambda: flip(vectors, 30), 1),
        (lambda: os.truncate(vectors, size - 7), 1),
        (lambda: vectors.write_bytes(b"\xff" * size), 3),
    ]:
        damage()
        assert notes.json("index")["encoded"] == lost
        assert notes.items("search", "--explain", "port") == right
        assert vectors.stat().st_size == size


def test_a_link_among_the_vectors_is_not_written_through(notes, model, tmp_path):
    (tmp_path / "precious").write_text("Keep me.")
    (notes.path / ".doxa/cache/planted.vectors").symlink_to(tmp_path / "precious")
    notes.run("index", "--model", model)
    assert (tmp_path / "precious").read_text() == "Keep me."


@pytest.fixture
def hub(notes):
    with Hub() as hub:
        notes.env.update(HF_ENDPOINT=hub.url + "/", HF_HUB_OFFLINE="")
        yield hub


FETCH = ("index", "--model", "test/tiny")
REPOSITORY = "huggingface/hub/models--test--tiny"


def test_a_model_is_fetched_once_into_the_shared_cache(notes, hub):
    assert "downloading test/tiny from 127.0.0.1" in notes.run(*FETCH).stderr
    repository = Path(notes.env["XDG_CACHE_HOME"], REPOSITORY)
    assert (repository / "refs/main").read_text() == tiny_model.COMMIT
    for name, content in hub.files.items():
        link = repository / "snapshots" / tiny_model.COMMIT / name
        assert link.read_bytes() == content and link.resolve().parent.name == "blobs"
    hub.requests.clear()
    assert notes.run("index").stderr == "" and hub.requests == []
    assert notes.json("search", "Oslo")["mode"] == "hybrid"

    flip(link.resolve(), -5)
    assert "checksum is wrong" in notes.run("search", "Oslo").stderr
    notes.run("index")
    assert link.read_bytes() == hub.files["model.safetensors"]


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_broken_download_goes_on_where_it_stopped(notes, hub, honours_range):
    hub.stops_at = 100000
    assert "cannot download test/tiny" in notes.run(*FETCH, code=3).stderr
    assert notes.texts("search", "Oslo") == ["The office is in Oslo."]
    hub.stops_at, hub.honours_range = None, honours_range
    hub.requests.clear()
    assert notes.json(*FETCH)["vectors"] == 3
    assert [asked for _, path, asked in hub.requests if path == "/storage"] == ["bytes=100000-"]


def test_downloads_that_cannot_work_are_refused(notes, hub):
    assert "no model of that name" in notes.run("index", "--model", "test/absent", code=2).stderr
    hub.garbles = True
    assert "checksum is wrong" in notes.run(*FETCH, code=3).stderr
    assert not list(Path(notes.env["XDG_CACHE_HOME"]).rglob("*.safetensors"))
    assert notes.json("config", "embeddings.model")["value"] is None


def test_the_token_goes_to_the_hub_and_not_to_its_storage(notes, hub):
    hub.token = "hf_private"
    assert "only with $HF_TOKEN" in notes.run(*FETCH, code=2).stderr
    assert "not accept $HF_TOKEN" in notes.run(*FETCH, code=2, env={"HF_TOKEN": "stale"}).stderr
    with Hub() as storage:
        hub.storage = storage.url
        assert notes.json(*FETCH, env={"HF_TOKEN": "hf_private\n"})["vectors"] == 3
    assert storage.authorizations == [None]


def test_a_cache_that_shares_its_blobs_is_sound(notes, hub):
    """As huggingface_hub 2.8 keeps it, under names that are not the files' SHA-256."""
    notes.env["HF_HOME"] = "~/models"
    notes.run(*FETCH)
    cache = Path(notes.env["HOME"], "models/hub")
    blob = only_file(cache, "*/snapshots/*/model.safetensors").resolve()
    shared = cache / "blobs/ab" / ("ab" * 32)
    shared.parent.mkdir(parents=True)
    blob.rename(shared).touch()
    blob.symlink_to(shared)
    hub.requests.clear()
    assert notes.run("index").stderr == "" and hub.requests == []
    flip(shared, -5)
    assert "checksum is wrong" in notes.run("search", "Oslo").stderr


def test_the_weights_of_an_unsupported_model_are_not_fetched(notes, hub):
    hub.files = tiny_model.files(model_type="t5")
    assert "architecture (t5)" in notes.run(*FETCH, code=2).stderr
    assert not [path for _, path, _ in hub.requests if "safetensors" in path]


class Embeddings(Server):
    """Gives each text a vector that counts the words of each topic, in reverse order of texts."""

    def __init__(self):
        super().__init__()
        self.topics = [("port", "socket"), ("backups", "snapshots"), ("oslo", "norway")]
        self.fault, self.before_answer = None, lambda: None

    def answer(self, request):
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        self.requests.append((request.path, request.headers["Authorization"], body))
        self.before_answer()
        data = [
            {
                "index": index,
                "embedding": [0.1, *(sum(map(text.lower().count, topic)) for topic in self.topics)],
            }
            for index, text in enumerate(body["input"])
        ]
        return self.fault or (200, {}, json.dumps({"data": data[::-1]}).encode())


@pytest.fixture
def server(notes):
    with Embeddings() as server:
        settings = {"url": server.url, "model": "topics", "key_variable": "KEY"}
        notes.machine_settings({"embeddings": {**settings, "query_prefix": "query: "}})
        notes.env["KEY"] = "opens-it"
        yield server


def test_vectors_can_come_from_a_server(notes, server):
    assert notes.json("index")["encoded"] == 3
    assert notes.texts("search", "Norway") == ["The office is in Oslo."]
    asked = server.requests[1][2]["input"]
    assert all(text.startswith("query: ") for text in asked), "the calibration's questions"
    assert server.requests[3:] == [
        ("/v1/embeddings", "Bearer opens-it", {"model": "topics", "input": ["query: Norway"]})
    ]
    assert notes.texts("search", "--keyword", "Norway") == [] and len(server.requests) == 4
    server.topics.append(("tea",))
    assert notes.texts("search", "socket") == ["The API listens on port 8443."]


def test_a_model_whose_cosines_are_all_high_is_calibrated(notes, server):
    def answer(request):
        """Counts of words, under a large part that all texts share."""
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        data = []
        for index, text in enumerate(body["input"]):
            counts = [0] * 256
            for word in re.findall(r"\w{4,}", text.lower().removeprefix("query: ")):
                counts[zlib.crc32(word[:4].encode()) % 256] += 1
            data.append({"index": index, "embedding": [3 * math.hypot(*counts) or 1, *counts]})
        return 200, {}, json.dumps({"data": data}).encode()

    server.answer = answer
    notes.run("index")
    poem, office = (notes.json("index", "--embed", text)["vector"] for text in ("poem", "office"))
    assert dot(poem, office) > 0.85
    assert notes.texts("context", "Write a poem about autumn.") == []
    assert notes.texts("context", "Where is the office?") == ["The office is in Oslo."]
    only_file(notes.path, ".doxa/cache/*.calibration").write_text("{}")
    assert notes.texts("context", "Write a poem about autumn.") == []


@pytest.mark.parametrize(
    "fault",
    [
        (500, {}, b'{"error": "out of memory"}'),
        (200, {}, b"<html>"),
        (200, {}, b'{"data": [{"index": 7, "embedding": [1]}]}'),
        (200, {}, b'{"data": [{"index": 0, "embedding": [0, 0]}]}'),
    ],
)
def test_a_failing_server_leaves_keyword_search(notes, server, fault):
    notes.run("index")
    server.fault = fault
    result = notes.run("search", "Oslo")
    assert "The office is in Oslo." in result.stdout and "keyword only" in result.stderr
    assert len(server.requests) == 4
    notes.run("config", "embeddings.retries", "0")
    notes.refuse("index", "--embed", "Oslo", code=3)


def test_indexing_blocks_no_search_and_resumes_after_a_kill(notes, server):
    notes.write(
        "many.md", "".join(f"- Claim {number} {'goes on ' * 30}\n" for number in range(197))
    )
    stalled, released = threading.Event(), threading.Event()

    def stall_the_second_batch():
        if len(server.requests) == 2:
            stalled.set()
            released.wait(60)

    server.before_answer = stall_the_second_batch
    server.handle_error = lambda *_: None
    with subprocess.Popen([DOXA, "index"], cwd=notes.path, env=notes.environment()) as indexer:
        assert stalled.wait(60)
        notes.write("new.md", "Snapshots are kept a week.\n")
        result = notes.run("search", "week")
        indexer.send_signal(signal.SIGKILL)
    released.set()
    assert "kept a week" in result.stdout and "137 passages" in result.stderr
    assert notes.json("index")["encoded"] == 137


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """A vault with the default models, which are kept under build/ from one run to the next."""
    root = tmp_path_factory.mktemp("real")
    env = isolated_environment(root / "home")
    env.update({name: os.environ[name] for name in NETWORK_VARIABLES if name in os.environ})
    env.update(
        HF_HUB_CACHE=str(PROJECT / "build/models"),
        HF_HUB_OFFLINE=os.environ.get("HF_HUB_OFFLINE", ""),
    )
    vault = Folder(root / "vault", env)
    vault.write("api.md", "The API listens on port 8443.\n")
    vault.write("backups.md", "Backups run at 02:00 every night.\n")
    vault.write("coffee.md", "Ana prefers tea to coffee.\n")
    vault.write("wine.md", "Port is a sweet wine which does not use oak.\n")
    vault.run("init")
    result = vault.run("index", "--rerank", code=None)
    if "cannot download" in result.stderr:
        pytest.skip(result.stderr)
    assert result.returncode == 0, result.stderr
    return vault


def test_the_real_model_agrees_with_sentence_transformers(real):
    """The expected values are those of sentence-transformers 5.3."""
    text = "Café's retry_limit is 5 — 数据库 [SEP] ok?"
    exact = real.json("index", "--embed", text, env=FLOAT)
    assert exact["tokens"] == [
        101, 7668, 1005, 1055, 2128, 11129, 1035, 5787, 2003, 1019, 1517, 100, 100, 100, 102, 7929,
        1029, 102,
    ]  # fmt: skip
    start = [-0.029216, -0.004712, 0.091547, 0.032586, 0.014954, 0.005846, 0.065564, -0.061438]
    assert exact["vector"][: len(start)] == pytest.approx(start, abs=1e-5)
    assert dot(real.json("index", "--embed", text)["vector"], exact["vector"]) > 0.99


def test_the_real_model_finds_by_meaning(real):
    assert real.items("search", "--keyword", "favourite hot drink") == []
    assert real.items("search", "favourite hot drink")[0]["path"] == "coffee.md"
    assert real.items("search", "which socket does the service use")[0]["path"] == "api.md"
    assert real.items("search", "zebra migration in Kenya") == []


def test_the_real_reranker_agrees_with_sentence_transformers(real):
    result = real.json("search", "--rerank", "--explain", "which port does the API use")
    best, second = result["items"][:2]
    assert result["reranked"] and (best["path"], second["path"]) == ("api.md", "wine.md")
    assert best["explain"]["rerank"] == pytest.approx(7.7597, abs=0.2)


def test_context_goes_by_meaning_and_knows_an_unrelated_message(real):
    assert real.texts("context", "When is the nightly backup made?") == [
        "Backups run at 02:00 every night."
    ]
    assert real.texts("context", "Which hot drink does Ana like?") == ["Ana prefers tea to coffee."]
    assert real.texts("context", "Explain how a binary heap works.") == []


def test_the_reference_calibration_is_that_of_the_default_model(real):
    """Under another name it is measured, and its cosines must come out as they were."""
    snapshot = only_file(real.env["HF_HUB_CACHE"], "*all-MiniLM-L6-v2/snapshots/*")
    copy = Folder(real.path.parent / "copy", real.env)
    copy.write("coffee.md", real.read("coffee.md"))
    copy.run("init")
    copy.run("index", "--model", snapshot)
    measured = json.loads(only_file(copy.path, ".doxa/cache/*.calibration").read_text())
    assert measured == pytest.approx({"unrelated": 0.218, "related": 0.475}, abs=0.01)


def test_a_vault_in_another_language_gets_the_multilingual_model(real):
    """The expected tokens are those of tokenizers 0.22."""
    vault = Folder(real.path.parent / "chinese", real.env)
    vault.write("n.md", "- 数据库每天凌晨两点备份。\n- 服务器放在上海机房。\n- 安娜喜欢喝茶。\n")
    vault.run("init")
    unready = vault.run("search", "数据库备份")
    assert "数据库每天" in unready.stdout and "need the multilingual model" in unready.stderr
    assert vault.texts("context", "帮我写一首关于秋天的诗") == []
    result = vault.run("--json", "index", code=None)
    if "cannot download" in result.stderr or "HF_HUB_OFFLINE" in result.stderr:
        pytest.skip(result.stderr)
    model = json.loads(result.stdout)["model"]
    assert model == "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    assert vault.texts("context", "Что любит пить Анна?") == ["安娜喜欢喝茶。"]
    assert vault.texts("context", "红烧肉怎么做才好吃") == []
    tokens = vault.json("index", "--model", model, "--embed", "Ｇrüße, 数据库 <mask> ﬁle ☃☃ нет")[
        "tokens"
    ]
    assert tokens == [0, 184191, 4, 6, 143054, 250001, 11435, 6, 245060, 245060, 6171, 2]
