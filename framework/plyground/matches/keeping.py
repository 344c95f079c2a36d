"""TEMPORARY."""

from plyground.matches.recorder import resume_match as resumed  # noqa: F401  # TEMPORARY
