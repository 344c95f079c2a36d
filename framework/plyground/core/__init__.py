"""The values that all games share: boards, turns, limits, records, seeds and specs."""
