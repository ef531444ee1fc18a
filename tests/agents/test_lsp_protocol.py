"""The language server's lifecycle, framing and positions."""

import asyncio
import json
import random
import re
from pathlib import Path

import pytest
import pytest_lsp
from conftest import DOXA, SANITIZED
from editor import Editor, frame, position_at, span_of
from lsprotocol import types

STALE = "<!-- doxa {verified: measured, verified_date: 2025-01-01, evidence: x.conf} -->"
WIDE = "- 🚀 部署 é: see"


@pytest.fixture
def editor(vault):
    made = Editor(vault, "--stdio")
    yield made
    assert made.stop() in (0, 1)


def bury_a_note(vault):
    old = vault.add("The API listens on port 8443.")
    new = vault.json("supersede", old["id"], "The API listens on port 9443.")["memory"]
    return old["path"], new["path"]


async def drive_with_pytest_lsp(vault, profile):
    old, new = bury_a_note(vault)
    text = f"{WIDE} [端口]({old}) 🎉\r\n- 😀 夜间 backups run at 02:00. {STALE}\r\n"
    uri = (vault.path / "笔记 1.md").as_uri()
    document = types.TextDocumentIdentifier(uri=uri)
    config = pytest_lsp.ClientServerConfig([str(DOXA), "lsp"], server_env=vault.environment())
    client = await config.start()
    capabilities = pytest_lsp.client_capabilities(profile)
    result = await client.initialize_session(types.InitializeParams(capabilities=capabilities))
    encoding = result.capabilities.position_encoding

    def at(part):
        return types.Position(**position_at(text, text.index(part), encoding))

    def part_in(span):
        ends = {"start": span.start, "end": span.end}
        plain = {key: {"line": end.line, "character": end.character} for key, end in ends.items()}
        return span_of(text, plain, encoding)

    item = types.TextDocumentItem(uri=uri, language_id="markdown", version=1, text=text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(text_document=item))
    await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    assert [(each.code, text[part_in(each.range)]) for each in client.diagnostics[uri]] == [
        ("dead-link", f"[端口]({old})"),
        ("stale", "😀 夜间 backups run at 02:00."),
    ]
    hover = await client.text_document_hover_async(types.HoverParams(document, at("[端口")))
    assert "9443" in hover.contents.value
    before = await client.text_document_definition_async(types.DefinitionParams(document, at(" [")))
    assert before is None
    found = await client.text_document_definition_async(types.DefinitionParams(document, at("[端")))
    assert found.uri == (vault.path / new).as_uri()
    items = await client.text_document_completion_async(
        types.CompletionParams(document, at("sured,"))
    )
    assert {each.label: text[part_in(each.text_edit.range)] for each in items} == dict.fromkeys(
        ["measured", "claimed", "inferred"], "measured"
    )
    actions = await client.text_document_code_action_async(
        types.CodeActionParams(
            document, types.Range(at("backups"), at("backups")), types.CodeActionContext([])
        )
    )
    action = actions[0] if actions[0].edit else await client.code_action_resolve_async(actions[0])
    changes = action.edit.document_changes
    [edit] = changes[0].edits if changes else action.edit.changes[uri]
    part = part_in(edit.range)
    vault.write("笔记 1.md", text[: part.start] + edit.new_text + text[part.stop :])
    assert vault.show("笔记 1.md:2")["counts_as"] == "measured"
    await client.shutdown_session()
    await client.stop()
    return encoding


@pytest.mark.parametrize(
    ("profile", "encoding"),
    [("visual-studio-code", "utf-16"), ("neovim@v0.11.0", "utf-8"), ("emacs", "utf-8")],
)
def test_a_real_client_with_emoji_and_cjk_before_the_cursor(vault, profile, encoding):
    story = asyncio.wait_for(drive_with_pytest_lsp(vault, profile), 240)
    assert asyncio.run(story) == encoding


def test_the_lifecycle_is_enforced(vault):
    editor = Editor(vault)
    assert editor.ask("textDocument/hover")["error"]["code"] == -32002
    early = editor.open("early.md", f"Early. {STALE}\n")
    editor.start()
    assert early.at("hover", 0) is None
    assert editor.ask("initialize", {"capabilities": {}})["error"]["code"] == -32600
    assert editor.ask("textDocument/rename")["error"]["code"] == -32601
    editor.notify("$/cancelRequest", {"id": 1})
    assert editor.ask("shutdown") == {"jsonrpc": "2.0", "id": editor.last_id, "result": None}
    assert editor.ask("textDocument/hover")["error"]["code"] == -32600
    editor.notify("exit")
    assert editor.server.wait(60) == editor.stop() == 0
    assert editor.errors == []


