"""A board's diagram as text, as coloured squares and as SVG."""
