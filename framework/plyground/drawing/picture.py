"""Boards and tables as HTML that needs no script or style sheet. All text is escaped."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol, Self

from plyground.core.diagram import (
    MARKS,
    Cell,
    Content,
    Diagram,
    arrivals,
    contents,
    route,
    turned_round,
)
from plyground.core.moves import Move, Side
from plyground.drawing.scene import FRAME, ORIGIN, Scene, Shape, better_moves
from plyground.drawing.shapes import escaped, piece
from plyground.text import listing


class _Board(Protocol):
    """A `Board`, which cannot be imported here because it draws itself with this module."""

    def to_move(self) -> Side: ...
    def play(self, move: Move) -> Self: ...
    def diagram(self) -> Diagram | None: ...


def svg(diagram: Diagram) -> str:
    """The diagram as a picture."""
    scene = Scene(diagram)
    return _assembled([(FRAME, ORIGIN, scene.frame(scene.description())), *scene.position()])


def move_picture(before: _Board, move: Move | None = None, *, marked: Collection[Move] = ()) -> str:
    """The board after `move`, with its path and captures shown; with no move, `before` itself.

    The `marked` moves of `before` are shown as better ones. A board with no diagram is text.
    """
    diagram = before.diagram()
    names = [diagram.move_names.get(each, each) if diagram else each for each in marked]
    remark = f"Better: {listing(names, 8)}" if marked else ""
    return _assembled(move_shapes(before, move, marked=marked, remark=remark))


def move_shapes(
    before: _Board,
    move: Move | None,
    *,
    marked: Collection[Move] = (),
    remark: str = "",
    turned: bool = False,
) -> list[Shape]:
    """The same in pieces, which `board.js` puts together. It may be `turned` upside down."""
    after = before if move is None else before.play(move)
    earlier, diagram = before.diagram(), after.diagram()
    names = earlier.move_names if earlier else {}
    if diagram is None:
        return [(FRAME, ORIGIN, preformatted(f"{after}\n{remark}".rstrip()))]
    seen = turned_round if turned else lambda diagram: diagram
    scene = Scene(seen(diagram))
    shapes = scene.position()
    if earlier:
        shown = [*marked, *([] if move is None else [move])]
        paths = {each: whereabouts(before, earlier, each) for each in shown}
        earlier = seen(replace(earlier, paths=paths))
        shapes += better_moves(earlier.paths[better] for better in marked)
        if move is not None:
            shapes += scene.last_move(Scene(earlier), before.to_move(), earlier.paths[move])
    last = "" if move is None else f"The last move was {names.get(move, move)}."
    told = " ".join(filter(None, (scene.description(), last, remark)))
    return [(FRAME, ORIGIN, scene.frame(told, remark)), *shapes]


def game_shapes(boards: Sequence[_Board], moves: Sequence[Move]) -> Iterator[list[Shape]]:
    """The picture of each board of a game, in pieces, for a page that steps through them.

    The shape in the lowest layer is a whole element, and the others go inside it.
    """
    before = None
    for ply, board in enumerate(boards):
        diagram = board.diagram()
        scene = Scene(diagram) if diagram else None
        if scene:
            shapes = [(FRAME, ORIGIN, scene.frame(scene.summary())), *scene.position()]
            if before:
                path = route(before.diagram, moves[ply - 1])
                shapes += scene.last_move(before, boards[ply - 1].to_move(), path)
            yield shapes
        else:
            yield [(FRAME, ORIGIN, preformatted(str(board)))]
        before = scene


def discs(diagram: Diagram | None) -> list[str]:
    """The markup of each side's plain piece."""
    colours = tuple(diagram.colours or diagram.sides) if diagram else ()
    return [piece(Content(mark, MARKS[mark], "", None), colours) for mark in "XO"]


def side_keys(diagram: Diagram | None) -> list[tuple[str, str]]:
    """Each side's name, and a disc of its colour to put beside the name."""
    names = (diagram.sides or diagram.colours if diagram else ()) or "XO"
    opening = '<svg viewBox="-42 -42 84 84" width="20" text-anchor="middle" aria-hidden="true">'
    return [
        (name, f"{opening}{disc}</svg>") for name, disc in zip(names, discs(diagram), strict=False)
    ]


def paragraph(text: str) -> str:
    """A sentence or two."""
    return f"<p>{escaped(text)}</p>"


def preformatted(text: str) -> str:
    """Text whose layout matters."""
    return f"<pre>{escaped(text)}</pre>"


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table with a row of headers."""

    def row(tag: str, values: Sequence[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escaped(str(v))}</{tag}>' for v in values)}</tr>"

    body = "".join(row("td", values) for values in rows)
    return f"<table><thead>{row('th', headers)}</thead><tbody>{body}</tbody></table>"


def whereabouts(board: _Board, diagram: Diagram, move: Move) -> Sequence[Cell]:
    """A move's route; or if the diagram has none, the cells that it empties and fills."""
    if path := route(diagram, move):
        return path
    after = board.play(move).diagram()
    if after is None:
        return []
    old, new, mover = contents(diagram), contents(after), board.to_move()
    changed = arrivals(diagram, after)
    filled = [cell for cell in changed if cell not in old] or changed
    left = [cell for cell in old if cell not in new and old[cell].owner == mover]
    return [*left, *filled] if len(filled) == 1 and len(left) <= 1 else []


def _assembled(shapes: Iterable[Shape]) -> str:
    (_, _, frame), *inside = sorted(set(shapes))
    if not frame.startswith("<svg"):
        return frame
    placed = (
        f'<g transform="translate({100 * c} {100 * r})">{markup}</g>'
        for _, (r, c), markup in inside
    )
    fitted = frame.replace("<svg ", '<svg style="max-width:100%;height:auto" ', 1)
    return f"{fitted.removesuffix('</svg>')}{''.join(placed)}</svg>"
