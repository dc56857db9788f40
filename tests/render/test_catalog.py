from pathlib import Path

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po

from digestbot.errors import DigestbotError
from digestbot.render import digest_phrases
from digestbot.render.catalog import template_folders, translations_for

(TEMPLATES,) = template_folders(None)


def messages_of_the_digest():
    templates = [*TEMPLATES.glob("digest.*"), *TEMPLATES.glob("digest/*.html")]
    sources = [("python", Path(digest_phrases.__file__))]
    sources += [("jinja2.ext:babel_extract", path) for path in templates]
    return {found[1] for method, path in sources for found in extract_from_file(method, path)}


def saved(folder, text, encoding="utf-8"):
    (folder / "locale").mkdir()
    (folder / "locale" / "de.po").write_bytes(text.encode(encoding))
    return folder


@pytest.mark.parametrize("path", sorted(TEMPLATES.glob("locale/*.po")), ids=lambda path: path.stem)
def test_each_catalog_translates_all_of_the_digests_own_words(path):
    catalog = read_po(path.read_text("utf-8").splitlines())
    translated = {message.id for message in catalog if message.string and all(message.string)}
    wanted = messages_of_the_digest()
    assert len(wanted) > 30
    assert wanted - translated == set()


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_an_admins_catalog_changes_its_own_phrases_and_keeps_the_others(tmp_path, start, line_end):
    text = start + 'msgid "Mute"\nmsgstr "Überhören"\n'.replace("\n", line_end)
    translations = translations_for("de", saved(tmp_path, text))
    assert (translations.gettext("Mute"), translations.gettext("Reply")) == ("Überhören", "Antworten")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('msgid "Mute"\nmsgstr "Überhören"\n', "latin-1"),
        ("Mute = Ruhe\n", "utf-8"),
        ('msgid "Mentions “%(word)s”"\nmsgstr "Erwähnt %(wort)s"\n', "utf-8"),
        ('msgid "Mute"\nmsgstr "Für %(list)s stumm"\n', "utf-8"),
    ],
)
def test_a_broken_catalog_is_named(tmp_path, text, encoding):
    with pytest.raises(DigestbotError, match=r"de\.po"):
        translations_for("de", saved(tmp_path, text, encoding))


def test_catalogs_in_folders_add_to_the_digests(tmp_path):
    (tmp_path / "locale" / "pages").mkdir(parents=True)
    (tmp_path / "locale" / "pages" / "de.po").write_text('msgid "Opening hours"\nmsgstr "Zeiten"\n')
    translations = translations_for("de", tmp_path)
    assert (translations.gettext("Opening hours"), translations.gettext("Reply")) == ("Zeiten", "Antworten")


def test_a_regional_language_falls_back_to_its_catalog_and_an_unknown_one_is_refused():
    assert translations_for("de-AT", None).gettext("Reply") == "Antworten"
    with pytest.raises(DigestbotError, match="klingon"):
        translations_for("klingon", None)