def test_leaving_without_shutdown_exits_with_1(vault):
    editor = Editor(vault).start()
    editor.notify("exit")
    assert editor.server.wait(60) == editor.stop() == 1
    assert Editor(vault).start().stop() == 1


NONSENSE = [
    (frame(b"{not json"), [-32700]),
    (frame(b""), [-32700]),
    (frame(b"[" * 100000), [-32700]),
    (frame(b"[]"), [-32600]),
    (frame(b'{"jsonrpc": "2.0", "method": 7}'), [-32600]),
    (frame(b'{"jsonrpc": "2.0", "id": {}, "method": "shutdown"}'), [-32600]),
    (frame(b'{"jsonrpc": "2.0", "id": 99, "result": null}'), []),
    (b"hello\r\n\r\n", [-32700]),
    (b"Content-Type: text/plain\r\n\r\n{}", [-32700]),
    (b"Content-Length: -5\r\n\r\n{}", [-32700]),
    (b"Content-Length: 99999999999999999999999\r\n\r\n", [-32700]),
    (b'Content-Length: 4\r\n\r\n{"a": "too short"}', [-32700, -32700]),
    (b"\0\xff" * 50000, [-32700]),
    (frame(b" " * (16 * 2**20 + 1)), [-32600]),
    (b'content-length:17\nContent-Type: x; charset=utf8\n\n{"result": false}', []),
]


def test_nonsense_gets_errors_and_the_server_lives_on(editor):
    buffer = editor.start().open("a.md", f"Backups run. {STALE}\n")
    for data, codes in NONSENSE:
        editor.write(data)
        assert "stale" in buffer.hover(0)
        assert editor.errors == codes, data[:60]
        editor.errors.clear()
    named = {"textDocument": {"uri": buffer.uri}}
    for method in ("hover", "definition", "completion", "codeAction"):
        for params in (named, {**named, "position": {"line": -1, "character": "x"}}):
            assert editor.ask(f"textDocument/{method}", params)["error"]["code"] == -32602
    for method in ("codeAction/resolve", "workspace/executeCommand"):
        assert editor.ask(method, [1])["error"]["code"] == -32602


def test_a_message_may_come_a_byte_at_a_time(editor):
    for byte in frame(b'{"jsonrpc": "2.0", "id": "\xc3\xa9", "method": "initialize"}'):
        editor.write(bytes([byte]))
    assert editor.receive()["id"] == "é"


@pytest.mark.parametrize("loss", ["oversized", "backwards"])
def test_no_edit_is_offered_after_a_change_was_lost(editor, loss):
    buffer = editor.start().open("a.md", f"Backups run. {STALE}\n")
    other = editor.open("b.md", "Logs rotate.\n")
    assert buffer.remarks() != []
    backwards = {"start": buffer.position(3), "end": buffer.position(1)}
    change = {"text": "x" * 2**24} if loss == "oversized" else {"range": backwards, "text": "x"}
    editor.notify(
        "textDocument/didChange", {"contentChanges": [change], "textDocument": {"uri": buffer.uri}}
    )
    assert buffer.actions(0) == {}
    assert other.actions(0) != {}
    buffer.await_codes()
    buffer.save()
    buffer.await_codes("stale")
    assert "lost track of" in editor.messages[0]


@pytest.mark.parametrize(("odd", "width"), [(b"\\ud83d", 1), (b"\\u0000", 1), (b"\xe9\xe9", 2)])
def test_text_that_is_not_unicode_keeps_its_positions(editor, vault, odd, width):
    uri = (vault.path / "a.md").as_uri()
    item = {"uri": uri, "version": 1, "text": f"Caf@ \\u0000 is open. {STALE}"}
    message = {"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": item}}
    editor.start().write(frame(json.dumps(message).encode().replace(b"Caf@", b"Caf" + odd)))
    [diagnostic] = editor.receive()["params"]["diagnostics"]
    assert diagnostic["range"]["end"]["character"] == len("Caf \\u0000 is open.") + width


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8"])
def test_random_edits_keep_the_text_in_step(editor, vault, encoding):
    old, _ = bury_a_note(vault)
    link = f"[[{Path(old).stem}]]"
    pieces = ["a", "é", "部", "🚀", "\n", "\r\n", "\r", "word ", "\u2028"]
    chance = random.Random(encoding)
    buffer = editor.start(encoding=encoding).open("a.md", "\ufeffa" + link)
    for _ in range(4):
        for _ in range(60):
            head = buffer.text[: buffer.text.index(link)]
            cuts = [at for at in range(2, len(head) + 1) if head[at - 1 : at + 1] != "\r\n"]
            start = chance.randrange(len(cuts))
            end = min(start + chance.randrange(3), len(cuts) - 1)
            added = "".join(chance.choices(pieces, k=chance.randrange(4)))
            buffer.splice(slice(cuts[start], cuts[end]), added + "x")
        assert buffer.remarks() == [("dead-link", link)]


