"""Turning a folder or a zip into one submission for each student, running none of their code.

Start with `find`. It asks each kind of download (`downloads`, `plain_folder`) whose files are
whose, and then asks `student` for the bot among each student's files.
"""
