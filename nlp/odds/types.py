"""The query and result types of the odds model. Imports no model library."""

from dataclasses import dataclass
from enum import StrEnum, auto

from nlp.text.input_warnings import InputWarning
from nlp.text.span import Span, WeightedSpan


@dataclass(frozen=True, slots=True)
class OddsQuery:
    """A pizza request. An account detail that is None is unknown, which differs from zero."""

    text: str
    title: str = ""
    account_age_days: float | None = None
    karma: float | None = None
    forum_activity: float | None = None  # Number of earlier posts and comments on the forum.

    @property
    def full_text(self) -> str:
        """The title and the body, concatenated. The spans of a result index this string."""
        return "\n\n".join(part for part in (self.title, self.text) if part.strip())


class Factor(StrEnum):
    """A property of a request to which part of its probability is attributed."""

    LENGTH = auto()
    PICTURE = auto()
    PROOF = auto()
    AMOUNT = auto()
    PROMISE = auto()
    GRATITUDE = auto()
    MONEY = auto()
    PAYDAY = auto()
    STAPLES = auto()
    PANTRY = auto()
    JOB = auto()
    STUDENT = auto()
    FAMILY = auto()
    CHILDREN = auto()
    CRAVING = auto()
    COMPANY = auto()
    HEALTH = auto()
    SETBACK = auto()
    RELUCTANCE = auto()
    PAST_GIFTS = auto()
    DURATION = auto()
    TODAY = auto()
    SURPRISE = auto()
    FORUM = auto()
    FAR_AWAY = auto()
    ACCOUNT_AGE = auto()
    KARMA = auto()
    FORUM_ACTIVITY = auto()
    SPECIFICS = auto()  # The combined effect of the phrases that the request lacks.
    WORDING = auto()  # The effect of one sentence, beyond that of its phrases.


class Rule(StrEnum):
    """Content that pizza forums prohibit."""

    CASH = auto()
    DEMANDING_TONE = auto()
    CONTACT_DETAILS = auto()


class Story(StrEnum):
    """The narratives of Althoff et al. 2014."""

    MONEY = auto()
    JOB = auto()
    STUDENT = auto()
    FAMILY = auto()
    CRAVING = auto()


# The edits that suggestions are scored with. None adds a hardship, which might be untrue.
EXAMPLE_SENTENCES = {
    Factor.PROMISE: "I'll pay it forward when I can.",
    Factor.GRATITUDE: "Thank you for reading, I appreciate it.",
    Factor.AMOUNT: "I have $8 left.",
}
SUGGESTED_WORD_COUNT = 50
SUGGESTED_COMMENT_COUNT = 3


@dataclass(frozen=True, slots=True)
class Reason:
    """One factor's contribution, in percentage points. The reasons sum to probability minus base rate."""

    factor: Factor
    points: float
    present: bool  # False if the contribution is due to the factor's absence.
    phrases: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Suggestion:
    """An edit that adds `factor`, with its predicted gain in percentage points."""

    factor: Factor
    points: float
    subject: Span | None = None  # The phrase or sentence of the request that the edit concerns.


@dataclass(frozen=True, slots=True)
class RuleViolation:
    """A phrase that breaks `rule`."""

    rule: Rule
    phrase: Span


@dataclass(frozen=True, slots=True)
class NeighborOutcomes:
    """How many of the `count` most similar training requests succeeded."""

    count: int
    succeeded: int


@dataclass(frozen=True, slots=True)
class Odds:
    """The model's prediction for one request."""

    probability: float
    base_rate: float
    percentile: int  # Percentage of training requests with a lower probability.
    reasons: tuple[Reason, ...]  # By descending magnitude.
    highlights: tuple[WeightedSpan, ...]
    stories: tuple[Story, ...]
    suggestions: tuple[Suggestion, ...]  # By descending gain.
    rule_violations: tuple[RuleViolation, ...]
    neighbors: NeighborOutcomes
    ignored_word_count: int  # Words in repetitions, off-topic filler and edit notes.
    operator_request_count: int  # Training requests that the operator added by retraining.
    warnings: tuple[InputWarning, ...]
