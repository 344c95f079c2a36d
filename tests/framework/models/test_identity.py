"""A model is for one board, and is stale once that board plays otherwise or is seen otherwise."""

from dataclasses import replace
from pathlib import Path

import pytest

from plyground import BoardError, Registry, SpecError, load_board
from plyground.checks.contract.boards import check
from plyground.encoding import sample
from plyground.encoding.choosing import encoding_of
from plyground.encoding.sample import sample_games
from plyground.models.fingerprint import check_rules, identify
from plyground.models.format import MAX_WITNESS_PLIES, Archive
from plyground.models.saved import packed, read_model
from tests.framework.models.support import (
    PASSED,
    new_model,
    plugin,
    registered,
    same_weights,
    save,
)
from tests.support import write

MORRIS = Path(__file__).parents[3] / "plugins" / "examples" / "morris.py"
OWN_ENCODING = registered("encoding=lambda start: Own()")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    registry = plugin(folder=folder)
    return save(folder / "m.npz", new_model("pairs", registry), registry)


@pytest.mark.parametrize(
    "edit",
    [
        ("# two in a row", "# a pair"),
        ('"full"', '"no_room"'),
        ('if c == "."]', 'if c == "."][::-1]'),
        ('fen: str = ""', 'fen: str = "", loud: bool = False'),
        OWN_ENCODING,
    ],
)
def test_a_plugin_may_be_moved_and_edited_if_its_game_stays(path, edit):
    assert read_model(path, "pairs", plugin(edit)).totals.games == 10


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("Outcome(side,", "Outcome(1 - side,"), "other rules"),
        (("Outcome(None,", "Outcome(0,"), "other rules"),
        (('"OO"', '"OOO"'), "other rules"),
        (('if c == "."]', 'if c == "." and (n or self.cells != "......")]'), "other rules"),
        (('"." * size', '"." * (size - 1)'), "other rules"),
        (registered("revision=2"), "revision was 1, and is now 2"),
        (("cells", "marks"), "its field `cells` was different"),
    ],
)
def test_a_change_to_the_game_makes_it_stale(path, edit, cause):
    with pytest.raises(SpecError, match=f"is stale: .*{cause}.*train a new model"):
        read_model(path, "pairs", plugin(edit))


def test_an_authors_encoding_is_used_and_must_stay_the_same():
    registry = plugin(OWN_ENCODING)
    path = save("m.npz", new_model("pairs", registry), registry)
    assert type(read_model(path, "pairs", registry).latest.features.encoding).__name__ == "Own"

    changes = [(".XO", ".OX"), ("[int(move) for", "[5 - int(move) for"), ("count = 6", "count = 7")]
    for number, edits in enumerate([[], *([OWN_ENCODING, change] for change in changes)]):
        with pytest.raises(SpecError, match=r"is stale: .* another encoding"):
            read_model(path, "pairs", plugin(*edits, folder=f"edit{number}"))


@pytest.mark.parametrize("spec", ["pairs:size=06", "pairs:fen=X..O.."])
def test_it_serves_any_spelling_of_its_board_and_any_position(path, spec):
    registry = plugin()
    usual = read_model(path, "pairs", registry)
    assert same_weights(read_model(path, spec, registry).latest, usual.latest)


@pytest.mark.parametrize("spec", ["pairs:size=7", "pairs:fen=X..O....", "tictactoe"])
def test_it_is_refused_on_another_board(path, spec):
    name = spec.partition(":")[0]
    with pytest.raises(SpecError, match=f"is a model for pairs:size=6.*, and not for {name}"):
        read_model(path, spec, plugin())


def test_a_model_of_one_position_is_not_for_the_whole_game():
    registry = plugin()
    path = save("m.npz", new_model("pairs:fen=X..O..", registry), registry)
    read_model(path, "pairs:fen=X..O..", registry)
    with pytest.raises(SpecError, match="and not for pairs"):
        read_model(path, "pairs", registry)


def test_a_plugin_that_takes_a_bundled_name_is_another_board():
    registry = plugin(
        ('"pairs"', '"tictactoe"'),
        ('size: int = 6, fen: str = ""', ""),
        ('fen or "." * size', '"....."'),
    )
    path = save("m.npz", new_model("tictactoe", registry), registry)
    with pytest.raises(SpecError, match="a plugin's tictactoe, and this board is Plyground's own"):
        read_model(path, "tictactoe", Registry.load())


def test_an_ending_that_the_sample_lacks_is_sought():
    registry = plugin()
    start = load_board("pairs", registry=registry)
    draws = [game for game in sample_games(start) if game.outcome.winner is None]
    encoding = new_model("pairs", registry).latest.features.encoding
    witnesses = identify("pairs", registry, draws, encoding).witnesses
    assert min(map(len, witnesses)) < 6  # a draw fills the board


