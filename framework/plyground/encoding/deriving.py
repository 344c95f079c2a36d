"""Working out the scheme of a game's encoding, from the facts that held in random games."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from operator import or_

from plyground.core.board import Board, defines_evaluate
from plyground.core.moves import Move, Side
from plyground.encoding import limits
from plyground.encoding.derived import Scheme
from plyground.encoding.names import Field, Source
from plyground.encoding.planes import Marks, laid_out, marks_in_diagram, marks_in_grids, piece_count
from plyground.encoding.sample import SampleGame
from plyground.encoding.survey import Fact, Findings, Survey, Truths, transposed

_BOARDS_DRAWN = 150
_MOST_OTHER_FACTS = 4000
_MOST_QUICK_FIELDS = 24
_MOST_CONFUSED_SHARE = 0.01


def derive_scheme(games: Sequence[SampleGame], *, only_what_it_shows: bool = False) -> Scheme:
    """The cells' facts make the planes. After them come any other facts that say something new.

    A board's key, which is its own fields unless it says otherwise, is whole and quick to read.
    So it takes the view's place if it tells of each cell, and the board's evaluation is added.
    With `only_what_it_shows`, the scheme outlasts any change to those two, if there is a view.
    """
    deriver = _Deriver(games, only_what_it_shows=only_what_it_shows)
    marks = deriver.marks()
    planes, places = laid_out(marks)
    size = planes[0] * planes[1] * planes[2]
    limits.OBSERVATION.check(size)
    for fact in deriver.other_facts(marks):
        places[fact] = size
        size += 1
    limits.OBSERVATION.check(size)

    by_field: defaultdict[Field, dict[str, int]] = defaultdict(dict)
    for (field, fact_name), place in places.items():
        by_field[field][fact_name] = place
    moves = {move for game in games for legal in game.legal_moves for move in legal}
    in_order = sorted(moves, key=lambda move: (len(move), move))  # so that 9 comes before 10
    return Scheme(size, planes, dict(by_field), in_order)


class _Deriver:
    """Chooses among a board's sources, and reads none that it does not need."""

    def __init__(self, games: Sequence[SampleGame], *, only_what_it_shows: bool) -> None:
        start = games[0].boards[0]
        self._survey = Survey(games)
        self._findings = cache(self._read)
        self._has_view = bool(start.view())
        self._has_diagram = type(start).diagram is not Board.diagram
        self._may_read_key = not (only_what_it_shows and self._has_view)
        self._may_evaluate = defines_evaluate(start) and not only_what_it_shows

    def _read(self, source: Source) -> Findings:
        if source in ("key", "board") and not self._may_read_key:
            return Findings()
        if source == "diagram" and not self._has_diagram:
            return Findings()
        return self._survey.findings(source)

    def _sound(self, source: Source) -> Truths:
        return self._findings(source).sound

    def _truth(self, fact: Fact) -> int:
        findings = self._findings(fact[0].source)
        return findings.sound.get(fact) or findings.bulky.get(fact, 0)

    def marks(self) -> Marks:
        """From the source that shows most pieces, or from a quicker one that says the same."""
        marks = marks_in_grids(self._sound("view"), needs_rows=True)
        if drawn := self._drawn_marks(more_pieces_than=piece_count(marks)):
            return self._twins(drawn, "key") or self._twins(drawn, "view") or drawn
        marks = marks or marks_in_grids(self._sound("view"), needs_rows=False)
        if not marks:
            source: Source = "key" if self._sound("key") else "board"
            return marks_in_grids(self._sound(source), needs_rows=False)
        fields = {field for field, _ in self._sound("key")}
        if len(fields) <= _MOST_QUICK_FIELDS and all(field.kind != "set" for field in fields):
            return self._twins(marks, "key") or marks
        return marks

    def _drawn_marks(self, *, more_pieces_than: int) -> Marks:
        """Drawing is slow, so a few boards decide whether the diagram adds to the view."""
        if not self._has_diagram:
            return {}
        if piece_count(marks_in_diagram(self._survey.in_play[:_BOARDS_DRAWN])) <= more_pieces_than:
            return {}
        return marks_in_diagram(self._survey.in_play)

    def _twins(self, marks: Marks, source: Source) -> Marks:
        """The same marks, by facts that hold exactly when theirs do. None, unless all have one."""
        by_truth = {truth: fact for fact, truth in self._sound(source).items() if truth}
        truths = {self._truth(fact): mark for fact, mark in marks.items()}
        if len(truths) < len(marks) or not truths.keys() <= by_truth.keys():
            return {}
        return {by_truth[truth]: mark for truth, mark in truths.items()}

    def other_facts(self, marks: Marks) -> list[Fact]:
        """Those that say more than the cells and the mover do. Too many lose the rarest."""
        on_cells = {fact: self._truth(fact) for fact in marks}
        known = _Knowledge(self._survey, marks, on_cells)
        sources = {field.source for field, _ in marks}
        if "key" in sources:
            known.learn(self._sound("key"))
        elif "board" in sources:
            known.learn(self._sound("board"))
        else:
            known.learn(self._sound("view"))
            if "diagram" in sources:
                known.learn(self._sound("diagram"))
            known.learn(self._from_key(len({mark.point for mark in marks.values()})))

        # What is still missing shows in boards that look alike and have different moves.
        last_resorts: list[Source] = ["diagram", "key", "board"]
        for source in last_resorts:
            if known.is_confused():
                known.learn_if_it_helps(self._sound(source))
        for source in "view", *last_resorts:
            if known.is_confused():
                known.learn_if_it_helps(self._findings(source).bulky)

        if self._may_evaluate:
            known.learn(self._sound("evaluation"))
        others = known.others
        by_use = sorted(others, key=lambda fact: -others[fact].bit_count())
        commonest = set(by_use[:_MOST_OTHER_FACTS])
        return [fact for fact in others if fact in commonest]

    def _from_key(self, cell_count: int) -> Truths:
        """Where the cells are known, a key's large fields are only other ways to write them."""
        truths = self._sound("key")
        sizes = Counter(field for field, _ in truths if field.kind not in ("choice", "amount"))
        large = {field for field, size in sizes.items() if 0 < cell_count <= 2 * size}
        return {fact: truth for fact, truth in truths.items() if fact[0] not in large}


