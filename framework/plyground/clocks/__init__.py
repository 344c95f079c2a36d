"""Measuring the time that a player really had, whatever else the machine was doing."""
