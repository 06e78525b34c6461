"""Regular expressions for the content and style of a request. The model learns a weight for each."""

import re

from nlp.odds.types import Factor, Story

_PHOTO_HOST = (
    r"(?:imgur\.com|flickr\.com|flic\.kr|photobucket\.com|(?:i|preview)\.redd\.it|reddit\.com/gallery"
    r"|ibb\.co|imgbb\.com|postimg\.(?:cc|org)|gyazo\.com|prnt\.sc|imgchest\.com|imgbox\.com"
    r"|imageshack\.(?:com|us)|tinypic\.com|photos\.app\.goo\.gl|photos\.google\.com"
    r"|share\.icloud\.com/photos|icloud\.com/(?:photos|sharedalbum)|instagram\.com/p"
    r"|pic\.(?:twitter|x)\.com|pbs\.twimg\.com|(?:cdn\.discordapp\.com"
    r"|media\.discordapp\.net)/attachments)/"
)
PICTURE_URL = re.compile(
    rf"(?:https?://(?=[^\s)\]>]{{0,300}}?(?:{_PHOTO_HOST}|\.(?:jpe?g|png|gif|webp|heic|avif)\b))"
    rf"|\b(?=(?:\w{{1,3}}\.)?{_PHOTO_HOST}))[^\s)\]>]+",
    re.IGNORECASE,
)
_INTENTION = (
    r"(?:(?:i|we)(?:'ll|'d| will| would| can| shall|(?:'m|'re| am| are) (?:going to|gonna)"
    r"|(?: fully)? (?:promise|plan|hope|intend|want|swear) to)|ill|will|gonna|promise to|happy to|glad to"
    r"|willing to)(?: (?:gladly|happily|definitely|totally|absolutely|also|then|for sure|be sure to"
    r"|make sure to|be able to|be happy to|love to|like to|try to|come back (?:and|to)|be the one to)){0,3}"
)
_STRANGER = (
    r"(?:some ?(?:one|body)(?: else)?|(?:another|a fellow|a hungry|the next)(?: \w+)? (?:person|redditor"
    r"|student|family|stranger|soul|request|guy|one)|others|other people|a stranger|a request)"
)
_MEAL = r"(?:(?:a|two|the next|some) (?:pizzas?|pies?|meals?|slices?|round)|one|dinner|pizza)"
_KINDNESS = r"(?:favou?r|kindness|generosity|gesture|deed|pizza|love|karma)"
_PAY_VERB = r"(?:pay|paying|paid|payed|pass|passing|passed|pizza|give|giving|send)"
_DAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun|pay)day|week|month|\d\d?(?:st|nd|rd|th))"

