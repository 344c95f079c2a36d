"""Entrants from a store of format 1 or 2, the first time that they are compared with today's.

Those releases gathered and named a bot's files in other ways, and stored no dependencies. Such an
entrant has `older` among its facts, until a run has written it anew.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from plyground.bots.bundle import ABSENT, file_digest
from plyground.seats import dependencies
from plyground.storage.queries import Forfeited, forfeits
from plyground.storage.roster import StoredEntrant
from plyground.storage.store import Store
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.plan import TournamentConfig, is_code

_NO_BOT = {"(no bot).py"}
_TWICE = " (its own)"  # release 1.1 listed some files twice, the second time with this


def changed_files(was: StoredEntrant, entrant: Entrant) -> set[str]:
    """The files that differ, going by their contents and not by their names."""
    old, new = was.facts["files"], entrant.digests
    if old.keys() == new.keys() == _NO_BOT:
        return set()
    renamed = set(old.values()) & set(new.values())

    def is_in_both(name: str, digest: str) -> bool:
        # Under a name that both have, two files might have swapped their contents.
        return old[name] == new[name] if name in old and name in new else digest in renamed

    gone = {
        name.removesuffix(_TWICE)
        for name, digest in old.items()
        if not is_in_both(name, digest) and file_digest(_on_disk(entrant, name)) != digest
    }
    added = {name for name, digest in new.items() if not is_in_both(name, digest)}
    if not gone and was.facts["older"]["release"] == "1.0" and entrant.student_id:
        return set()  # it did not know that a student's uploads belong together
    return {name for name in gone | added if not _was_written_in_play(was, entrant, name)}


def _was_written_in_play(was: StoredEntrant, entrant: Entrant, name: str) -> bool:
    """Those releases did not see what a bot wrote, and went by when they had last run."""
    began, ended = was.facts["older"]["last_run"]
    try:
        written = _on_disk(entrant, name).stat().st_mtime
    except OSError:
        return False
    return began <= written <= ended and not is_code(name, entrant)


def _on_disk(entrant: Entrant, name: str) -> Path:
    name = name.removesuffix(_TWICE)
    bundle = entrant.source.bundle
    if bundle and name in bundle.originals:
        return Path(bundle.originals[name])
    main = Path(entrant.player)
    return (main.parent if main.suffix else main) / name


def lacked_by(was: StoredEntrant, forfeited: Iterable[Forfeited]) -> dict[str, str]:
    """The packages and programs that its stored faults say it could not find."""
    faults = {each.fault for each in forfeited if each.losers[0] == was.label}
    texts = {f"{fault.message}\n{fault.output}" for fault in faults}
    return {name: ABSENT for text in texts for name in dependencies.lacked_in(text)}


def nobodys_losses(
    store: Store, roster: Iterable[StoredEntrant], config: TournamentConfig
) -> list[int]:
    """The ids of games that those releases stored as forfeits, and that now have no result."""
    labels = {was.label for was in roster if "older" in was.facts}
    sources = {each.label: each.source for each in config.entrants if each.label in labels}
    baselines = {label for label, source in sources.items() if source.is_baseline}
    services = {label for label, source in sources.items() if source.kind == "remote"}
    if config.settings.forfeit_unreachable:
        services = set()
    if not (baselines or services):
        return []
    return [
        game.game_id
        for game in forfeits(store)
        if baselines & {*game.losers} or (services & {*game.losers} and _was_not_answered(game))
    ]


def _was_not_answered(game: Forfeited) -> bool:
    """Whether a service's forfeit came from the network or the server, and not from its player."""
    # When neither could start, the code is only the first one's.
    if game.code == "disconnect" or len(game.losers) == 2:
        return True
    return bool(re.match(r"failed at \S+ with (?!INTERNAL|UNKNOWN)", game.fault.message))


def may_have_searched(entrant: Entrant) -> bool:
    """Whether a submission that was graded with no check could have used Plyground's searches."""
    bundle = entrant.source.bundle
    if not (bundle and entrant.source.is_submission):
        return False
    return any(
        b"plyground" in data for name, data in bundle.files.items() if is_code(name, entrant)
    )
