"""Working out the scheme of a game's encoding, from the facts that held in random games."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from plyground.core.board import Board
from plyground.drawing.grid import grid_of
from plyground.encoding import limits
from plyground.encoding.derived import Scheme
from plyground.encoding.facts import Field, Source, facts_of, fields_in, piece_fact, read, value_at
from plyground.encoding.sample import SampleGame, some_boards

_BOARDS_READ = 1500
_MOST_OTHER_FACTS = 1500
_MOST_QUICK_FIELDS = 24
_MOST_CELLS_IF_SPARSE = 100

_Fact: TypeAlias = tuple[Field, str]
_Truths: TypeAlias = dict[_Fact, int]
"""For each fact, a bit for each of the boards of which it holds."""


class _Mark(NamedTuple):
    """A kind of piece on a cell."""

    piece: Hashable
    y: float
    x: float


def derive_scheme(games: Sequence[SampleGame], *, only_what_it_shows: bool = False) -> Scheme:
    """The cells' facts make the planes. After them come any other facts that say something new.

    A board's key, which is its own fields unless it says otherwise, is whole and quick to read.
    So it takes the view's place if it tells of each cell, and the board's evaluation is added.
    With `only_what_it_shows`, the scheme outlasts any change to those two.
    """
    boards = some_boards(games, _BOARDS_READ)
    has_view = bool(boards[0].view())
    truths = _truths(boards, "view" if has_view else "key")
    marks = _marks_in_rows(truths) or _marks_in_diagram(boards, truths)
    if not only_what_it_shows:
        of_key = _truths(boards, "key")
        fields = {field for field, _ in of_key}
        is_quick = len(fields) <= _MOST_QUICK_FIELDS and all(f.kind != "set" for f in fields)
        if is_quick and (twins := _twins(marks, truths, of_key)):
            marks, truths = twins, of_key
        truths |= _truths(boards, "evaluation")
    planes, places = _laid_out(marks)

    size = planes[0] * planes[1] * planes[2]
    for fact in _other_facts(boards, truths, marks):
        places[fact] = size
        size += 1
    limits.CELLS.check(planes[1] * planes[2])
    limits.OBSERVATION.check(size)

    by_field: defaultdict[Field, dict[str, int]] = defaultdict(dict)
    for (field, fact_name), place in places.items():
        by_field[field][fact_name] = place
    moves = {move: None for game in games for legal in game.legal_moves for move in legal}
    return Scheme(size, planes, dict(by_field), list(moves))


def _truths(boards: Sequence[Board], source: Source) -> _Truths:
    data = [read(board, source) for board in boards]
    truths: defaultdict[_Fact, int] = defaultdict(int)
    for field in fields_in(data, source):
        of_field: defaultdict[str, int] = defaultdict(int)
        for number, each in enumerate(data):
            bit = 1 << number
            for fact in facts_of(field.kind, value_at(each, field.path)):
                of_field[fact] |= bit
        truths |= {(field, fact): of_field[fact] for fact in sorted(of_field)}
    return dict(truths)


def _marks_in_rows(truths: _Truths) -> dict[_Fact, _Mark]:
    """Each character on each cell of the view's `rows`, seen there or not, but for the blank."""
    seen: defaultdict[tuple[Field, int], set[str]] = defaultdict(set)
    uses: Counter[str] = Counter()
    for (field, fact), truth in truths.items():
        if field.kind == "text" and field.path[:-1] == ("rows",):
            column, character = fact.split(":", 1)
            seen[field, int(column)].add(character)
            uses[character] += truth.bit_count()
    # A cell that never changes, such as the gap between two others, is no cell.
    cells = [cell for cell, characters in seen.items() if len(characters) > 1]
    if not cells:
        return {}
    characters = set().union(*(seen[cell] for cell in cells))
    blank = "." if "." in characters else max(sorted(characters), key=uses.__getitem__)
    return {
        (field, f"{column}:{character}"): _Mark(character, int(field.path[-1]), column)
        for character in sorted(characters - {blank})
        for field, column in cells
    }


def _marks_in_diagram(boards: Sequence[Board], truths: _Truths) -> dict[_Fact, _Mark]:
    """Each piece that comes and goes on the diagram.

    Drawing is slow. So if each of them is there exactly when some known fact holds, those facts
    stand for them.
    """
    drawn: defaultdict[str, int] = defaultdict(int)
    marks: dict[str, _Mark] = {}
    for number, board in enumerate(boards):
        grid = grid_of(board)
        if grid is None:
            return {}
        for cell, piece in grid.pieces.items():
            fact = piece_fact(cell, piece.character, piece.owner)
            drawn[fact] |= 1 << number
            y, x = grid.places[cell][::-1] if isinstance(cell, str) else cell
            marks[fact] = _Mark((piece.character, piece.owner), y, x)
    always = (1 << len(boards)) - 1
    field = Field("diagram", (), "set")
    changing = {(field, fact): marks[fact] for fact in sorted(drawn) if drawn[fact] != always}
    of_diagram = {fact: drawn[fact[1]] for fact in changing}
    if twins := _twins(changing, of_diagram, truths):
        return twins
    truths |= of_diagram
    return changing


def _twins(marks: Mapping[_Fact, _Mark], truths: _Truths, others: _Truths) -> dict[_Fact, _Mark]:
    """The same marks, by other facts that hold exactly when theirs do. None, unless all have one."""
    by_truth = {truth: fact for fact, truth in others.items()}
    seen = {truths[fact]: mark for fact, mark in marks.items() if fact in truths}
    if not seen.keys() <= by_truth.keys():
        return {}
    return {by_truth[truth]: mark for truth, mark in seen.items()}


def _laid_out(marks: Mapping[_Fact, _Mark]) -> tuple[tuple[int, int, int], dict[_Fact, int]]:
    """The planes' number, height and width, and each fact's place in them."""
    pieces = sorted({mark.piece for mark in marks.values()}, key=str)
    points = sorted({(mark.y, mark.x) for mark in marks.values()})
    ys, xs = sorted({y for y, _ in points}), sorted({x for _, x in points})
    height, width = len(ys), len(xs)
    cells = {(y, x): ys.index(y) * width + xs.index(x) for y, x in points}
    if height * width > max(_MOST_CELLS_IF_SPARSE, 2 * len(points)):  # they lie on no grid
        height, width = 1, len(points)
        cells = {point: number for number, point in enumerate(points)}
    places = {
        fact: pieces.index(mark.piece) * height * width + cells[mark.y, mark.x]
        for fact, mark in marks.items()
    }
    return (len(pieces), height, width), places


def _other_facts(
    boards: Sequence[Board], truths: _Truths, marks: Mapping[_Fact, _Mark]
) -> list[_Fact]:
    """Those that say more than the cells, the mover and each other do. Too many lose the rarest."""
    always = (1 << len(boards)) - 1
    mover = sum(board.to_move() << number for number, board in enumerate(boards))
    cell_fields = {field for field, _ in marks if field.kind == "text"}
    said = {always, mover, always ^ mover}
    said |= {truth for fact, truth in truths.items() if fact in marks or fact[0] in cell_fields}

    # A field is read whole or not at all, so that its facts have mirror images if any of them has.
    new_fields = {field for (field, _), truth in truths.items() if truth not in said}
    facts = [
        fact
        for fact, truth in truths.items()
        if fact[0] in new_fields and fact not in marks and truth != always
    ]
    commonest = set(sorted(facts, key=lambda fact: -truths[fact].bit_count())[:_MOST_OTHER_FACTS])
    return [fact for fact in facts if fact in commonest]
