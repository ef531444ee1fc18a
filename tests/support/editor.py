"""A small, strict editor that speaks LSP to `doxa lsp`, and can also send it nonsense."""

import json
import os
import re
import select
import subprocess

from conftest import DOXA

PATIENCE_SECONDS = 120
ABLE = {
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "publishDiagnostics": {"relatedInformation": True},
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
            "disabledSupport": True,
        },
    },
}


def width(text, encoding):
    return len(text.encode()) if encoding == "utf-8" else len(text.encode("utf-16-le")) // 2


def position_at(text, offset, encoding="utf-16"):
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return {"line": len(lines) - 1, "character": width(lines[-1], encoding)}


def offset_at(text, position, encoding="utf-16"):
    """Fails for a position that is outside its line, or within a character."""
    starts = [0, *(ending.end() for ending in re.finditer(r"\r\n|\r|\n", text))]
    offset, left = starts[position["line"]], position["character"]
    while left > 0:
        assert text[offset] not in "\r\n"
        left -= width(text[offset], encoding)
        offset += 1
    assert left == 0
    return offset


def span_of(text, span, encoding="utf-16"):
    return slice(offset_at(text, span["start"], encoding), offset_at(text, span["end"], encoding))


def frame(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Editor:
    def __init__(self, folder, *flags):
        self.folder = folder
        self.server = subprocess.Popen(
            [DOXA, "lsp", *flags],
            cwd=folder.path.parent,
            env=folder.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.unread = b""
        self.last_id = 0
        self.encoding = "utf-16"
        self.buffers = {}
        self.diagnostics = {}
        self.messages = []
        self.errors = []

    def start(self, capabilities=ABLE, encoding=None):
        offered = {"general": {"positionEncodings": [encoding]}} if encoding else {}
        result = self.request("initialize", {"capabilities": {**capabilities, **offered}})
        self.encoding = result["capabilities"]["positionEncoding"]
        self.notify("initialized", {})
        return self

    def stop(self):
        """Ends the input, and gives the exit code."""
        self.server.stdin.close()
        self.server.stdout.read()
        self.server.stdout.close()
        return self.server.wait(PATIENCE_SECONDS)

    def write(self, data):
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def send(self, message):
        self.write(frame(json.dumps({"jsonrpc": "2.0", **message}).encode()))

    def notify(self, method, params=None):
        self.send({"method": method, "params": params})

    def next_message(self):
        while True:
            header = re.match(rb"Content-Length: (\d+)\r\n\r\n", self.unread)
            if header and len(self.unread) >= (end := header.end() + int(header[1])):
                body, self.unread = self.unread[header.end() : end], self.unread[end:]
                return json.loads(body)
            assert select.select([self.server.stdout], [], [], PATIENCE_SECONDS)[0], "no answer"
            more = os.read(self.server.stdout.fileno(), 1 << 16)
            assert more, "the server has ended"
            self.unread += more

    def receive(self):
        message = self.next_message()
        method, params = message.get("method"), message.get("params")
        if method == "textDocument/publishDiagnostics":
            self.diagnostics[params["uri"]] = params
        elif method == "window/showMessage":
            self.messages.append(params["message"])
        elif method == "workspace/applyEdit":
            self.apply(params["edit"])
            self.send({"id": message["id"], "result": {"applied": True}})
        elif message["id"] is None:
            self.errors.append(message["error"]["code"])
        return message

    def ask(self, method, params=None):
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        while "method" in (message := self.receive()) or message["id"] != self.last_id:
            pass
        return message

    def request(self, method, params=None):
        response = self.ask(method, params)
        assert "error" not in response, response
        return response["result"]

    def open(self, name, text=None, uri=None):
        text = self.folder.read(name) if text is None else text
        buffer = Buffer(self, name, uri or (self.folder.path / name).as_uri(), text)
        self.buffers[buffer.uri] = buffer
        self.diagnostics.pop(buffer.uri, None)
        item = {"uri": buffer.uri, "languageId": "markdown", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})
        return buffer

    def apply(self, edit):
        for change in edit["documentChanges"]:
            buffer = self.buffers[change["textDocument"]["uri"]]
            assert change["textDocument"]["version"] == buffer.version
            for each in change["edits"]:
                buffer.splice(span_of(buffer.text, each["range"], self.encoding), each["newText"])


class Buffer:
    """Places in it are named by some of the text that starts there."""

    def __init__(self, editor, name, uri, text):
        self.editor, self.name, self.uri, self.text, self.version = editor, name, uri, text, 1

    def position(self, offset):
        return position_at(self.text, offset, self.editor.encoding)

    def under(self, span):
        return self.text[span_of(self.text, span, self.editor.encoding)]

    def splice(self, part, text):
        span = {"start": self.position(part.start), "end": self.position(part.stop)}
        self.text = self.text[: part.start] + text + self.text[part.stop :]
        self.version += 1
        self.editor.notify(
            "textDocument/didChange",
            {
                "textDocument": {"uri": self.uri, "version": self.version},
                "contentChanges": [{"range": span, "text": text}],
            },
        )

    def replace(self, old, new):
        start = self.text.index(old)
        self.splice(slice(start, start + len(old)), new)

    def save(self):
        self.editor.folder.write(self.name, self.text)
        self.editor.notify("textDocument/didSave", {"textDocument": {"uri": self.uri}})

    def diagnostics(self):
        while self.editor.diagnostics.get(self.uri, {}).get("version") != self.version:
            self.editor.receive()
        return self.editor.diagnostics[self.uri]["diagnostics"]

    def remarks(self):
        """Each diagnostic's code, and the text that it is about."""
        return [(each["code"], self.under(each["range"])) for each in self.diagnostics()]

    def await_codes(self, *codes):
        """For diagnostics that change without a new version."""
        while tuple(each["code"] for each in self.diagnostics()) != codes:
            self.editor.receive()

    def at(self, method, place):
        offset = place if isinstance(place, int) else self.text.index(place)
        here = self.position(offset)
        return self.editor.request(
            f"textDocument/{method}",
            {
                "textDocument": {"uri": self.uri},
                "position": here,
                "range": {"start": here, "end": here},
                "context": {"diagnostics": []},
            },
        )

    def hover(self, place):
        return self.at("hover", place)["contents"]["value"]

    def actions(self, place):
        return {action["title"]: action for action in self.at("codeAction", place)}

    def act(self, place, title):
        [action] = [each for name, each in self.actions(place).items() if name.startswith(title)]
        if "command" in action:
            return self.editor.request("workspace/executeCommand", action["command"])
        return self.editor.apply(action["edit"])
