"""Stored games. Their format, and the steps that bring an old store up to it, are here."""
