"""TEMPORARY."""

from plyground.matches.faults import check_position as check_position  # TEMPORARY
