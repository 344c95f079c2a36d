"""Small submissions, written as folders or as zips."""

import io
import tarfile
import tempfile
import zipfile
from pathlib import Path

from plyground.submissions.find import find, find_one
from plyground.submissions.reader import Reader

BOT = "def choose_move(turn):\n    return turn.board.legal_moves()[0]\n"
KAGGLE = "def act(obs, config):\n    return 0\n"
MISNAMED = "def get_move(state):\n    return 0\n"
HELPER = "def double(x):\n    return 2 * x\n"
BROKEN = "def choose_move(turn:\n"
TOML = 'run = "./bot"\n'

READER = Reader()
"""One for all these tests, so that its process is started once."""


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """A zip's bytes. A key is a name or a ZipInfo."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def member(name, **fields):
    """The header of a tar's member."""
    header = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(header, field, value)
    return header


def tarred(files, headers=()):
    """A gzipped tar's bytes. `headers` are more members, which have no content."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in files.items():
            archive.addfile(member(name, size=len(text.encode())), io.BytesIO(text.encode()))
        for header in headers:
            archive.addfile(header)
    return buffer.getvalue()


def write(name, files):
    """A folder, or a zip if the name says so. A key that ends in a slash is an empty folder."""
    path = Path(name)
    if path.suffix == ".zip":
        path.write_bytes(zipped(files))
        return path
    path.mkdir()
    for inside, content in files.items():
        (path / inside).parent.mkdir(parents=True, exist_ok=True)
        if inside.endswith("/"):
            (path / inside).mkdir()
        else:
            (path / inside).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def found_in(path):
    """What `find` gives, checked against what it promises of every submission."""
    scratch = Path(tempfile.mkdtemp(prefix="scratch", dir=Path.cwd()))
    return [_checked(each, scratch) for each in find(path, scratch, READER)]


def found(files, name="class"):
    return found_in(write(name, files))


def found_both_ways(files, name="class"):
    """What a folder gives, which must be just what its zip gives."""
    unzipped = found(files, name)
    assert contents(unzipped) == contents(found(files, f"{name}.zip"))
    return unzipped


def contents(submissions):
    def read(files):
        return {name: file.read_bytes() for name, file in files.items()}

    return [(s.label, s.student_id, s.main, s.problem, read(s.files)) for s in submissions]


def one_in(path):
    scratch = Path(tempfile.mkdtemp(prefix="scratch", dir=Path.cwd()))
    return _checked(find_one(path, scratch, READER), scratch)


def one(files, name="ada"):
    return one_in(write(name, files))


def bots(submissions):
    """Each label, with the name of its main file or else None."""
    return [(each.label, Path(each.main).name or None) for each in submissions]


def files_of(submission):
    return sorted(submission.files)


def code_of(submission):
    return submission.files[submission.main].read_text()


def _checked(submission, scratch):
    assert (submission.main in submission.files) != bool(submission.problem)
    assert scratch.name not in f"{submission.origin}{submission.problem}{submission.original}"
    assert all(file.is_file() for file in submission.files.values())
    return submission
