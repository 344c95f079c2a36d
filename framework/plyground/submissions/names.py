"""What the name of a file or a folder says about it."""

import re
from pathlib import PurePath

_OTHER_LANGUAGES = {
    ".c": "C",
    ".cc": "C++",
    ".cpp": "C++",
    ".cxx": "C++",
    ".cs": "C#",
    ".go": "Go",
    ".hs": "Haskell",
    ".java": "Java",
    ".jar": "Java",
    ".class": "Java",
    ".js": "JavaScript",
    ".mjs": "JavaScript",
    ".jl": "Julia",
    ".kt": "Kotlin",
    ".lua": "Lua",
    ".ml": "OCaml",
    ".rb": "Ruby",
    ".rkt": "Racket",
    ".rs": "Rust",
    ".scala": "Scala",
    ".swift": "Swift",
    ".ts": "TypeScript",
    ".zig": "Zig",
}
_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_BOT_WORDS = re.compile(
    r"(my)?(bot|agent|player|ai|main|submission|solution|strategy|minimax|alphabeta|mcts"
    r"|src|source|code|project|assignment|homework|hw)|my|final|v"
)
_SUPPORT_WORDS = re.compile(
    r"(lib|test|doc|note|notebook|util|helper|tool|script|model|weight|asset|example|result"
    r"|experiment|benchmark|plot|report|resource|backup|checkpoint|dataset|template|slide)s?"
    r"|data|readme|common|shared|config|conftest|setup|train|training|analysis|starter"
    r"|board|game|rules|search|heuristics?|eval|evaluate|evaluation|grader|autograder"
)
# These count only alone, as some are also people's names.
_SUPPORT_NAMES = ("bin", "build", "dist", "env", "grade", "include", "old", "run", "vendor")
_CLASS_WORDS = re.compile(
    r"(submission|student|bot|agent|download|export|assignment|entrie|entrant|section|lab)s?"
    r"|class|course|late|week|round|all|homework|hw|project"
)
_RECORD_WORDS = frozenset({"marks", "grades", "gradebook", "roster", "overrides", "rubric"})


def is_python(name: str) -> bool:
    return name.lower().endswith(".py")


def is_bot_py(name: str) -> bool:
    return name.lower() == "bot.py"


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def is_manifest(name: str) -> bool:
    return name.lower() == "bot.toml"


def is_other_archive(name: str) -> bool:
    return name.lower().endswith(_OTHER_ARCHIVES)


def is_saved_as_text(name: str) -> bool:
    """Whether an editor added an ending of its own, as in `bot.py.txt`."""
    return bool(re.search(r"(\.py|^bot\.toml)\.(txt|rtf)$", name.lower()))


def other_language(name: str) -> str:
    """The language of a program that is not in Python; or nothing."""
    return _OTHER_LANGUAGES.get(PurePath(name).suffix.lower(), "")


def is_code(name: str) -> bool:
    """Whether this is a program, or something that a student may hand in for one."""
    kinds = (is_python, is_notebook, is_manifest, is_saved_as_text, other_language)
    return any(is_kind(name) for is_kind in kinds)


def may_hold_a_bot(name: str) -> bool:
    return is_code(name) or is_zip(name) or is_other_archive(name)


def names_a_bot(stem: str) -> bool:
    """Whether this says what the work is and not whose: `my_bot` or `src`, but not `ada_bot`."""
    words = _words(stem)
    return bool(words) and all(map(_BOT_WORDS.fullmatch, words))


def names_support(stem: str) -> bool:
    """Whether this is what people call the things around a bot: `tests`, `board_utils`."""
    if stem.startswith("_") or stem in _SUPPORT_NAMES:
        return True
    return any(map(_SUPPORT_WORDS.fullmatch, _words(stem)))


def names_a_person(stem: str) -> bool:
    """Whether a folder of this name may be one student's: `ada`, but not `src` or `week 3`."""
    words = _words(stem)
    is_a_class = bool(words) and all(map(_CLASS_WORDS.fullmatch, words))
    return not (is_a_class or names_a_bot(stem))


def names_records(name: str) -> bool:
    """Whether this is what an instructor calls their own records: `marks.csv`, `hw3_grades`."""
    return not is_python(name) and not _RECORD_WORDS.isdisjoint(_words(name))


def starts_with(name: str, student: str) -> bool:
    """Whether a file is named after a student: `ada_weights.json`, but not `adam.json`."""
    return spaced(name).startswith(spaced(student))


def without_bot_words(stem: str) -> str:
    """The part that says whose it is: `ada` for `ada_bot`."""
    personal = [part for part in spaced(stem).split() if not names_a_bot(part)]
    return " ".join(personal) or stem


def spaced(name: str) -> str:
    """In lower case with one space around each word, so that `in` finds only whole words."""
    return re.sub(r"[\s./_-]+", " ", f" {name.casefold()} ")


def _words(stem: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", stem.lower())
