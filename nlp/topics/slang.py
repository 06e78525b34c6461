"""Indicator features for jargon and slang, which the sentence encoder reads literally or not at all."""

import re

import numpy as np

from nlp.encoder import Vectors
from nlp.topics.words import REPEATED_LETTER, iter_content_runs, normalize_word

_GAMING_JARGON = (
    r"(?:final|last|first|second|raid|secret|mini|optional|hardest) ?boss(?:es)?"
    r"|boss ?(?:fight|battle|rush|room|phase)s?|(?:beat|killed|fight(?:ing)?|died to|stuck on"
    r"|no[ -]hit) (?:the|that|this) boss|(?:this|that) boss(?! of)|(?:side|main|daily) ?quests?|questline"
    r"|dungeons?|raid (?:night|team|group|tonight)|(?:the|to|for) raid(?! on| was carried)|pentas?"
    r"|(?:this|that|last|every) level(?! of)|(?:new|free|rare) skins|guild(?:ies)?"
    r"|(?:the|good|rare|for) loot|loot ?(?:box(?:es)?|drops?)|legendary drop|xp|mana|dps|aggro|healer"
    r"|npcs?|pv[pe]|mmo(?:rpg)?s?|j?rpgs?|dlcs?|battle ?pass|battle royale|gacha|respawn\w*"
    r"|spawn ?(?:camp|kill|point)\w*|nerf(?:s|ed)?|buffed|hitbox\w*|aimbot\w*|(?:nice|one|insane) headshot"
    r"|no ?scop\w+|kill ?streak|k/da?|kda|1v[1-5]|loadouts?|third[ -]part(?:ied|ying)|ganks?"
    r"|gank(?:ed|ing)|inting|jungler|(?:top|mid|bot) lane\w*|(?:jungle|top|mid|bot|support) diff"
    r"|smurf(?:s|ing)|hardstuck|(?:play(?:ing)?|in|for|some|queue|grinding) (?:ranked|comp)"
    r"|ranked (?:games?|match\w*|queue)|(?:solo|duo) ?q(?:ueue)?|matchmaking|mmr|speed ?run\w*|playthrough"
    r"|new game plus|save file|patch notes|(?:max|final|next) level(?= |$)(?<!next level)"
    r"|level(?:l?ed)? up my|rage ?quit\w*|skill tree|gg(?:s| ez| wp|wp)|(?:this|my|our|whole) lobby"
    r"|(?:farm|grind)(?:ing)? (?:mats|gold|gear|for)|laggy|cooldowns?|in[ -]game"
    r"|steam (?:sale|deck|library)|xbox|ps[45]|playstation|nintendo|minecraft|fortnite|valorant|roblox"
    r"|overwatch|apex legends|warzone|call of duty|league of legends|dota|cs ?(?:go|2)|counter[ -]strike"
    r"|rocket league|elden ring|dark souls|bloodborne|sekiro|skyrim|zelda|mario kart|smash bros|pok[eé]mon"
    r"|genshin|terraria|stardew|animal crossing|among us(?= (?:later|tonight|lobby)|$)|gta|baldur'?s gate"
    r"|bg3|helldivers|hollow knight|silksong|warcraft|runescape|d&d|dnd|nat (?:1|20)"
)
_STUDENT_JARGON = (
    r"(?<!eye )(?<!medical )(?<!physical )(?<!dental )exams?"
    r"|(?:test|quiz) (?:tomorrow|tmrw|today|next week)|due (?:tomorrow|tmrw|tonight|at midnight)"
    r"|got an? [a-df][+-]? (?:in|on)|midterms?(?! elections?)"
    r"|(?:my|for|during|failed|before|after) finals?(?! fantasy| four| game| boss)|finals (?:week|season)"
    r"|^finals|(?:math|maths|calc|chem|bio|physics|stats|econ|psych|history|english|spanish"
    r"|french) (?:final|test|quiz|class|paper|lab|teacher|lecture)s?|pop quiz"
    r"|(?:on|for|failed|failing|bombed|aced|flunked) (?:the|this|my|that|a) (?:test|quiz|class|course)"
    r"|homework|hw|psets?|problem sets?|coursework|assignments?|essays?|lab report|thesis|dissertation"
    r"|group project|all[ -]nighter|cramming|gpa|grades|my grade|extra credit|prof(?:essor)?s?"
    r"|my (?:teacher|ta)|lectures?|office hours|syllabus|semesters?|dorms?|orgo|calculus|gcses?"
    r"|a[ -]levels|freshers|skip(?:ping|ped)? (?:class|school)|late (?:to|for) (?:class|school)|studying"
)
_FIGURATIVE_FOOD = (
    r"(?:i'?m|am|we'?re|you'?re|he'?s|she'?s|they'?re|so|absolutely|totally|lowkey|actually) (?:cooked"
    r"|toast|fried)(?! (?:in|with|through|rice|chicken)\b)"
    r"|(?:laptop|phone|pc|brain|team|grades?|we|chat|bro) (?:is|are) (?:cooked|toast|fried)"
    r"|let (?:him|her|me|them|bro) cook|(?:she|he|you|they) ate(?: that)?$|(?:so|is|are) salty|got roasted"
)
_FIGURATIVE_HEALTH = (
    r"(?:(?:that|this|it) (?:is|was)|that'?s|that (?:\w+ ){1,3}was"
    r"|new (?:\w+ ){1,2}(?:is|looks))(?: so)? sick(?! of)|i'?m (?:dead|dying|weak)$"
)
JARGON_TOPICS = ("Gaming", "Youth & Student Life")  # The topics of the first `SLANG_PATTERNS`.
# The order defines columns of the stored heads. Add a pattern only with a migration of retrained versions.
SLANG_PATTERNS = tuple(
    re.compile(rf"(?<!\w)(?:{alternatives})(?!\w)")
    for alternatives in (_GAMING_JARGON, _STUDENT_JARGON, _FIGURATIVE_FOOD, _FIGURATIVE_HEALTH)
)
_SUBJECTLESS_SLANG = """
    aura banger based bestie bet bop bozo brutal bussin bussing cap clean clutch cooked cracked cringe
    cringey deadass delulu dope dub elite epic facts fam fire flex flop fumbled goated highkey hype hyped
    iconic insane legend legendary legit lit lowkey mid mood peak periodt pog poggers rad ratio rekt rizz
    rocks rules salty savage sheesh shook sigma skibidi slap slapped slaps slay slayed sus tuff unreal valid
    vibe vibes vibin vibing wack whack wicked wild wildin yas yeet
"""
_COLLAPSED_SLANG = frozenset(REPEATED_LETTER.sub(r"\1", _SUBJECTLESS_SLANG).split())


def compute_slang_features(text: str) -> Vectors:
    """Return 1 or 0 for each of `SLANG_PATTERNS`, by whether it occurs in `text`."""
    text = text.lower().replace("’", "'")
    return np.array([pattern.search(text) is not None for pattern in SLANG_PATTERNS], np.float32)


def has_jargon(text: str) -> bool:
    """Return whether `text` contains gaming or student jargon."""
    return bool(compute_slang_features(text)[: len(JARGON_TOPICS)].any())


def is_only_slang(text: str) -> bool:
    """Return whether every content word of `text` is evaluative slang, ignoring elongation."""
    words = (normalize_word(span.extract_text(text)) for run in iter_content_runs(text) for span in run)
    return all(REPEATED_LETTER.sub(r"\1", word) in _COLLAPSED_SLANG for word in words)
