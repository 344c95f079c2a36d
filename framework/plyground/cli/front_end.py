from plyground.cli.progress import live_line as live_line  # TEMPORARY
