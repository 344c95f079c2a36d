from plyground.cli.app import plugin_commands as plugin_commands  # TEMPORARY
from plyground.cli.app import new_app as new_app  # TEMPORARY
