"""A course's starter kit: all that an instructor hands out, for one board.

Start with `contents`. It has the `ladder` of baselines measured from fair `openings`, turns that
into `terms` for the rubric, and adds what the board `needs` on a student's machine.
"""
