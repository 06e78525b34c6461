"""Selects and cleans the texts that topics are fitted on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nlp.arrays import Indexes
from nlp.discover.terms import TermMatrix, count_terms
from nlp.text.document import Document
from nlp.text.markup import mask_markup

MAX_SHORT_REPLY_TERMS = 2

# A mention or an emoji code, as exports and tweets write them.
_MENTION_OR_EMOJI = re.compile(r"(?<!\w)@[\w.]+|:[a-z][\w+-]+:")
_NON_ANSWER = re.compile(
    r"(?:n ?a|none|nil|null|nan|nope|nothing|blank|tbd|tba|unknown|unsure|skip|pass|ditto"
    r"|not (?:applicable|available|sure)|(?:i )?(?:don ?t|do not) know|(?:see|same as|as) above"
    r"|(?:i have )?no (?:(?:further|other|more|additional|particular) )?"
    r"(?:comment|opinion|idea|answer|response|feedback|suggestion|remark|thought)s?"
    r"|(?:prefer|rather) not(?: to)? (?:say|answer))"
    r"(?: (?:really|else|much|more|further|specific|to (?:add|say|report)|in particular|comes to mind"
    r"|at (?:this time|the moment|present)|for now|right now|so far|thanks|thank you|sorry))*"
)
_MAX_NON_ANSWER_CHARACTERS = 60


@dataclass(frozen=True)
class Corpus:
    """Distinct texts in sorted order, so that neither duplicates nor row order affect the topics."""

    texts: list[str]
    terms: TermMatrix
    text_indices: Indexes  # For each document, its index in `texts`, or -1.

    @cached_property
    def document_indices(self) -> dict[int, int]:
        """The index of the first document that has each text."""
        return {text: document for document, text in reversed(list(enumerate(self.text_indices.tolist())))}


def is_non_answer(text: str) -> bool:
    """Return whether `text` is only a placeholder from a survey, such as "No comment" or "n/a"."""
    if len(text) > _MAX_NON_ANSWER_CHARACTERS:
        return False
    return not text.strip("-–—._/ ") or bool(
        _NON_ANSWER.fullmatch(" ".join(re.findall(r"\w+", text.lower())))
    )


def build_corpus(documents: Sequence[Document], stop_words: Sequence[str], max_characters: int) -> Corpus:
    """Clean the first `max_characters` of each document, and keep the texts that have content words."""
    stop_pattern = _compile_stop_words(stop_words)
    cleaned_texts = [
        _clean_text(document.text[:max_characters], stop_pattern)
        if document.is_prose and not is_non_answer(document.text)
        else ""
        for document in documents
    ]
    distinct_texts = sorted(set(cleaned_texts))
    terms = count_terms(distinct_texts)
    term_counts = dict(zip(distinct_texts, terms.presence.sum(axis=1).tolist(), strict=True))

    # A short reply is excluded if its parent is present, and later inherits the parent's topic.
    pairs = list(zip(documents, cleaned_texts, strict=True))
    parent_ids = {document.id for document, text in pairs if document.id and term_counts[text]}
    included_texts = [
        text
        if term_counts[text] > (MAX_SHORT_REPLY_TERMS if document.reply_to in parent_ids else 0)
        else None
        for document, text in pairs
    ]
    included = set(included_texts)
    rows = [row for row, text in enumerate(distinct_texts) if text in included]
    indices = {distinct_texts[row]: index for index, row in enumerate(rows)}
    text_indices = [-1 if text is None else indices[text] for text in included_texts]
    return Corpus(list(indices), terms.select_rows(rows), np.array(text_indices, np.intp))


def _compile_stop_words(stop_words: Sequence[str]) -> re.Pattern[str] | None:
    words = "|".join(map(re.escape, sorted(stop_words, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)(?:{words})(?:['’]?s)?(?!\w)", re.IGNORECASE) if words else None


def _clean_text(text: str, stop_pattern: re.Pattern[str] | None) -> str:
    """Remove markup, and also the stop words, which would otherwise still affect the embedding."""
    prose = _MENTION_OR_EMOJI.sub(" ", mask_markup(text))
    if stop_pattern:
        prose = stop_pattern.sub(",", prose)  # The comma keeps the adjacent words from forming a phrase.
    return " ".join(prose.split())
