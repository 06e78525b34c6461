"""Negation detection: "I can't pay it forward" is not a promise."""

import re

from nlp.odds.types import Factor
from nlp.text.span import Span

# Maximum number of words between a negation and the phrase. "No money" and "no job" are not
# negations, since they are still about money and work.
MAX_NEGATION_DISTANCE = {
    Factor.PROMISE: 9,
    Factor.PROOF: 2,
    Factor.GRATITUDE: 1,
    Factor.STUDENT: 1,
    Factor.CRAVING: 1,
}
# These are negated only by a denial of their existence: "no kids", but not "can't feed my kids".
EXISTENTIAL_FACTORS = {Factor.CHILDREN, Factor.FAMILY, Factor.COMPANY, Factor.HEALTH}
CONTEXT_CHARACTERS = 70

_PRECEDING_NEGATION = re.compile(
    r"(?:\b(?:not|no|never|cannot|unable|without|unlikely|impossible|doubt|refuse|wish (?:i|we) could"
    r"|cant|wont|dont)|n't)"
    r"(?! (?:wait|forget|hesitate|fail|mind|only|problems?|doubt|worry|stop)\b)(?<!no doubt)"
    # The scope ends at a conjunction or a new subject.
    r"(?: (?!(?:but|and|so|though|until|because|will|i|we|it's|thanks?)\b)[\w']+)* $"
)
# After these verbs the scope includes the next subject: "I don't think I can ...".
_EPISTEMIC_CLAUSE = re.compile(
    r"\b(think|(?<!no )doubt|sure|promise|guarantee|say|way|chance|know|unlikely)"
    r"(?: that| if| whether)? (?:i|we)(?:'\w+| will)?(?= )"
)
_PARENTHETICAL_OR_SPACES = re.compile(r"(?<=n't|not), \w+(?: \w+){0,2}, |[^\S\n]+")  # "I can't, sadly, ..."
_EXISTENTIAL_NEGATION = re.compile(
    r"(?:\b(?:no|zero|without|not)|(?:n't|\b(?:dont|not|never)) (?:even )?(?:have|had|got))"
    r"(?: any| an?)?(?: (?:wife|husband|partner|family|pets|kids|children|friends),?(?: or| nor)?)? $"
)
_COMPOUND_HEAD = re.compile(r" (?:food|formula|support|care|meals?)\b")  # "no baby formula"
_FOLLOWING_NEGATION = re.compile(
    r" (?:(?:is|will|would)(?:n't| not)(?: be| going to| really)? (?:an option|possible|happen\w*|something)"
    r"|won't (?:be possible|happen)|is (?:impossible|out of the question))"
    r"|,? (?:but|though) (?:i|we) (?:really |just )?(?:can'?t|cannot|won't)(?:[.!]|$)"
)


def is_negated(factor: Factor, phrase: Span, text: str) -> bool:
    """Return whether `phrase`, a mention of `factor` in lowercase `text`, is in the scope of a negation."""
    left_context = text[max(phrase.start - CONTEXT_CHARACTERS, 0) : phrase.start]
    right_context = text[phrase.end : phrase.end + CONTEXT_CHARACTERS]
    if factor in EXISTENTIAL_FACTORS:
        return bool(_EXISTENTIAL_NEGATION.search(left_context)) and not _COMPOUND_HEAD.match(right_context)
    if factor not in MAX_NEGATION_DISTANCE:
        return False
    if factor is Factor.GRATITUDE and "enough" in right_context[:15]:  # "I can't thank you enough"
        return False
    if factor is Factor.PROMISE and _FOLLOWING_NEGATION.match(right_context):
        return True
    left_context = _EPISTEMIC_CLAUSE.sub(r"\1", _PARENTHETICAL_OR_SPACES.sub(" ", left_context))
    negation = _PRECEDING_NEGATION.search(left_context)
    return negation is not None and len(negation[0].split()) <= MAX_NEGATION_DISTANCE[factor] + 1
