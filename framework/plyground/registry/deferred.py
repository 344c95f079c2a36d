"""An entry whose plugin has not been imported: what lists show of it, and a way to get the rest."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, Self

from plyground.registry.catalog import Entry
from plyground.registry.options import REQUIRED, Option, as_text

_FIELDS = frozenset({"help", *(field.name for field in fields(Entry))})
_PLAIN_FIELDS = (
    *("name", "priority", "fallback", "revision", "interactive", "reuse"),
    *("title", "order", "help", "menu", "in_menus"),
)
_TYPES = {kind.__name__: kind for kind in (bool, int, float, str)}


def facts_of(entry: Entry) -> dict[str, Any]:
    """Those of an entry's fields that are no code, ready for JSON."""
    facts: dict[str, Any] = {key: _plain(getattr(entry, key)) for key in _PLAIN_FIELDS}
    facts["boards"] = None if entry.boards is None else list(map(_plain, entry.boards))
    if isinstance(entry.levels, Mapping):
        facts["levels"] = [list(map(_plain, level)) for level in entry.levels.items()]
    if entry.family is None:  # so that only a plugin that has one is imported to list it
        facts["family"] = None
    if entry.files is None:
        facts["files"] = None
    facts["options"] = [_option_facts(option) for option in entry.options.values()]
    return facts


class DeferredEntry(Entry):
    """It has an entry's facts. To read any other field calls `load`, which imports the plugin."""

    _load: Callable[[], Entry] | None = None
    """A copy that `dataclasses.replace` made has none, since that has read every field."""

    @classmethod
    def of(
        cls, facts: dict[str, Any], origin: str, seconds: float, load: Callable[[], Entry]
    ) -> Self:
        """The entry with these `facts_of`, from a plugin that takes `seconds` to import."""
        known = facts | {"origin": origin, "import_seconds": seconds, "_load": load}
        if "levels" in facts:
            known["levels"] = dict(facts["levels"])
        if facts["boards"] is not None:
            known["boards"] = tuple(facts["boards"])
        if "options" in facts:
            known["options"] = {each["name"]: _option(each) for each in facts["options"]}
        entry = cls.__new__(cls)
        vars(entry).update(known)
        return entry

    def __getattribute__(self, name: str) -> Any:
        if name in _FIELDS and name not in vars(self) and self._load:
            return getattr(self.loaded(), name)
        return super().__getattribute__(name)

    def __repr__(self) -> str:
        return f"<Entry {self.name} from {self.origin}>"

    def loaded(self) -> Entry:
        return self._load() if self._load else self


def _plain(value: object) -> object:
    return value if value is None or type(value) in _TYPES.values() else as_text(value)


def _option_facts(option: Option) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "name": option.name,
        "type": option.type_name,
        "choices": list(map(_plain, option.choices)),
        "optional": option.optional,
    }
    if not option.is_required:
        facts["default"] = _plain(option.default)
    return facts


def _option(facts: dict[str, Any]) -> Option:
    kind = _TYPES.get(facts["type"])
    default = facts.get("default", REQUIRED)
    return Option(facts["name"], kind, tuple(facts["choices"]), facts["optional"], default)
