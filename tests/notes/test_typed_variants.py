"""Text and settings that look the same as clean ones, but are stored another way."""

import unicodedata

import pytest

SAID = {
    "accents": "The café in Zürich opens at 9.",
    "hangul": "서버 포트는 8443 입니다.",
    "kana": "データベースは PostgreSQL です。",
}


def spellings(text):
    return unicodedata.normalize("NFD", text), text.replace(" ", "\u00a0")


@pytest.mark.parametrize("text", SAID.values(), ids=SAID)
def test_the_same_words_stored_another_way_are_the_same_claim(vault, text):
    first = vault.add(text)
    for other in spellings(text):
        assert other != text
        assert vault.add(other)["id"] == first["id"]
    vault.run("retract", first["id"])
    for other in spellings(text):
        assert "are buried" in vault.refuse("add", other)


def test_a_stamp_outlasts_an_editor_that_decomposes_accents(vault):
    added = vault.add(SAID["accents"], "--measured", "--evidence", "the sign on its door")
    note = vault.path / added["path"]
    note.write_text(unicodedata.normalize("NFD", note.read_text()))
    memory = vault.show(added["id"])
    assert (memory["words_changed"], memory["counts_as"]) == (False, "measured")


@pytest.mark.parametrize(
    ("name", "settings", "outcome"),
    [
        ("app.ini", "[Server]\nPort = 8443\n", "pass"),
        ("app.ini", "[server]\nport = 8443\nPORT = 1\n", "pass"),
        ("app.ini", "[server]\nPORT = 9000\n", "fail"),
        ("app.ini", "[server]\nport\u00a0= 8443\n", "unknown"),
        ("app.yaml", "server:\n  Port: 8443\n", "fail"),
    ],
)
def test_a_check_reads_keys_as_their_format_does(project, name, settings, outcome):
    project.write(name, settings)
    project.commit()
    project.run("init")
    check = f"{{file: {name}, key: server.port, equals: 8443}}"
    project.add("The server port is 8443.", "--check", check)
    assert project.items("check", code=None)[0]["outcome"] == outcome


@pytest.mark.parametrize(
    "line", ["commit: [never]", "exclude: [[Private]]", "exclude: {drafts/: }", "branch: {a: b}"]
)
def test_a_setting_of_the_wrong_shape_is_refused(vault, line):
    vault.write(".doxa/config.yaml", f"format: 2\n{line}\n")
    assert f"config.yaml: {line.split(':')[0]} takes" in vault.refuse("add", "It is so.")


def test_lint_names_mistyped_settings_in_both_files(vault):
    vault.write(".doxa/config.yaml", "format: 2\n\n# Mine\nComit: never\n")
    vault.machine_settings({"root": {"app": "/srv"}, "host": "web1"})
    result = vault.run("lint", code=1)
    assert ".doxa/config.yaml:4: 'comit' is ignored" in result.stdout
    assert result.stderr.count("is ignored") == 1
    assert "'root' is ignored: it is not a machine setting" in result.stderr


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
@pytest.mark.parametrize("name", ["José Muñoz", "김민준 박사님"])
def test_purge_finds_a_name_however_its_accents_are_stored(vault, name, stored, typed):
    vault.write(
        "log.md", unicodedata.normalize(stored, f"- We met {name} on Monday.\n- It rained.\n")
    )
    vault.commit()
    vault.run("purge", "--text", unicodedata.normalize(typed, name))
    assert vault.read("log.md") == "- We met (purged) on Monday.\n- It rained.\n"
