"""Gradescope's submission_metadata.yml, which says who handed in each submission."""

import re
from collections.abc import Iterator

from plyground.submissions.entries import FileEntry, read_files
from plyground.submissions.submission import Person, Student, Unusable
from plyground.text import decoded, one_line


def submitters_in(metadata: FileEntry) -> dict[str, Student]:
    """Return the student or group of each Gradescope submission, by its folder's name."""
    found = {}
    for key, record in _records(metadata).items():
        submitters = _field(record, "submitters")
        if isinstance(submitters, list):
            people = [
                Person("gradescope", _text(each, "name"), _text(each, "sid"), _text(each, "email"))
                for each in submitters
            ]
            people = [each for each in people if each.name or each.id or each.email]
            found[key] = Student(
                label=" & ".join(filter(None, (each.name or each.email for each in people))) or key,
                id=",".join(filter(None, (each.id or each.email for each in people))),
                people=tuple(people),
            )
    return found


def _records(metadata: FileEntry) -> dict[str, object]:
    import yaml  # which is slow to import, and only Gradescope needs

    try:
        [file] = read_files({metadata.name: metadata}).values()
        text = "\n".join(_lines_about_people(decoded(file.read_bytes())))
        # The base loader builds only strings, lists and dicts, whatever tags Ruby wrote.
        # That is safe, and it keeps an id such as 0123 from being read as an octal number.
        records = yaml.load(text, Loader=yaml.BaseLoader)
    except OSError as error:
        raise Unusable(error.strerror) from error
    except (yaml.YAMLError, RecursionError) as error:
        cause = getattr(error, "problem", None) or "it has a character that is not text"
        raise Unusable(f"its YAML is damaged ({one_line(cause)})") from error
    return records if isinstance(records, dict) else {}


def _lines_about_people(text: str) -> Iterator[str]:
    """Yield each record's first line, and the lines of its `submitters`.

    The rest holds what the students' programs printed. That can be huge, or not be valid YAML,
    and where it ends with blank lines Ruby writes `...`, which ends the document.
    """
    field_indent = 0
    is_wanted = False
    for line in re.finditer(r"(?<![^\r\n])( *+)([^\s#][^\r\n]*)", text):
        indent = len(line[1])
        content = line[2].rstrip()
        if indent:
            field_indent = field_indent or indent
            if indent <= field_indent and not content.startswith("-"):
                is_wanted = bool(re.match(r"""["']?:?submitters["']?:""", content))
            if is_wanted:
                yield line[0]
        elif re.match(r"""["']?\w[^:]{0,255}:""", content):  # the start of a record
            field_indent = 0
            is_wanted = False
            yield content


def _field(record: object, key: str) -> object:
    """Return a field of Gradescope's metadata, whose keys Ruby may write as `:key`."""
    if not isinstance(record, dict):
        return None
    return record.get(f":{key}", record.get(key))


def _text(record: object, key: str) -> str:
    value = _field(record, key)
    if not isinstance(value, str) or value in ("~", "null"):
        return ""
    return value.strip()