# Matched at word boundaries in lowercase text. The order defines the columns of the stored weights.
_PHRASE_ALTERNATIVES: dict[Factor, str] = {
    Factor.PROOF: r"proof|prove|verif\w+|screenshots?",
    Factor.AMOUNT: (
        r"[$£€] ?\.?\d{1,6}(?:[.,]\d{1,3})?|\d{1,6}(?:\.\d\d)? ?(?:[$£€]|dollars?|bucks|cents|quid|euros?)"
        r"|(?:one|two|three|four|five|ten|twenty|fifty) (?:dollars?|bucks|cents|quid|euros?)"
    ),
    Factor.PROMISE: (
        rf"{_PAY_VERB}[ -](?:(?:it|this|that|(?:the|this|your|a) {_KINDNESS})[ -])?for?ward"
        rf"|pay(?:ing)? (?:you|it|this|them|someone|the {_KINDNESS}) back"
        r"|(?:pay|give|giving) back(?! my| a | the)|(?:return|repay)(?:ing)? (?:the|this|your"
        rf"|that) {_KINDNESS}|repay(?! my| a )|reciprocat\w+"
        rf"|pass(?:ing)? (?:it|the {_KINDNESS}) (?:on|along)|re-?pizza|reimburse"
        r"|spread(?:ing)? the (?:love|kindness|joy)|(?:plan(?:ning)? on|look(?:ing)? forward to) (?:help"
        rf"|feed|treat|buy|send|gett)ing {_STRANGER}|some(?:one|body) else (?:is getting|gets"
        rf"|will get) (?:a pizza|one)|{_INTENTION} (?:(?:get|buy|send|order|gift|give"
        rf"|grab) (?:{_MEAL} (?:for|to) {_STRANGER}|(?:{_STRANGER}|you) {_MEAL}|you back)"
        r"|(?:feed|treat|help|help out|cover|hook up|hook|sponsor|fill|fulfill?|be there for"
        rf"|look after) {_STRANGER}|(?:get|cover) the next \w+|do the same|make it up to"
        r"|be (?:on the giving|the one (?:giving|handing|buying|helping|sending))"
        r"|(?:keep|continue) the (?:chain|cycle|kindness))"
        r"|do(?:ing)? (?:the same|this|likewise)(?: thing)? for (?:some ?(?:one|body)|another|others"
        r"|the next|you)|(?:next (?:one|pizza|pie|round|time)(?:'s| is| will be| it's)?|it'll be"
        r"|pizza's) (?:on me|my treat)|my turn to (?:give|help|buy|treat)|in (?:return|exchange)"
        r"|owe you (?:one|a pizza)|(?:get|hit) you back|(?:pay|paying) (?:the community|y'?all"
        r"|you guys) back"
    ),
    Factor.GRATITUDE: (
        r"(?:thanks?(?: you)?|thx)(?! to | for nothing| god)|appreciat\w+|gr(?:ate|eat)ful|thankful"
    ),
    Factor.MONEY: (
        r"money|bills?|bank|rent|(?<!car )broke(?! up| down| my)|deposit\w*|cash|budget|financ\w+|loans?|debt"
        r"|afford|overdra\w+|funds"
    ),
    Factor.PAYDAY: (
        r"(?:get|gets|getting) pa(?:id|yed)|pay ?(?:day|che(?:ck|que)s?)"
        rf"|(?:until|till?) (?:the |next )?{_DAY}"
    ),
    Factor.STAPLES: (
        r"rice|ramen|beans|noodles|pasta|peanut butter|bread|oatmeal|cereal|potatoes|crackers|eggs|spaghetti"
    ),
    Factor.PANTRY: r"food ?stamps?|food ?banks?|pantry|ebt|wic|cupboards?|fridge|grocer(?:y|ies)",
    Factor.JOB: r"jobs?|jobless|(?:un)?employ\w+|interviews?|fired|hired|laid off|out of work",
    Factor.STUDENT: (
        r"college|students?|school|university|finals|study\w*|semester|class(?:es)?|dorm|tuition|exams?"
    ),
    Factor.FAMILY: r"family|m[ou]m|wife|husband|mother|father|dad|parents",
    Factor.CHILDREN: r"sons?|daughters?|kids|kiddos?|child(?:ren)?|baby|toddler|pregnant",
    Factor.CRAVING: (
        r"crav\w+|birthday|celebrat\w+|party|games?|movies?|drunk|beers?|drinking|hangover|hungover|stoned"
        r"|munchies"
    ),
    Factor.COMPANY: r"(?:girl|boy)?friends?|budd(?:y|ies)|room ?mates?",
    Factor.HEALTH: r"hospital|surgery|doctor|sick|medic\w+|meds|cancer|injur\w+|pain|vet",
    Factor.SETBACK: r"unexpected\w*|stolen|robbed|repairs?|car|accident|emergency|unfortunately",
    Factor.RELUCTANCE: (
        r"hate (?:to )?ask\w*|embarrass\w+|ashamed|pride|never (?:thought|asked|done)"
        r"|feel (?:bad|weird|awful)|deserv\w+|worse off|need it more|long shot"
    ),
    Factor.PAST_GIFTS: r"gifted|donated|gave|given|gotten|received",
    Factor.DURATION: r"days|weeks|months",
    Factor.TODAY: r"tonight|today",
    Factor.SURPRISE: r"surpris\w+",
    Factor.FORUM: r"raop|sub-?reddit",
    Factor.FAR_AWAY: (
        r"uk|england|london|canada|ontario|australia|scotland|ireland|toronto|sweden|germany|netherlands"
        r"|denmark|norway|bc"
    ),
}
PHRASE_PATTERNS = {
    factor: re.compile(rf"(?<!\w)(?:{alternatives})(?!\w)")
    for factor, alternatives in _PHRASE_ALTERNATIVES.items()
}

# Matched in the text with its original case.
STYLE_PATTERNS = {
    "smile": re.compile(r"[:;=]-?[)D]|[🙂😊😀😃😄]"),
    "frown": re.compile(r":-?[(/]|[🙁😞😢😭]"),
    "exclamation": re.compile("!"),
    "question": re.compile(r"\?"),
    "number": re.compile(r"\d"),
    "informal_spelling": re.compile(r"\b(?:i|im|dont|cant|u)\b"),
}

STORY_FACTORS = {
    Story.MONEY: (Factor.MONEY, Factor.PAYDAY),
    Story.JOB: (Factor.JOB,),
    Story.STUDENT: (Factor.STUDENT,),
    Story.FAMILY: (Factor.FAMILY, Factor.CHILDREN),
    Story.CRAVING: (Factor.CRAVING,),
}
