"""The title of each game, and its rules as OpenSpiel plays it."""

from collections.abc import Mapping

RULES: Mapping[str, tuple[str, str]] = {
    "amazons": (
        "Amazons",
        "Move an amazon as a chess queen moves, and then shoot an arrow from it in the same way. "
        "The arrow blocks its square for good, and nothing is captured. If you cannot move, you "
        "lose.",
    ),
    "antichess": (
        "Antichess",
        "The pieces move as in chess, but you must capture if you can, and the king is an "
        "ordinary piece. You win by losing all your pieces, or by having no move.",
    ),
    "breakthrough": (
        "Breakthrough",
        "Move a piece one square forward, straight or diagonally. It captures only diagonally. "
        "You win by reaching the far row, or by capturing every enemy piece.",
    ),
    "checkers": (
        "Checkers",
        "Men move diagonally forward, and on the far row become kings, which also move back. "
        "You must jump an enemy piece if you can, and each jump of a chain is a move of its own. "
        "If you cannot move you lose, and 40 moves with no capture are a draw.",
    ),
    "chess": (
        "Chess",
        "Checkmate the enemy king, by the usual rules. Stalemate, a third repetition, too few "
        "pieces to mate, or 50 moves each with no capture or pawn move is a draw at once.",
    ),
    "chinese_checkers": (
        "Chinese Checkers",
        "Step a piece to a hole beside it, or hop it over other pieces, one hop at a time. "
        "Nothing is captured. The first to bring all ten pieces to the opposite point of the star "
        "wins.",
    ),
    "clobber": (
        "Clobber",
        "Move one of your stones onto an enemy stone that is beside, above or below it, and take "
        "that stone off. If you cannot move, you lose.",
    ),
    "connect_four": (
        "Connect Four",
        "Drop a disc into a column. The first to have four in a line, across, down or diagonally, "
        "wins. A full board is a draw.",
    ),
    "crazyhouse": (
        "Crazyhouse",
        "This is chess in which the pieces that you capture become yours. In place of a move, "
        "you may drop one of them on an empty square. Checkmate wins.",
    ),
    "cursor_go": (
        "Cursor Go",
        "This is Go, played by steering a cursor up, down, left and right, and then placing a "
        "stone there or passing. After two passes, the side with more stones and surrounded "
        "points wins, with komi added for White.",
    ),
    "dots_and_boxes": (
        "Dots and Boxes",
        "Draw a line between two neighbouring dots. If it completes a box, the box is yours and "
        "you move again. Whoever has more boxes at the end wins.",
    ),
    "go": (
        "Go",
        "Place a stone on a crossing, or pass; a group with no empty point beside it is captured. "
        "After two passes, the side with more stones and surrounded points wins, with komi added "
        "for White. Every stone counts as alive, and a repeated position is a draw.",
    ),
    "gomoku": (
        "Gomoku",
        "Place a stone on an empty point. The first to have five or more in a line, across, down "
        "or diagonally, wins.",
    ),
    "havannah": (
        "Havannah",
        "Place a stone on an empty cell. You win with a chain that joins two corners, or joins "
        "three edges, or makes a ring round at least one cell. A corner is not part of an edge.",
    ),
    "hex": (
        "Hex",
        "Place a stone on an empty cell. Black wins by joining the top and bottom edges with a "
        "chain of stones, and White by joining the left and right. There are no draws.",
    ),
    "hive": (
        "Hive",
        "Add one of your insects to the hive, or move one in its own way without splitting the "
        "hive. Your queen bee must be placed by your fourth turn. You win when the enemy queen is "
        "surrounded on all six sides.",
    ),
    "lines_of_action": (
        "Lines of Action",
        "A piece moves in a straight line, exactly as many squares as there are pieces on that "
        "whole line. It may pass over your own pieces but not the enemy's, and captures by "
        "landing on one. You win by joining all your pieces into one group.",
    ),
    "mancala": (
        "Mancala",
        "Sow the seeds of one of your pits round the board, one to a pit and one to your store. "
        "Ending in your store gives another move, and ending in an empty pit of yours captures "
        "the seeds opposite. When one row is empty, the side with more seeds wins.",
    ),
    "mnk": (
        "m,n,k-game",
        "Mark an empty square of a board that is m wide and n high. The first to have k marks in "
        "a line, across, down or diagonally, wins.",
    ),
    "nim": (
        "Nim",
        "Take any number of objects from one pile. Whoever takes the last object loses, or wins "
        "if is_misere is off.",
    ),
    "nine_mens_morris": (
        "Nine Men's Morris",
        "Place your nine men in turn, and then slide them along the lines; with only three, they "
        "may jump anywhere. Three in a line is a mill, which takes an enemy man. You lose with "
        "two men left, or with no move.",
    ),
    "othello": (
        "Othello",
        "Place a disc so that it traps a line of enemy discs against one of yours, and turn them "
        "over. If you cannot, you pass. When neither side can move, the one with more discs wins.",
    ),
    "oware": (
        "Oware",
        "Sow the seeds of one of your houses round the board, one to a house. If the last makes "
        "two or three in an enemy house, you capture them, and so on backwards while the enemy's "
        "houses hold two or three. Whoever captures more than half the seeds wins.",
    ),
    "pentago": (
        "Pentago",
        "Place a marble, and then give one of the board's four quarters a quarter turn. Five in "
        "a line wins. It is a draw if both sides have five, or if the board is full.",
    ),
    "quoridor": (
        "Quoridor",
        "Move your pawn one square, or place a wall that is two squares long. A pawn may jump "
        "the other, and no wall may cut a pawn off from its goal. The first to reach the far row "
        "wins.",
    ),
    "shogi": (
        "Shogi",
        "This is Japanese chess, on nine squares by nine. Most pieces may be promoted in the far "
        "three rows, and you may drop a captured piece back on the board as your own. Checkmate "
        "wins.",
    ),
    "tic_tac_toe": (
        "Tic-tac-toe",
        "Mark an empty square. The first to have three in a line, across, down or diagonally, "
        "wins.",
    ),
    "twixt": (
        "TwixT",
        "Place a peg, which is linked to your pegs a knight's move away, unless another link is "
        "in the way. The first to join their two edges of the board wins. The second player may "
        "take over the first peg, by playing on it.",
    ),
    "ultimate_tic_tac_toe": (
        "Ultimate Tic-tac-toe",
        "Each square of a tic-tac-toe board is a small board. The square that you mark sends "
        "your opponent to the matching board, or lets them choose one if that is finished. Win "
        "three small boards in a line.",
    ),
    "xiangqi": (
        "Xiangqi",
        "This is Chinese chess, with a river, two palaces, and cannons that jump a piece to "
        "capture. The two generals may never face each other on an open file. You win by leaving "
        "your opponent no legal move.",
    ),
    "y": (
        "Y",
        "Place a stone on an empty cell of the triangle. The first to join all three sides with "
        "one chain wins. A corner belongs to both of its sides.",
    ),
}