def test_a_model_opens_however_long_the_random_games_were(monkeypatch):
    monkeypatch.setattr(sample, "MAX_PLIES", 2 * MAX_WITNESS_PLIES)
    monkeypatch.setattr(sample, "_MOST_GAMES", 1)
    registry = plugin(("if pair in self.cells", "if False"), OWN_ENCODING)
    spec = f"pairs:size={MAX_WITNESS_PLIES + 1}"
    games = sample_games(load_board(spec, registry=registry))
    assert len(games[0].moves) > MAX_WITNESS_PLIES

    model = new_model("pairs", registry)
    identity = identify(spec, registry, games, model.latest.features.encoding)
    Path("m.npz").write_bytes(packed(replace(model, identity=identity)))
    assert max(map(len, Archive(Path("m.npz")).header.board.witnesses)) == MAX_WITNESS_PLIES


def drawn(rows, glyph):
    """The edits after which the board has a diagram and no view, and a glyph on some pieces."""
    marked = "[(0, n) for n, c in enumerate(self.cells) if c == 'O']"
    diagram = f"Diagram(rows=[{rows}], glyphs=dict.fromkeys({marked}, {glyph!r}))"
    return [
        ("import Board,", "import Board, Diagram,"),
        (
            "def view(self):",
            "def key(self):\n        return hash(self.cells)\n    def diagram(self):",
        ),
        ('{"rows": [self.cells]}', diagram),
    ]


def test_a_glyph_may_change_unless_only_glyphs_tell_the_pieces_apart():
    def reread(rows):
        registry = plugin(*drawn(rows, "A"), folder=f"a{len(rows)}")
        saved = new_model("pairs", registry)
        assert saved.latest.features.encoding.planes == (2, 1, 6)
        path = save(f"{len(rows)}.npz", saved, registry)
        return read_model(path, "pairs", plugin(*drawn(rows, "B"), folder=f"b{len(rows)}"))

    reread("self.cells")
    with pytest.raises(SpecError, match="is stale"):
        reread("self.cells.replace('O', 'X')")


@pytest.mark.slow
def test_a_change_to_a_rule_that_seldom_applies_is_seen():
    source = MORRIS.read_text()
    registry = Registry.load([MORRIS])
    start = load_board("morris", registry=registry)
    games = sample_games(start)
    encoding = encoding_of(registry.boards["morris"], games[:5], is_for_a_model=True)
    identity = identify("morris", registry, games, encoding)
    edits = [
        ("QUIET_PLIES = 50", "QUIET_PLIES = 100"),
        ("QUIET_PLIES = 50", "QUIET_PLIES = 40"),
        ("len(mine) == 3", "False"),
        ("loose or theirs", "loose"),
        ('other(self.side), "blocked"', 'None, "blocked"'),
    ]
    check_rules(MORRIS, identity, registry.boards["morris"], start)
    for number, (old, new) in enumerate(edits):
        edited = Registry.load([write(f"{number}/morris.py", source.replace(old, new))])
        start = load_board("morris", registry=edited)
        with pytest.raises(SpecError, match="other rules"):
            check_rules(MORRIS, identity, edited.boards["morris"], start)


def test_a_board_that_rolls_dice_gets_no_model():
    dice = "return (len(self.cells)", "return hash(self) % 2\n        return (len(self.cells)"
    salt = "    cells: str\n", "    cells: str\n    salt: float = field(default_factory=random)\n"
    names = "import dataclass\n", "import dataclass, field\nfrom random import random\n"
    with pytest.raises(BoardError, match="must use no randomness"):
        new_model("pairs", plugin(dice, salt, names))


@pytest.mark.parametrize("ending", ['Outcome(2, "full")', "None"])
def test_a_board_that_ends_with_no_proper_outcome_is_told_where(ending):
    with pytest.raises(BoardError, match=r"no legal move after \d \d.*add a pass"):
        new_model("pairs", plugin(('Outcome(None, "full")', ending)))


def test_check_warns_of_shipped_models_that_computer_will_not_use():
    registry = plugin(registered('models=["good.npz", "small.npz", "young.npz", "gone.npz"]'))
    save("game/good.npz", new_model("pairs", registry).after_match(PASSED), registry)
    save("game/small.npz", new_model("pairs:size=5", registry).after_match(PASSED), registry)
    save("game/young.npz", new_model("pairs", registry), registry)
    checked = check("pairs", 1, 0, registry)
    warned = {subject for subject in checked.warnings if subject.startswith("model")}
    assert checked.passed and warned == {"model young.npz", "model gone.npz"}
