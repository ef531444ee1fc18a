"""Notes in other languages, by keyword. test_embeddings.py has the multilingual model."""

import unicodedata

import pytest
from search_support import adopt, paths

NOTES = {
    "de": "Die Datenbanken werden jede Nacht gesichert.",
    "es": "Las migraciones se ejecutan en la madrugada.",
    "fr": "Les journaux sont conservés pendant un mois.",
    "tr": "Sunucuların hepsi İzmir şehrinde ve çok hızlı.",
    "ru": "Резервные копии хранятся в подвале.",
    "el": "Οι κωδικοί βρίσκονται στο χρηματοκιβώτιο.",
    "hi": "किताबें अलमारी में रखी हैं।",
    "ar": "الخوادم موجودة في القاهرة.",
    "zh": "数据库每天凌晨两点备份。",
    "th": "เซิร์ฟเวอร์อยู่ที่กรุงเทพ",
    "en": "The die is cast, and the war was over.",
}


def test_inflections_are_found_in_each_language_of_a_mixed_vault(folder):
    vault = adopt(folder, **NOTES)
    for query, language in [
        ("Datenbank", "de"),
        ("ejecutar", "es"),
        (unicodedata.normalize("NFD", "conservée"), "fr"),
        ("conserves", "fr"),
        ("sunucu", "tr"),
        ("IZMIR", "tr"),
        ("резервной копией", "ru"),
        ("ΚΩΔΙΚΟΣ", "el"),
        ("किताबों", "hi"),
        ("خوادم", "ar"),
        ("备份", "zh"),
        ("กรุงเทพ", "th"),
    ]:
        assert paths(vault, query) == [f"{language}.md"], query
    assert paths(vault, "Wo ist die Datenbank?") == ["de.md"]
    assert paths(vault, "what was the die for")[0] == "en.md"


def test_a_note_that_changes_its_language_leaves_no_stems_behind(folder):
    vault = adopt(folder, a=NOTES["de"], b=NOTES["ru"])
    assert paths(vault, "Datenbank") == ["a.md"]
    vault.write("a.md", "The databases are saved each night.\n")
    (vault.path / "b.md").unlink()
    assert paths(vault, "Datenbank копия") == []
    assert paths(vault, "database") == ["a.md"]


@pytest.mark.parametrize(
    ("language", "on_topic", "off_topic"),
    [
        ("de", "Wann wird die Datenbank gesichert?", "Wie werden die Pilze gekocht?"),
        ("ru", "Где хранится резервная копия?", "Что в этом супе?"),
        ("zh", "数据库什么时候备份？", "明天的天气怎么样？"),
    ],
)
def test_common_words_are_no_topic(folder, language, on_topic, off_topic):
    vault = adopt(folder, **NOTES)
    assert vault.texts("context", on_topic) == [NOTES[language]]
    assert vault.texts("context", off_topic) == []


def test_thai_letters_that_meet_by_chance_are_no_topic(folder):
    backups = "ฐานข้อมูลสำรองทุกคืนตอนตีสอง แล้วทีมงานตรวจสอบรายงานตอนเช้า"
    vault = adopt(folder, backups=backups)
    assert vault.texts("context", "ฐานข้อมูลสำรองตอนไหน") == [backups]
    assert vault.texts("context", "นอนตรงไหน") == []


def test_a_few_foreign_words_do_not_ask_for_the_multilingual_model(folder):
    vault = adopt(
        folder,
        a="- José Müller owns the café in São Paulo.\n- Set λ to 5 μs.\n- Locales: de, es, fr.",
    )
    assert "not in English" not in vault.run("index").stderr
    vault.write("b.md", NOTES["de"])
    assert "not in English" in vault.run("index").stderr


def test_signs_are_part_of_a_language_name(folder):
    vault = adopt(folder, x="Built with C++17.", y="Built with C.", z="Built with C#, not F#.")
    for query, path in ("c++", "x.md"), ("C", "y.md"), ("C#", "z.md"), ("f#", "z.md"):
        assert paths(vault, query) == [path]


def test_synonyms_count_both_ways_in_context_too(folder):
    vault = adopt(folder, a="Consciousness needs a body.", b="The lorry is parked outside.")
    assert paths(vault, "awareness") == ["a.md"]
    assert vault.texts("context", "What about awareness?") == ["Consciousness needs a body."]
    assert vault.texts("context", "Where is the truck?") == []
    vault.run("config", "search.synonyms.lorry", "[truck]")
    assert vault.texts("context", "Where is the truck?") == ["The lorry is parked outside."]
