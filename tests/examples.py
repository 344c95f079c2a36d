"""Running the examples on a page of a manual, and comparing what they print with the page."""

import re
import shlex
import sys

from tests.support import run, write


def blocks(page):
    """Each block of code, as its language and its text."""
    return re.findall(r"^```(python|toml|console)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def run_examples(page):
    for language, text in blocks(page):
        if named := re.match(r"# (\w+\.(py|toml))\n", text):
            write(named[1], text)
        elif language == "python":
            run("-c", text, command=[sys.executable])
        for command, shown in re.findall(r"^\$ plyground (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
            done = run(*shlex.split(command, comments=True), code=int("exits with 1" in command))
            # A line of "..." stands for any lines.
            pattern = re.escape(shown.strip()).replace(re.escape("..."), "(?s:.*)")
            assert re.fullmatch(pattern, done.stdout.strip()), done.stdout
