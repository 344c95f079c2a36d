"""A UCI engine's options. An engine ignores one that it does not like, so they are checked here."""

import re
from collections.abc import Iterable, Mapping

from plyground import SpecError

_DECLARATION = re.compile(r"option name (?P<name>.+?) type (?P<type>\w+)(?P<rest>.*)")


def commands(declarations: Iterable[str], options: Mapping[str, str]) -> list[str]:
    """The `setoption` lines for `options`, given the engine's `option` lines."""
    found = (_DECLARATION.fullmatch(" ".join(line.split())) for line in declarations)
    declared = {_folded(each["name"]): each for each in found if each}
    lines = []
    for name, value in options.items():
        if not (option := declared.get(_folded(name))):
            names = ", ".join(each["name"] for each in declared.values())
            advice = f"choose from {names[:2000]}" if names else "it takes none"
            raise SpecError(f"the engine has no option {name!r}; {advice}")
        if _folded(name) == "uci chess960" and value.lower() == "true":
            raise SpecError("UCI_Chess960 changes how castling is written; leave it out")
        setting = "" if option["type"] == "button" else f" value {_value(option, value)}"
        lines.append(f"setoption name {option['name']}{setting}")
    return lines


def _folded(name: str) -> str:
    """`skill_level` is `Skill Level`, which a shell would need quotes for."""
    return name.lower().replace("_", " ")


def _value(option: re.Match[str], value: str) -> str:
    """A value as the engine spells it."""
    if option["type"] in ("check", "combo"):
        choices = option["rest"].split(" var ")[1:] or ["true", "false"]
        if meant := [choice for choice in choices if choice.lower() == value.lower()]:
            return meant[0]
        wanted = " or ".join(choices)
    elif option["type"] == "spin":
        bounds = dict(re.findall(r" (min|max) (-?[0-9]{1,20})", option["rest"]))
        least, most = int(bounds.get("min", -(2**63))), int(bounds.get("max", 2**63))
        if re.fullmatch(r"-?[0-9]{1,20}", value) and least <= int(value) <= most:
            return value
        wanted = f"a whole number from {least} to {most}"
    else:
        return value or "<empty>"
    raise SpecError(f"the engine's option {option['name']} must be {wanted}, not {value!r}")
