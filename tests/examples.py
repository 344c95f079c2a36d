"""Running the examples on a page of a manual, and comparing what they print with the page."""

import re
import shlex
import sys

import pexpect

from tests.support import run, write

_PROMPT = r"<<exit (\d+)>>"
_UNTIL_STOPPED = {
    r"make web|plyground web": r"http://127\.0\.0\.1:\d+/#key=",
    r"plyground replay .*": r"\[0/\d+\]",
    r"plyground|make play|plyground play human .*": r"(\]:|move:|\?) $",
}
"""The commands that wait for a person, and what each prints once it is ready for one."""


def blocks(page, languages="python|toml|console"):
    """Each block of code, as its language and its text."""
    return re.findall(rf"^```({languages})\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def commands_shown(text):
    """Each command of a `console` block, with the output that is shown for it."""
    return re.findall(r"^\$ plyground (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)


def run_examples(page):
    """A block that starts with a file's name is written to that file. Any other is run."""
    for language, text in blocks(page):
        if named := re.match(r"# (\w+\.(py|toml))\n", text):
            write(named[1], text)
        elif language == "python":
            run("-c", text, command=[sys.executable])
        for command, shown in commands_shown(text):
            code = 1 if "exits with 1" in command else 0
            done = run(*shlex.split(command, comments=True), code=code)
            assert re.fullmatch(pattern_of(shown), done.stdout.strip() + "\n"), done.stdout


def pattern_of(shown):
    """A line of `...` stands for any lines. Within a line, it stands for some of that line."""
    pattern = ""
    for line in shown.strip().split("\n"):
        if line == "...":
            pattern += r"(?:.*\n)*"
        else:
            pattern += re.escape(line).replace(re.escape("..."), ".*") + r"\n"
    return pattern


def shell_lines(page):
    """Each line of the page's `sh` blocks, without its comment."""
    lines = []
    for _, text in blocks(page, "sh"):
        for line in text.replace("\\\n", "").splitlines():
            lines.append(line.partition(" #")[0].strip())
    return lines


class Terminal:
    """A shell, into which a reader types a page's lines."""

    def __init__(self, environment):
        environment = environment | {"PS1": "<<exit $?>>", "NO_COLOR": "1", "BROWSER": "true"}
        environment["VIRTUAL_ENV_DISABLE_PROMPT"] = "1"
        self._shell = pexpect.spawn(
            "bash --norc --noediting", env=environment, encoding="utf-8", timeout=300, echo=False
        )
        self._shell.expect(_PROMPT)

    def type(self, line):
        """Run a line, which must succeed. One that waits for a person is stopped with Ctrl-C."""
        for command, ready in _UNTIL_STOPPED.items():
            if re.fullmatch(command, line):
                printed = self.start(line, ready)
                self._shell.sendintr()
                self._shell.expect(_PROMPT)
                return printed
        self._shell.sendline(line)
        self._shell.expect(_PROMPT)
        assert self._shell.match[1] == "0", f"{line}\n{self._shell.before}"
        return self._shell.before

    def start(self, line, ready):
        """Run a line until it prints `ready`, and leave it running."""
        self._shell.sendline(line)
        assert self._shell.expect([ready, _PROMPT]) == 0, f"{line}\n{self._shell.before}"
        return self._shell.before

    def close(self):
        self._shell.close(force=True)
