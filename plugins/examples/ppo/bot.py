"""A Connect Four bot that plays by the model that train.py made."""

from pathlib import Path

from sb3_contrib import MaskablePPO

from plyground import Move, Turn
from plyground.learning import Translator

# This file holds a pickle, so load only one that you trust.
MODEL = MaskablePPO.load(Path(__file__).with_name("model.zip"))
TRANSLATOR = Translator("connect4")


def choose_move(turn: Turn) -> Move:
    observation = TRANSLATOR.observation(turn.board)
    mask = TRANSLATOR.action_mask(turn.board)
    action, _ = MODEL.predict(observation, action_masks=mask, deterministic=True)
    return TRANSLATOR.move(turn.board, action)
