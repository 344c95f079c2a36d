"""Grading: points for each student by a rubric, and feedback that is theirs alone.

Start with `grade`. It enrols a download in the `class_list`, has the `gauntlet` played, turns the
games into `marks`, and writes the `folder`.
"""
