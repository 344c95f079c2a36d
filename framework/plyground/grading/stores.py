"""A grades folder has a store for each set of settings. The one in use is games.db."""

import itertools
import logging
from pathlib import Path

from plyground.core.spec import Spec
from plyground.errors import SpecError, StoreError
from plyground.frontend import setting
from plyground.grading.folder import EARLIER_GAMES, GAMES
from plyground.storage import queries
from plyground.storage.store import Store
from plyground.tournaments.plan import KEY, TournamentConfig

log = logging.getLogger("plyground")

_FINGERPRINT = "settings_fingerprint"


def refuse_other_games(out: Path) -> None:
    """Raise `SpecError` if the folder's games.db is not one that `grade` made."""
    with Store(out / GAMES) as store:
        games, _ = queries.game_counts(store)
        if games and not store.setting(_FINGERPRINT):
            raise SpecError(
                f"{store.path} holds games that were not played for grades; "
                f"move it away, or choose another {setting('out')}"
            )


def refuse_another_board(out: Path, board: str) -> None:
    """Raise `SpecError` if the folder's games are of another game, and so another assignment."""
    with Store(out / GAMES) as store:
        stored = store.setting(KEY)
    if not stored:
        return
    before, now = Spec.parse(stored["flags"]["board"]).name, Spec.parse(board).name
    if before != now:
        raise SpecError(
            f"{out} holds grades for {before}, and this rubric is for {now}; choose another "
            f"{setting('out')}, or add {setting('force')} to replace its gradebook and pages "
            "(its students and overrides stay)"
        )


def store_for(config: TournamentConfig, out: Path) -> Store:
    """Open the games under these settings. Any under others are set aside, for appeals."""
    current = out / GAMES
    with Store(current) as store:
        differences = config.differences_from(store)
        fingerprint = store.setting(_FINGERPRINT)
    try:
        if differences:
            earlier = current.rename(_unused_name(out, fingerprint))
            log.info("The games so far are set aside in %s: %s.", earlier, "; ".join(differences))
        if not current.exists():
            _bring_back(config, out)
    except OSError as error:
        raise StoreError(f"cannot rename {error.filename}: {error.strerror}") from error
    store = Store(current, write=True)
    if not store.setting(_FINGERPRINT):
        store.set(_FINGERPRINT, config.settings_fingerprint())
    return store


def _bring_back(config: TournamentConfig, out: Path) -> None:
    """Settings are compared by value, as each release has its own way to fingerprint them."""
    for file in sorted(out.glob(EARLIER_GAMES)):
        try:
            with Store(file) as store:
                fits = store.setting(_FINGERPRINT) and not config.differences_from(store)
        except StoreError:  # it is the user's own, or damaged; either way it stays as it is
            continue
        if fits:
            file.rename(out / GAMES)
            return


def _unused_name(out: Path, fingerprint: str) -> Path:
    file = out / EARLIER_GAMES.replace("*", fingerprint)
    numbers = itertools.count(2)
    while file.exists():
        file = out / EARLIER_GAMES.replace("*", f"{fingerprint}-{next(numbers)}")
    return file
