"""An edition: all that is new to a reader since their last one, as one report."""

from dataclasses import dataclass, field
from datetime import date, datetime

from tldr_assets.briefing.report.document import Report
from tldr_assets.digest import digest


@dataclass(frozen=True)
class Edition:
    """`number` counts the reader's editions from 1, and `day` is the date in their zone on which it goes out.

    `story_days` has the day that each entry's story belongs to.
    """

    number: int
    day: date
    made_at: datetime
    report: Report
    story_days: dict[str, date]

    @property
    def token(self) -> str:
        """Changes with anything that the reader would see. An approval holds for one token."""
        return digest(self.number, self.report.to_json().decode())

    @property
    def uid(self) -> str:
        return digest(self.token, self.made_at.timestamp())


@dataclass(frozen=True)
class CoveredDay:
    """How far editions have gone through one day's report.

    Articles that had landed by `landed_by` were read. `told` are those of the stories shown, and `quoted` those that
    stood for them: a rebuild can change a story's id, but not its articles'.
    """

    version: str = ""
    landed_by: datetime | None = None
    told: tuple[str, ...] = ()
    quoted: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()


@dataclass(frozen=True)
class Coverage:
    """Where a reader's last edition, made on `made_on`, left off. Days before `floor` are closed for good."""

    first: date
    latest: date
    floor: date
    made_on: date
    joined_at: datetime
    days: dict[date, CoveredDay] = field(default_factory=dict)

    def of(self, day: date) -> CoveredDay:
        """What lay in the archive when the reader joined counts as read."""
        return self.days.get(day) or CoveredDay(landed_by=self.joined_at if day < self.first else None)