def test_changes_apply_in_order_and_columns_are_clamped(editor):
    buffer = editor.start().open("a.md", "")

    def change(line, character, text):
        here = {"line": line, "character": character}
        return {"range": {"start": here, "end": here}, "text": text}

    changes = [{"text": "Backups\r\n"}, change(0, 2**53, f" run. {STALE}"), change(9, 0, "\nEnd.")]
    editor.notify(
        "textDocument/didChange",
        {"textDocument": {"uri": buffer.uri, "version": 7}, "contentChanges": changes},
    )
    buffer.text, buffer.version = f"Backups run. {STALE}\r\n\nEnd.", 7
    assert buffer.remarks() == [("stale", "Backups run.")]
    assert buffer.under(buffer.at("hover", "End")["range"]) == "End."
    editor.notify("textDocument/didClose", {"textDocument": {"uri": buffer.uri}})
    buffer.await_codes()


def test_each_document_finds_its_own_vault(editor, vault, make_folder):
    second = make_folder("second vault%")
    second.run("init")
    second.run("config", "half_lives.project", "never")
    (vault.path.parent / "door").symlink_to(vault.path)
    text = f"Backups run. {STALE}\n"
    editor.start()
    assert editor.open("x", text, (second.path / "new/deep/é.md").as_uri()).remarks() == []
    assert editor.open("../door/a.md", text).remarks() == [("stale", "Backups run.")]
    buffer = editor.open("x", text, f"file://localhost{vault.path}/a%2bb%20%c3%a9.md")
    assert buffer.remarks() == [("stale", "Backups run.")]
    buffer.uri = f"file:{vault.path}/a+b é.md"
    assert "stale" in buffer.hover(0)


def test_other_files_get_silence(editor, vault, folder):
    text = f"---\nverified: \n---\nBackups run. {STALE}\n"
    uris = [
        (folder.path / "outside.md").as_uri(),
        (vault.path / "script.py").as_uri(),
        (vault.path / "reports/page.md").as_uri(),
        f"file://elsewhere{vault.path}/a.md",
        "untitled:Untitled-1",
    ]
    note = editor.start().open("a.md", text)
    for uri in uris:
        buffer = editor.open("x", text, uri)
        assert buffer.at("hover", "Backups") is buffer.at("completion", "\n---") is None
        assert buffer.actions("Backups") == {}
    assert note.remarks() != []
    assert (list(editor.diagnostics), editor.messages) == ([note.uri], [])
    assert list(folder.path.iterdir()) == []


def test_broken_settings_are_told_once_and_mending_them_is_noticed(editor, vault):
    good = vault.read(".doxa/config.yaml")
    vault.write(".doxa/config.yaml", "rules: [")
    buffer = editor.start().open("a.md", f"Backups run. {STALE}\n")
    assert "config.yaml" in editor.receive()["params"]["message"]
    buffer.replace("run", "go")
    vault.write(".doxa/config.yaml", good)
    buffer.await_codes("stale")
    assert len(editor.messages) == 1


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs /proc")
def test_memory_stays_flat_over_10000_messages(editor, vault):
    old, _ = bury_a_note(vault)
    vault.add("Backups run at 02:00.")
    text = f"---\nclass: project\n---\nSee [x]({old}).\n\nBackups run at 03:00. {STALE}\n"

    def use(rounds):
        for number in range(rounds):
            buffer = editor.open(f"note{number}.md", text)
            assert len(buffer.remarks()) == 3
            for _ in range(30):
                buffer.replace("See", "See")
                buffer.at("completion", "See")
                editor.write(frame(b"{"))
            for method in ("hover", "definition", "codeAction"):
                assert buffer.at(method, "[x]")
            assert buffer.at("completion", "project")
            for _ in range(4):
                editor.ask("unknown")
            editor.notify("textDocument/didClose", {"textDocument": {"uri": buffer.uri}})
        status = Path(f"/proc/{editor.server.pid}/status").read_text()
        return int(re.search(r"RssAnon:\s+(\d+) kB", status)[1])

    editor.start()
    warm = use(10)
    # AddressSanitizer keeps what is freed; its leak check at the exit stands in.
    assert SANITIZED or use(100) - warm < 512
