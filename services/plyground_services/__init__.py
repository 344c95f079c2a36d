"""Plyground over a network: the service, its client, and the app for browsers."""
