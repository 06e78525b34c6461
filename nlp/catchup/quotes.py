"""Selects the messages of a conversation to quote, and its unanswered question."""

import heapq
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from nlp.catchup.titles import is_question_form
from nlp.encoder import Vectors, normalize_vectors
from nlp.text.document import Document

MAX_QUOTES = 3
MAX_CONTENT_WORDS = 6  # Further content words do not make a message a better quote.
MIN_QUESTION_WORDS = 4
LATENESS_WEIGHT = 0.6  # Added to the score of the last message, when selecting the conclusion.
RESOLUTION_WEIGHT = 0.5
MIN_CONCLUSION_SCORE = 1.25

_EVERYONE = re.compile(r"(?<!\w)@(?:everyone|here|channel|all)\b", re.IGNORECASE)
_ANNOUNCEMENT = re.compile(
    r"^\W*(?:\w+\W+){0,3}?(?:heads[ -]up|(?<!the )(?<!a )reminder|announc(?:ement|ing)|psa|fyi|attention"
    r"|important|please note|don['’]?t forget)\b"
    r"|\b(?:is|are|been|be)\s(?:now\s)?(?:cancell?ed|postponed|rescheduled|moved to"
    r"|closed (?:today|tomorrow|on|until))\b"
    r"|\b(?:deadline is|(?:sign-?ups?|registrations?|applications?) (?:close|open|are open|is open)s?)\b",
    re.IGNORECASE,
)
_ACKNOWLEDGEMENT = re.compile(
    r"\b(?:thanks?|thx|ty|tysm|cheers|works|worked|fixed|solved|done|nvm|never ?mind"
    r"|lifesaver|perfect|got it)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class AnnotatedMessage:
    """A document, its index, and the properties that ranking and quoting use."""

    index: int
    document: Document
    prose: str  # Without names and markup. Empty for a bot command.
    content_word_count: int
    mentions_member: bool
    names_others: bool

    @property
    def is_question(self) -> bool:
        return "?" in self.prose or is_question_form(self.prose)

    @property
    def is_announcement(self) -> bool:
        if self.document.mentions_everyone or _EVERYONE.search(self.prose):
            return True
        return self.content_word_count > 1 and not self.is_question and bool(_ANNOUNCEMENT.search(self.prose))


def select_quotes(messages: Sequence[AnnotatedMessage], vectors: Vectors, opener: int) -> list[int]:
    """Return the positions of `opener`, a mention, an announcement, the best reply and the conclusion.

    These are in order of priority, and at most `MAX_QUOTES` are returned.
    """
    relevance = vectors @ normalize_vectors(vectors[opener] + vectors.mean(axis=0))
    replies = [position for position in range(opener + 1, len(messages)) if messages[position].prose.strip()]
    scores = {
        position: float(relevance[position]) + _score_reply(messages, position, opener)
        for position in replies
    }
    best_replies = heapq.nlargest(1, scores, key=scores.__getitem__)
    late_scores = {
        position: score
        + LATENESS_WEIGHT * position / (len(messages) - 1)
        + RESOLUTION_WEIGHT * _is_resolution(messages[position], messages[opener])
        for position, score in scores.items()
        if all(messages[position].prose != messages[best].prose for best in best_replies)
    }
    conclusions = heapq.nlargest(1, late_scores, key=late_scores.__getitem__)
    positions = [
        opener,
        *[position for position, message in enumerate(messages) if message.mentions_member][-1:],
        *[position for position, message in enumerate(messages) if message.is_announcement][-1:],
        *best_replies,
        *(position for position in conclusions if late_scores[position] >= MIN_CONCLUSION_SCORE),
    ]
    if len(set(positions)) == 1:
        positions += [0, len(messages) - 1]
    return sorted(list(dict.fromkeys(positions))[:MAX_QUOTES])


def find_unanswered_question(messages: Sequence[AnnotatedMessage]) -> Document | None:
    """Return the first question, to the channel or the member, that nobody answered or resolved."""
    question = None
    last = messages[-1]
    for message in reversed(messages if last.document.author else [last]):
        has_subject = message.content_word_count and len(message.prose.split()) >= MIN_QUESTION_WORDS
        if message.document.author != last.document.author or _is_resolution(message, last):
            break
        if message.is_question and has_subject and not message.names_others:
            question = message.document
    return question


def _score_reply(messages: Sequence[AnnotatedMessage], position: int, opener: int) -> float:
    """Favor an informative statement by another author that got reactions or the opener's thanks."""
    message, opener_author = messages[position], messages[opener].document.author
    is_acknowledged = any(
        _is_resolution(later, messages[opener]) for later in messages[position + 1 : position + 3]
    )
    return (
        0.1 * min(message.content_word_count, MAX_CONTENT_WORDS)
        + 0.3 * math.log2(1 + message.document.reaction_count)
        + (0.2 + 0.4 * is_acknowledged) * (message.document.author != opener_author)
        + 0.2 * (" " in message.prose and any(map(str.isdigit, message.prose)))
        - 0.6 * message.is_question
    )


def _is_resolution(message: AnnotatedMessage, opener: AnnotatedMessage) -> bool:
    """Return whether the author of `opener` gives thanks or reports success in `message`."""
    is_same_author = message.document.author == opener.document.author
    return is_same_author and not message.is_question and bool(_ACKNOWLEDGEMENT.search(message.prose))
