"""Detects content that pizza forums prohibit. These checks do not affect the predicted probability."""

import re

from nlp.odds.preprocessing import normalize_text
from nlp.odds.types import Rule, RuleViolation
from nlp.text.span import Span

_PAYMENT_SERVICE = r"(?:venmo|cash ?app|pay ?pal|zelle|revolut|apple pay|western union|gofundme|bitcoin|btc)"
_CASH = (
    r"(?:(?:some|a little|a few|the|any) )?(?:money|cash|funds|bucks|dollars|[$£€] ?\d{1,5}"
    r"|\d{1,5} ?(?:[$£€]|bucks|dollars|quid))(?! (?:for a |worth of )?(?:pizza|gift))"
)
_STREET_TYPE = (
    r"(?:street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|way|place|pl|terrace|circle"
    r"|close|crescent|parkway|highway|hwy)"
)
_NOT_A_STREET_NAME = (
    r"(?:the|a|my|on|in|to|of|from|down|and|or|for|min|mins|minutes?|hours?|hr|miles?|days?|weeks?|months?"
    r"|years?|dollars?|bucks|blocks?|kids|hard)"
)
_PATTERNS = {
    Rule.CASH: (
        rf"{_PAYMENT_SERVICE} (?:me|us|is (?:fine|ok|okay|best|[@$]\w+)|works|link|preferred)"
        rf"|{_PAYMENT_SERVICE}(?::| ?[@$]\w+)|paypal\.me/\w+|cash\.app/\S+"
        rf"|(?:send|sent|donate|accept|take|here's|dm for|pm for)(?: \w+){{0,3}} {_PAYMENT_SERVICE}"
        rf"|(?<!to )(?<!only )(?:send|wire|transfer|lend|loan|give|spot) (?:me|us) {_CASH}"
        r"|(?:(?:you|please|just|(?:any|some)(?:one|body))(?: could| can| just| please)* (?:send|spare"
        r"|donate)|(?:can|could) (?:i|we) (?:borrow|get|have)|prefer|rather have|asking for"
        rf"|just need) {_CASH}|(?:cash|money) (?:instead|works|is fine|would be better|would also)"
    ),
    Rule.DEMANDING_TONE: (
        r"(?:^|(?<=[.!?\]] )|(?<=\n))(?:just |some(?:one|body) )?(?:(?:give|send|get|buy|order"
        r"|bring) (?:me|us)|gimme)(?: \w+){0,3}? (?:pizzas?|pie|food|dinner|one)(?! and i\b"
        r"|[^.!?\n]{0,200}(?:please|pl[sz]|\?))|(?:you|someone|somebody)(?: guys| people| all)?(?:'d"
        r"| had)? (?:better|must|needs? to|have to) (?:send|give|buy|order|get|help)"
        r"|you(?: guys| people| all)? owe (?:me|us)(?! nothing)|pay up(?! front)"
        r"|(?<!like )(?<!not )i (?:demand|expect|deserve|am entitled to) (?:a|my|some|free)|hurry up"
        r"|make it (?:quick|fast|snappy)|or else(?=[.!]|$)|what are you waiting for"
        r"|don't (?:bother|waste my time|be (?:cheap|stingy))|(?:want|need) (?:it|(?:a |my )?pizza) now"
    ),
    Rule.CONTACT_DETAILS: (
        r"(?<![$£€/=.-])(?:(?:\+?1[ .-]?)?(?:\(\d{3}\)|\d{3})[ .-]?\d{3}[ .-]?\d{4}"
        r"|\+\d{1,3}(?:[ .-]?\d){7,12}|0\d{2,4} ?\d{3,4} ?\d{3,4}|\d{3}-\d{4})"
        rf"|(?<![$£€])\d{{1,5}}[a-z]? (?:(?!{_NOT_A_STREET_NAME} )[a-z0-9.']{{1,20}} ){{1,3}}{_STREET_TYPE}"
        r"|[\w.+-]{1,64}@[a-z\d-]{1,63}\.[a-z]{2,10}"
    ),
}
_COMPILED_PATTERNS = {rule: re.compile(rf"(?<!\w)(?:{pattern})(?!\w)") for rule, pattern in _PATTERNS.items()}
# "I am not asking for money", "I'll send you cash on Friday", "my mom can send me money".
_CASH_DISCLAIMER = re.compile(
    r"(?:(?:\b(?:not|no|never|dont|cant|i will)|n't|i'll) (?:[\w']+ ){0,3}"
    r"|\b(?:m[ou]m|dad|parents|family|sister|brother) (?:[\w']+ ){0,6})$"
)
_DISCLAIMER_CONTEXT_CHARACTERS = 50


def find_rule_violations(text: str) -> tuple[RuleViolation, ...]:
    """Return the first violation of each rule in `text`."""
    text = normalize_text(text)
    violations = []
    for rule, pattern in _COMPILED_PATTERNS.items():
        for match in pattern.finditer(text):
            context_start = max(match.start() - _DISCLAIMER_CONTEXT_CHARACTERS, 0)
            if not (rule is Rule.CASH and _CASH_DISCLAIMER.search(text, context_start, match.start())):
                violations.append(RuleViolation(rule, Span(*match.span())))
                break
    return tuple(violations)
