"""What menus and pages say of a game. One registered board may list a whole family of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from plyground.core.spec import Spec
from plyground.registry.options import Option, as_text


@dataclass(frozen=True, kw_only=True)
class GameInfo:
    """One game to choose from."""

    spec: str
    """The board with just the options that choose this game, such as `cards:game=whist`."""
    title: str
    rules: str
    """A few sentences."""
    options: Mapping[str, Option] = field(default_factory=dict)
    """Those of the board's other options that this game takes, with its own defaults."""
    problem: str = ""
    """Why it cannot be played here, such as a package that has to be installed."""

    @property
    def name(self) -> str:
        """The name of the registered board."""
        return Spec.name_of(self.spec)

    def is_chosen_by(self, options: Mapping[str, str]) -> bool:
        """Whether the board plays this game when it is given these options."""
        return Spec.parse(self.spec).options.items() <= options.items()

    def spec_with(self, options: Mapping[str, str]) -> str:
        """Its spec with those of these options that are not at their defaults."""
        changed = {
            key: text
            for key, text in options.items()
            if key not in self.options or text != as_text(self.options[key].default)
        }
        return str(Spec.parse(self.spec).with_options(changed))
