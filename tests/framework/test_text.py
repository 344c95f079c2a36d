import io
import subprocess
import sys

import pytest

from plyground.text import decoded, decoded_lines, duration

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "windows-1252"]


def lines_of(content):
    return list(decoded_lines(io.BufferedReader(io.BytesIO(content)), 100))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("text", ["Peña", "“Zoë” paid 5 €", "plain", "é"])
def test_text_as_people_save_it(text, encoding):
    assert decoded(text.encode(encoding)) == text


def test_reading_lines_gives_no_warning_of_an_unclosed_file(tmp_path, recwarn):
    path = tmp_path / "lines.txt"
    path.write_text("one")
    with path.open("rb") as stream:
        assert list(decoded_lines(stream, 100)) == ["one"]
    assert not recwarn.list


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


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_lines_of_a_stream(encoding, newline):
    assert lines_of(f"Peña{newline}Zoë".encode(encoding)) == ["Peña\n", "Zoë"]


def test_files_of_several_encodings_may_be_joined():
    content = b"".join("Peña\n".encode(each) for each in ("utf-8", "windows-1252", "utf-8-sig"))
    assert lines_of(content) == ["Peña\n"] * 3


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
