"""A published bot's help, and the options that a request may give it."""

from pathlib import Path

import pytest

from plyground import SpecError
from plyground.bots.botfile import BotFileFactory
from plyground.registry.options import options_by_default
from plyground.registry.registry import installed
from plyground_services.backend.config import Config
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.published import published_entry
from plyground_services.commands.serving import require_plain_names
from tests.support import write

ADA = """
    '''Ada's file.'''
    from typing import Literal

    open("ran", "w").close()
    DEPTH = 3

    def choose_move(
        turn, n=0, c=1.5, depth=DEPTH, weights="w.json", book=None, *, quick=False,
        noise: float | None = None, style: Literal["calm", "a/b"] = "calm", width: int = -2,
    ):
        '''Plays the nth move.'''
"""
EVERY_OPTION = "n c depth weights book quick noise style width"


def serving(spec="bots/ada.py", allowed=""):
    write("bots/ada.py", ADA)
    allow = [f"ada.{option}" for option in allowed.split()]
    return RequestLimits(Config(players=[f"ada={spec}"], allow_option=allow), installed())


def test_its_options_are_those_that_running_it_gives_and_it_is_not_run():
    entry = published_entry("ada", write("ada.py", ADA), installed())
    assert not Path("ran").exists()
    factory = BotFileFactory("ada.py", {}, installed())
    factory()
    assert entry.options == options_by_default(factory.code)
    assert entry.help == "Plays the nth move."


def test_the_listing_says_what_may_be_set_and_shows_no_path():
    [ada] = serving("bots/ada.py:c=2,weights=private.json", "c").listing().players
    assert ada.help == "Plays the nth move."
    assert ada.options == EVERY_OPTION.split()
    [c] = [each for each in ada.option_infos if each.settable]
    assert (c.name, c.type, c.default_value) == ("c", "float", "2.0")
    assert ".json" not in str(ada)


def test_no_option_may_be_set_by_default():
    with pytest.raises(SpecError, match=r"--allow-option ada\.c"):
        serving().player_spec("ada:c=1")
    with pytest.raises(SpecError, match=r"choose from .*ada\.c"):
        serving(allowed="sea")


@pytest.mark.parametrize("options", ["c=0.7", "n=2,quick=yes", "style=a/b", "book=wild"])
def test_allowed_options_never_change_the_spec_that_has_a_process(options):
    limits = serving(allowed=EVERY_OPTION)
    assert limits.player_spec(f"ada:{options}") == "bots/ada.py"
    assert limits.bot_options(f"ada:{options}") == dict(
        pair.split("=") for pair in options.split(",")
    )


@pytest.mark.parametrize("option", ["weights", "book", "n"])
@pytest.mark.parametrize("value", ["/tmp/x", "..", "x.json", "a%2Fb", "~", "here", "beside", "%00"])
def test_an_allowed_option_cannot_name_a_file(option, value):
    write("here", "")
    write("bots/beside", "")
    with pytest.raises(SpecError, match=r"may not name a file|must be a number"):
        serving(allowed=EVERY_OPTION).player_spec(f"ada:{option}={value}")


def test_a_registered_player_under_another_name_follows_the_same_rule():
    limits = serving("minimax:depth=2", "nodes seconds")
    assert limits.player_spec("ada:nodes=50") == "minimax:depth=2,nodes=50"
    for refused in ("ada:depth=9", "ada:seconds=61"):
        with pytest.raises(SpecError):
            limits.player_spec(refused)


def test_a_folder_may_be_published_under_its_own_name():
    write("ada/bot.py", ADA)
    limits = serving("ada")
    assert limits.bots == {"ada"}
    assert limits.listing().players[0].help == "Plays the nth move."
    with pytest.raises(SpecError, match="--allow-option"):
        limits.player_spec("ada:c=1")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_may_be_saved_as_any_editor_does(encoding):
    Path("bo.py").write_bytes('"""Café."""\r\ndef choose_move(turn, c=1): ...'.encode(encoding))
    entry = published_entry("bo", "bo.py", installed())
    assert entry.help == "Café."
    assert list(entry.options) == ["c"]


@pytest.mark.parametrize("name", ["Ada", "Zoë", "山田\u3000太郎", "ada.py", "Team 7"])
def test_any_label_can_be_offered_but_only_a_plain_name_served(name):
    write("bots/ada.py", ADA)
    players = [f"{name}=bots/ada.py", f"Old {name}=minimax:depth=2"]
    limits = RequestLimits(Config(players=players), installed())
    assert limits.player_spec(name) == "bots/ada.py"
    assert limits.player_spec(f"Old {name}") == "minimax:depth=2"
    assert name in [player.name for player in limits.listing().players]
    with pytest.raises(SpecError, match=r"clients could not ask for .* lower-case"):
        require_plain_names(limits.players)
