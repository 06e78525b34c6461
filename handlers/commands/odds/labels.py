"""User-facing names of the factors, and the text of each suggestion."""

from handlers.core.cards import truncate_text
from nlp.odds.types import (
    EXAMPLE_SENTENCES,
    SUGGESTED_COMMENT_COUNT,
    SUGGESTED_WORD_COUNT,
    Factor,
    Reason,
    Rule,
    RuleViolation,
    Suggestion,
)
from nlp.text.span import Span

_PRESENT_NAMES = {
    Factor.LENGTH: "Told in some detail",
    Factor.PICTURE: "Links a picture",
    Factor.PROOF: "Offers proof",
    Factor.AMOUNT: "Names an amount",
    Factor.PROMISE: "Offers to give back",
    Factor.GRATITUDE: "Says thanks",
    Factor.MONEY: "Talks about money",
    Factor.PAYDAY: "Mentions pay, or how long it must last",
    Factor.STAPLES: "Names everyday food",
    Factor.PANTRY: "Mentions groceries or food aid",
    Factor.JOB: "Talks about work",
    Factor.STUDENT: "Mentions studies",
    Factor.FAMILY: "Mentions family",
    Factor.CHILDREN: "Mentions children",
    Factor.CRAVING: "Speaks of a craving or a party",
    Factor.COMPANY: "Mentions friends or roommates",
    Factor.HEALTH: "Mentions health",
    Factor.SETBACK: "Tells of a setback",
    Factor.RELUCTANCE: "Asks modestly",
    Factor.PAST_GIFTS: "Mentions earlier gifts",
    Factor.DURATION: "Says for how long",
    Factor.TODAY: "Is about today",
    Factor.SURPRISE: "Mentions a surprise",
    Factor.FORUM: "Addresses the forum",
    Factor.FAR_AWAY: "Outside the US, where most givers were",
    Factor.ACCOUNT_AGE: "An established account",
    Factor.KARMA: "Some karma",
    Factor.FORUM_ACTIVITY: "Earlier activity on the forum",
    Factor.SPECIFICS: "Avoids what puts readers off",
    Factor.WORDING: "The wording of “{}”",
}
_ABSENT_NAMES = {
    Factor.LENGTH: "Shorter than most",
    Factor.SPECIFICS: "Few specifics",
    Factor.PICTURE: "No picture",
    Factor.PROMISE: "No offer to give back",
    Factor.GRATITUDE: "Does not say thanks",
    Factor.ACCOUNT_AGE: "A brand-new account",
    Factor.KARMA: "Little karma",
    Factor.FORUM_ACTIVITY: "New to the forum",
}
_ADVICE = {
    Factor.PICTURE: "Link a photo of your own that backs up what you wrote, with nothing private in it.",
    Factor.PROMISE: f"If you mean to, offer to pass the favour on: “{EXAMPLE_SENTENCES[Factor.PROMISE]}”",
    Factor.GRATITUDE: f"Thank your readers: “{EXAMPLE_SENTENCES[Factor.GRATITUDE]}”",
    Factor.LENGTH: f"Add about {SUGGESTED_WORD_COUNT} true words on who you are and why you ask.",
    Factor.FORUM_ACTIVITY: f"Before you ask, comment on {SUGGESTED_COMMENT_COUNT} or so posts on the forum.",
}
# For a suggestion with a subject, which replaces the placeholder.
_ADVICE_TEMPLATES = {
    Factor.PICTURE: "You mention “{}”. Link a photo of your own that shows it, with nothing private in it.",
    Factor.PROMISE: "You mention “{}”. If you mean to, offer to get someone else a pizza after that.",
    Factor.AMOUNT: "You mention “{}”. Give the true figure, such as what is due or what you have left.",
    Factor.LENGTH: f"You mention “{{}}”. Add about {SUGGESTED_WORD_COUNT} true words on how things stand.",
    Factor.WORDING: "Reword “{}”: requests that were phrased like it did worse.",
}
_RULE_TEMPLATES = {
    Rule.CASH: "“{}” asks for money. These forums allow only requests for food.",
    Rule.DEMANDING_TONE: "“{}” reads as a demand, which moderators remove. Ask instead.",
    Rule.CONTACT_DETAILS: "“{}” looks like an address or contact details. Send those to the giver privately.",
}
MAX_EXCERPT_CHARACTERS = 60


def get_reason_name(reason: Reason, text: str) -> str:
    """Return the name of `reason`. `text` is the request that its spans index."""
    if reason.factor is Factor.WORDING:
        return _PRESENT_NAMES[reason.factor].format(_format_excerpt(reason.phrases[0], text))
    return (_PRESENT_NAMES if reason.present else _ABSENT_NAMES)[reason.factor]


def format_advice(suggestion: Suggestion, text: str) -> str:
    """Return the advice for `suggestion`, quoting its subject from `text` if it has one."""
    if suggestion.subject is None:
        return _ADVICE[suggestion.factor]
    return _ADVICE_TEMPLATES[suggestion.factor].format(_format_excerpt(suggestion.subject, text))


def format_violation(violation: RuleViolation, text: str) -> str:
    """Return the warning for `violation`, quoting its phrase from `text`."""
    return _RULE_TEMPLATES[violation.rule].format(_format_excerpt(violation.phrase, text))


def _format_excerpt(span: Span, text: str) -> str:
    return truncate_text(" ".join(span.extract_text(text).split()), MAX_EXCERPT_CHARACTERS)
