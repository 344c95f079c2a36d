"""Talking to a person: for the command line, interactive players and plugins' commands.

All text is shown as text. Colour and box drawing are used only where the terminal has them.
"""

from plyground.core.board import diagram_of, move_name
from plyground.terminal.boards import draw, who
from plyground.terminal.console import EndOfInput, ask, say

__all__ = ["EndOfInput", "ask", "diagram_of", "draw", "move_name", "say", "who"]
