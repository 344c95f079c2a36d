"""Tournaments: gather entrants, schedule, run, rate and report."""
