"""What some checks found."""

from dataclasses import dataclass, field


@dataclass
class Checked:
    """Each check's first problem, or None; and those of the latter that did not run to the end."""

    problems: dict[str, str | None] = field(default_factory=dict)
    not_run: list[str] = field(default_factory=list)
    submissions: "dict[str, Checked]" = field(default_factory=dict)
    """For a class, each student's checks. `problems` is then by student too."""

    @property
    def first_problem(self) -> str | None:
        """With the name of its check."""
        return next((f"{name}: {found}" for name, found in self.problems.items() if found), None)

    @property
    def passed(self) -> bool:
        """Whether no problem was found."""
        return not any(self.problems.values())

    def to_json(self) -> dict[str, object]:
        """What `check --json` prints, but for the target."""
        each = [{"label": label, **one.to_json()} for label, one in self.submissions.items()]
        found = {"passed": self.passed, "problems": self.problems, "not_run": self.not_run}
        return {**found, **({"submissions": each} if each else {})}

    def __or__(self, other: "Checked") -> "Checked":
        return Checked(self.problems | other.problems, self.not_run + other.not_run)

    def cut_short(self) -> "Checked":
        """The same, where no check that has found nothing can be said to have run."""
        return Checked(self.problems, [name for name, found in self.problems.items() if not found])
