"""What the name of a file or a folder says about it.

A name may be a whole path with forward slashes, such as `src/bot.py`. A stem is a name without
its ending.
"""

import re
import unicodedata
from collections.abc import Callable
from pathlib import PurePosixPath

from plyground.bots.scan import is_zip_or_tar
from plyground.core.spec import MANIFEST

_OTHER_LANGUAGE = re.compile(
    r"\.(c|cc|cpp|cxx|cs|go|hs|java|jar|class|m?js|jl|kt|lua|ml|rb|rkt|rs|scala|swift|ts|zig)$"
)
_OTHER_ARCHIVES = (".7z", ".rar", ".tar.bz2", ".tar.xz")
_TEST = re.compile(r"(^|/)(tests?[/_.]|conftest\.)|_tests?\.py$", re.IGNORECASE)
_SAVED_AS_TEXT = re.compile(r"(\.py|(^|/)bot\.toml)\.(txt|rtf)$", re.IGNORECASE)

_GENERIC_WORDS = re.compile(
    r"(my)?(bot|agent|player|ai|main|submission|solution|strategy|minimax|alphabeta|mcts"
    r"|src|source|code|project|assignment|homework|hw)|my|final|v"
)
_CLASS_WORDS = re.compile(
    r"(submission|student|bot|agent|download|export|assignment|entrie|entrant|section|lab)s?"
    r"|class|course|late|week|round|all|homework|hw|project"
)
_HELPER_WORDS = re.compile(
    r"(lib|test|doc|note|notebook|util|helper|tool|script|model|weight|asset|example|result"
    r"|experiment|benchmark|plot|report|resource|backup|checkpoint|dataset|template|slide)s?"
    r"|data|readme|common|shared|config|conftest|setup|train|training|analysis|starter"
    r"|board|game|rules|search|heuristics?|eval|evaluate|evaluation|grader|autograder"
)
# These count only as a whole name, since some are also parts of people's names.
_HELPER_NAMES = ("bin", "build", "dist", "env", "grade", "include", "old", "run", "vendor")
_RECORD_WORDS = frozenset({"marks", "grades", "gradebook", "roster", "overrides", "rubric"})


def is_python(name: str) -> bool:
    return name.lower().endswith(".py")


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def is_other_archive(name: str) -> bool:
    return name.lower().endswith(_OTHER_ARCHIVES)


def is_bot_py(name: str) -> bool:
    return PurePosixPath(name).name.lower() == "bot.py"


def is_manifest(name: str) -> bool:
    return PurePosixPath(name).name.lower() == MANIFEST


def is_test(name: str) -> bool:
    return bool(_TEST.search(name))


def is_saved_as_text(name: str) -> bool:
    """Whether an editor added an ending of its own, as in `bot.py.txt`."""
    return bool(_SAVED_AS_TEXT.search(name))


def is_other_language(name: str) -> bool:
    return bool(_OTHER_LANGUAGE.search(name.lower()))


def is_code(name: str) -> bool:
    """Whether this is a program, or something that a student may hand in for one."""
    kinds = (is_python, is_notebook, is_manifest, is_saved_as_text, is_other_language)
    return any(is_kind(name) for is_kind in kinds)


def may_hold_a_bot(name: str) -> bool:
    return is_code(name) or is_zip_or_tar(name) or is_other_archive(name)


def is_generic(stem: str) -> bool:
    """Whether this says what the work is and not whose: `my_bot` or `src`, but not `ada_bot`."""
    return _has_only(_GENERIC_WORDS, stem)


def may_be_a_person(stem: str) -> bool:
    """Whether a folder of this name may be one student's: `ada`, but not `src` or `week 3`."""
    return not (is_generic(stem) or _has_only(_CLASS_WORDS, stem))


def is_helper(stem: str) -> bool:
    """Whether this is what people call the things around a bot: `tests`, `board_utils`."""
    if stem.startswith("_") or stem in _HELPER_NAMES:
        return True
    return any(_HELPER_WORDS.fullmatch(word) for word in _words(stem))


def is_instructors_record(name: str) -> bool:
    """Whether this is what an instructor calls their own records: `marks.csv`, `hw3_grades`."""
    return not is_python(name) and not _RECORD_WORDS.isdisjoint(_words(name))


def spaced(name: str) -> str:
    """Return a name in lower case with a space around each word, so that `in` finds whole words."""
    return re.sub(r"[\s./_-]+", " ", f" {name.casefold()} ")


def composed(name: str) -> str:
    """Join accents to their letters, as people type them. macOS splits them in files' names."""
    return unicodedata.normalize("NFC", name)


def first_free(name: str, separator: str, is_taken: Callable[[str], bool]) -> str:
    """Return the name; or if it is taken, the name with the separator and 2, or 3, and so on."""
    free = name
    number = 1
    while is_taken(free):
        number += 1
        free = f"{name}{separator}{number}"
    return free


def _has_only(pattern: re.Pattern[str], stem: str) -> bool:
    words = _words(stem)
    return bool(words) and all(pattern.fullmatch(word) for word in words)


def _words(stem: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", stem.lower())
