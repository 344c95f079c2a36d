"""What some checks found."""

from dataclasses import dataclass, field


@dataclass
class Checked:
    """The results of some checks."""

    problems: dict[str, str | None] = field(default_factory=dict)
    """By each check's name, the first problem that it found, or None."""
    not_run: list[str] = field(default_factory=list)
    """The checks that found nothing, but did not run to the end."""
    submissions: "dict[str, Checked]" = field(default_factory=dict)
    """For a class, each student's checks. `problems` is then by student too."""
    warnings: dict[str, str] = field(default_factory=dict)
    """What is worth mending, but breaks no promise, by its subject."""

    @property
    def first_problem(self) -> str | None:
        """With the name of its check."""
        for name, problem in self.problems.items():
            if problem:
                return f"{name}: {problem}"
        return None

    @property
    def passed(self) -> bool:
        """Whether no problem was found."""
        return not any(self.problems.values())

    def to_json(self) -> dict[str, object]:
        """What `check --json` prints, but for the target."""
        written: dict[str, object] = {
            "passed": self.passed,
            "problems": self.problems,
            "not_run": self.not_run,
            "warnings": self.warnings,
        }
        if self.submissions:
            written["submissions"] = [
                {"label": label, **checked.to_json()} for label, checked in self.submissions.items()
            ]
        return written

    def __or__(self, other: "Checked") -> "Checked":
        return Checked(
            self.problems | other.problems,
            self.not_run + other.not_run,
            warnings=self.warnings | other.warnings,
        )

    def cut_short(self) -> "Checked":
        """These results when checking has had to stop: a check that found nothing did not run."""
        return Checked(self.problems, [name for name, found in self.problems.items() if not found])
