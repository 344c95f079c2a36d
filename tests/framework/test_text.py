import subprocess
import sys

import pytest

from plyground.text import command_line, command_words, decoded, duration

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "windows-1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("text", ["Peña", "“Zoë” paid 5 €", "plain", "é"])
def test_text_as_people_save_it(text, encoding):
    assert decoded(text.encode(encoding)) == text


def test_a_byte_that_only_latin_1_has():
    assert decoded(b"Pe\xf1a \x81") == "Peña \x81"


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf"])
def test_an_empty_file_is_no_cause_for_a_warning(content, caplog):
    assert decoded(content) == ""
    assert not caplog.text


def test_an_installed_guesser_of_encodings_is_never_asked(monkeypatch):
    from bs4 import dammit

    class Guesser:
        def detect(self, content):
            return {"encoding": "windows-1250"}  # in which the same bytes are "Peńa"

    monkeypatch.setattr(dammit, "chardet_module", Guesser())
    assert dammit.UnicodeDammit(b"Pe\xf1a").unicode_markup == "Peńa"
    assert decoded(b"Pe\xf1a") == "Peña"


def test_a_bot_in_utf_8_does_not_wait_for_the_decoder_to_be_imported(tmp_path):
    (tmp_path / "bot.py").write_text("name = 'Peña'", "utf-8")
    code = (
        "import sys; from plyground.registry.loader import run_file\n"
        "assert run_file(sys.argv[1]).name == 'Pe\\xf1a'\n"
        "assert 'bs4' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "bot.py"], check=True)


@pytest.mark.parametrize(
    ("seconds", "text"), [(None, "-"), (0.0004, "0.4 ms"), (0.025, "25 ms"), (1.25, "1.25 s")]
)
def test_durations(seconds, text):
    assert duration(seconds) == text


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_a_command_gives_its_words_back(monkeypatch, platform):
    monkeypatch.setattr(sys, "platform", platform)
    words = [
        "play",
        r"subs\ada\bot.py",
        r"O'Brien & Bo\a #1.py",
        "--from",
        "1,2",
        "",
        "山田/bot.py",
    ]
    assert command_words(command_line(words)) == words


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"C:\subs\ada\bot.py", r"C:\subs\ada\bot.py"),
        ("--game-seed", "--game-seed"),
        ("1,2", '"1,2"'),
        (r"ada&bo\bot(1).py", r'"ada&bo\bot(1).py"'),
        ("subs\\Ada L\\", subprocess.list2cmdline(["subs\\Ada L\\"])),
        ('uci:run="my fish"', '"uci:run=""my fish"""'),
    ],
)
def test_a_word_as_windows_needs_it(monkeypatch, word, typed):
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line([word]) == typed
