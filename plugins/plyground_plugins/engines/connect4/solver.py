# TEMPORARY: delete this file once the entry point in pyproject.toml names `connect4.plugin`.
from plyground_plugins.engines.connect4.plugin import register_engines as register_engines
