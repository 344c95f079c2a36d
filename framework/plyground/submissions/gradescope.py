"""Who handed in each submission of a Gradescope export."""

import logging
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plyground.errors import SpecError
from plyground.submissions.submission import Entry
from plyground.text import decoded, listing, one_line

METADATA = "submission_metadata.yml"

_RECORD = re.compile(r"""["']?\w[^:]{0,255}:""")
_SUBMITTERS = re.compile(r"""["']?:?submitters["']?:""")

_log = logging.getLogger("plyground")


class Submitters(NamedTuple):
    """One student, or a group."""

    name: str
    id: str
    emails: tuple[str, ...]


def submitters(
    metadata: Entry | None, folders: Sequence[str], origin: str
) -> dict[str, Submitters]:
    """Who handed in each submission. `SpecError` if the metadata lacks one of `folders`."""
    if not metadata:
        if folders:
            _log.info("%s has no %s, so students are named after their folders", origin, METADATA)
        return {}
    found = {}
    for folder, record in _records(metadata).items():
        people = _field(record, "submitters")
        if isinstance(people, list):
            called = [_text(each, "name") or _text(each, "email") for each in people]
            ids = [_text(each, "sid") or _text(each, "email") for each in people]
            emails = [_text(each, "email") for each in people]
            found[folder] = Submitters(
                name=" & ".join(filter(None, called)),
                id=",".join(filter(None, ids)),
                emails=tuple(filter(None, emails)),
            )
    if unnamed := [folder for folder in folders if folder not in found]:
        raise _refusal(metadata, f"it does not say who handed in {listing(unnamed, 3)}")
    return found


def _records(metadata: Entry) -> dict[str, object]:
    import yaml

    if metadata.problem:
        raise _refusal(metadata, metadata.problem.partition(";")[0])
    try:
        text = "\n".join(_about_people(decoded(metadata.path.read_bytes())))
        # The base loader builds only strings, lists and dicts, whatever tags Ruby wrote.
        # That is safe, and it keeps an id such as 0123 from being read as an octal number.
        records = yaml.load(text, Loader=yaml.BaseLoader)
    except OSError as error:
        raise _refusal(metadata, str(error.strerror)) from error
    except (yaml.YAMLError, RecursionError) as error:
        problem = one_line(getattr(error, "problem", None) or "it has a character that is no text")
        raise _refusal(metadata, f"its YAML is damaged ({problem})") from error
    return records if isinstance(records, dict) else {}


def _about_people(text: str) -> Iterator[str]:
    """Each record's first line, and the lines of its `submitters`.

    The rest holds what the students' programs printed. That can be huge, or not be valid YAML,
    and where it ends with blank lines Ruby writes `...`, which ends the document.
    """
    field_indent, is_wanted = 0, False
    for found in re.finditer(r"(?<![^\r\n])( *+)([^\s#][^\r\n]*)", text):
        indent, content = len(found[1]), found[2].rstrip()
        if indent == 0:
            if _RECORD.match(content):
                field_indent, is_wanted = 0, False
                yield content
            continue
        field_indent = field_indent or indent
        if indent <= field_indent and not content.startswith("-"):
            is_wanted = bool(_SUBMITTERS.match(content))
        if is_wanted:
            yield found[0]


def _refusal(metadata: Entry, why: str) -> SpecError:
    return SpecError(
        f"cannot use {metadata.origin}: {why}; export the submissions again, "
        "or remove that file to have students named after their folders"
    )


def _field(record: object, key: str) -> object:
    return record.get(f":{key}", record.get(key)) if isinstance(record, dict) else None


def _text(record: object, key: str) -> str:
    value = _field(record, key)
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""