class _Knowledge:
    """The facts that have been chosen so far."""

    def __init__(self, survey: Survey, marks: Marks, on_cells: Truths) -> None:
        self.others: Truths = {}
        self._survey = survey
        self._on_cells = on_cells
        self._by_cell: defaultdict[object, list[int]] = defaultdict(list)
        for fact, mark in marks.items():
            self._by_cell[mark.point].append(on_cells[fact])
        self._moves = [
            (board.to_move(), frozenset(board.legal_moves())) for board in survey.in_play
        ]

    def learn(self, truths: Truths) -> None:
        """Add each field that says something new.

        A field is read whole or not at all, so that its facts have mirror images if any has.
        """
        in_play = self._survey.all_in_play
        said = {truth & in_play for truth in (self._on_cells | self.others).values()}
        new_fields = set()
        for (field, _), truth in truths.items():
            if field in new_fields or truth & in_play in said:
                continue
            if not all(self._is_on_a_cell(truth, boards) for boards in self._survey.by_mover):
                new_fields.add(field)
        for fact, truth in truths.items():
            if fact[0] in new_fields and fact not in self._on_cells:
                self.others[fact] = truth

    def _is_on_a_cell(self, truth: int, boards: int) -> bool:
        """Whether, on these boards, a fact follows from what is on some one cell."""
        holds, fails = truth & boards, ~truth & boards
        if not (holds and fails):
            return True
        for pieces in self._by_cell.values():
            for wanted, unwanted in (holds, fails), (fails, holds):
                if _union(each for each in pieces if not each & unwanted) & boards == wanted:
                    return True
        return False

    def learn_if_it_helps(self, truths: Truths) -> None:
        """The same, but only if they clear up most of the confusion."""
        if 2 * self._confusion(truths) < self._confusion({}):
            self.learn(truths)

    def is_confused(self) -> bool:
        """Whether more than a few boards look like one that has other moves."""
        return self._confusion({}) > _MOST_CONFUSED_SHARE * len(self._moves)

    def _confusion(self, more: Truths) -> int:
        truths = [*self._on_cells.values(), *self.others.values(), *more.values()]
        count = len(self._survey.boards)
        first_moves: dict[tuple[Side, int], frozenset[Move]] = {}
        confused = 0
        for facts, (side, moves) in zip(transposed(truths, count), self._moves, strict=False):
            confused += first_moves.setdefault((side, facts), moves) != moves
        return confused


def _union(truths: Iterable[int]) -> int:
    return reduce(or_, truths, 0)
