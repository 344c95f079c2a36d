"""Keeping a graded bot from Plyground's own searches and players."""


def forbid_search() -> None:
    """In a submission's process, before its code runs."""
    raise NotImplementedError
