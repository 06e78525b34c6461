"""Describes a cluster with a label, top words and typical texts that agree with each other."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nlp.arrays import sample_indices
from nlp.catchup.titles import format_label
from nlp.discover.clustering import Clustering
from nlp.discover.corpus import Corpus
from nlp.discover.terms import TermMatrix
from nlp.discover.types import Topic, TopicWord
from nlp.encoder import Encoder, Vectors, normalize_vectors
from nlp.topics.words import iter_content_runs, normalize_word

TOP_WORD_COUNT = 10
TYPICAL_TEXT_COUNT = 3
MIN_EXAMPLE_TERMS = 4  # The typicality of a text with fewer content words is discounted.
# Unless some term is this frequent in a cluster, the title of its main conversation is the better label.
MIN_KEYWORD_TEXTS, MIN_KEYWORD_FRACTION = 5, 0.3
MAX_SAMPLED_TEXTS = 300
MAX_TEXT_CHARACTERS = 2000
MAX_PHRASE_WORDS = 3
MAX_CANDIDATE_PHRASES = 12
MAX_LABEL_PHRASES = 3
MAX_LABEL_CHARACTERS = 40
MIN_RELATIVE_SCORE = 0.4  # As a fraction of the best phrase's score.
MIN_SYNONYM_COSINE = 0.7

type TermSequence = tuple[int, ...]


@dataclass(frozen=True)
class _Phrase:
    text: str
    terms: frozenset[int]
    score: float


def describe_cluster(
    corpus: Corpus, clustering: Clustering, cluster: int, encoder: Encoder, size: int, total_size: int
) -> Topic:
    """Return the topic of `cluster`, which holds `size` of `total_size` documents.

    The top words include every word of the label, and the most typical text contains its first phrase.
    """
    weights = clustering.term_weights[[cluster]].toarray()[0]
    top_terms = [term for term in np.argsort(-weights, kind="stable")[:TOP_WORD_COUNT] if weights[term] > 0]
    members = np.flatnonzero(clustering.clusters == cluster)
    counts = corpus.terms.counts[members]
    has_keyword = counts.sign().sum(axis=0).max() >= max(
        MIN_KEYWORD_TEXTS, MIN_KEYWORD_FRACTION * len(members)
    )
    title = None if has_keyword else clustering.titles.get(cluster)
    if title:
        sequences = _extract_phrases(title, corpus.terms)
        phrases = [_Phrase(title, frozenset(term for sequence in sequences for term in sequence), 0)]
    else:
        texts = [corpus.texts[index] for index in members[sample_indices(len(members), MAX_SAMPLED_TEXTS)]]
        # An LDA topic may not be the most probable topic of any text.
        texts = texts or [", ".join(corpus.terms.spellings[term] for term in top_terms)]
        phrases = _select_phrases(texts, weights, corpus.terms, encoder)

    label_terms = sorted({term for phrase in phrases for term in phrase.terms})
    terms = list(dict.fromkeys([*label_terms, *top_terms]))[:TOP_WORD_COUNT]
    words = tuple(
        TopicWord(corpus.terms.spellings[term], float(weights[term] / weights.sum()))
        for term in sorted(terms, key=lambda term: -weights[term])
    )

    length_discount = np.minimum(counts.sum(axis=1) / MIN_EXAMPLE_TERMS, 1) ** 0.25
    scores = clustering.typicality[members] * length_discount + 0.1 * counts[:, label_terms].sign().sum(
        axis=1
    )
    first_phrase_matches = counts[:, sorted(phrases[0].terms)].sign().sum(axis=1)
    if title:  # Prefer the message that the title is a span of.
        scores += [title.rstrip("?…").lower() in corpus.texts[index].lower() for index in members]
    typical = members[np.lexsort((-scores, -first_phrase_matches))[:TYPICAL_TEXT_COUNT]]
    label = format_label(", ".join(phrase.text for phrase in phrases))
    typical_indices = tuple(corpus.document_indices[index] for index in typical.tolist())
    return Topic(label, words, size, size / total_size, typical_indices)


def _select_phrases(
    texts: Sequence[str], term_weights: Vectors, terms: TermMatrix, encoder: Encoder
) -> list[_Phrase]:
    """Select frequent, distinctive phrases whose embeddings are near the centroid of all candidates."""
    phrases = _find_candidate_phrases(texts, term_weights, terms)
    vectors = encoder.embed_batch([phrase.text for phrase in phrases])
    frequency_scores = np.array([phrase.score for phrase in phrases], np.float32)
    scores = frequency_scores * np.maximum(vectors @ normalize_vectors(frequency_scores @ vectors), 0) ** 2

    selected: list[int] = []
    for index in np.argsort(-scores, kind="stable"):
        is_redundant = any(
            phrases[index].terms & phrases[other].terms
            or vectors[index] @ vectors[other] > MIN_SYNONYM_COSINE
            for other in selected
        )
        has_room = sum(len(phrases[other].text) + 2 for other in (*selected, index)) <= MAX_LABEL_CHARACTERS
        if not selected or (
            has_room and not is_redundant and scores[index] >= MIN_RELATIVE_SCORE * scores.max()
        ):
            selected.append(int(index))
    return [phrases[index] for index in selected[:MAX_LABEL_PHRASES]]


def _find_candidate_phrases(texts: Sequence[str], term_weights: Vectors, terms: TermMatrix) -> list[_Phrase]:
    frequencies = Counter[TermSequence]()
    spellings: defaultdict[TermSequence, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for sequence, spelling in _extract_phrases(text[:MAX_TEXT_CHARACTERS], terms).items():
            frequencies[sequence] += 1
            spellings[sequence][spelling] += 1

    def score_phrase(sequence: TermSequence) -> float:
        """Sum each term's weight, scaled by the fraction of its occurrences that are in this phrase."""
        weight = sum(term_weights[term] * frequencies[sequence] / frequencies[term,] for term in sequence)
        return float(weight * len(sequence) ** 0.5)

    sequences = [
        sequence
        for sequence, count in frequencies.items()
        if len(set(sequence)) == len(sequence) and (len(sequence) == 1 or count > 1)
    ]
    return [
        _Phrase(_select_spelling(spellings[sequence]), frozenset(sequence), score_phrase(sequence))
        for sequence in sorted(sequences, key=score_phrase, reverse=True)[:MAX_CANDIDATE_PHRASES]
    ]


def _extract_phrases(text: str, terms: TermMatrix) -> dict[TermSequence, str]:
    phrases = {}
    for run in iter_content_runs(text):
        columns = [terms.columns.get(normalize_word(span.extract_text(text))) for span in run]
        for start in range(len(run)):
            sequence: TermSequence = ()
            for span, column in zip(run[start : start + MAX_PHRASE_WORDS], columns[start:], strict=False):
                if column is None:  # The word was truncated at `MAX_TEXT_CHARACTERS`.
                    break
                sequence += (column,)
                phrases[sequence] = text[run[start].start : span.end]
    return phrases


def _select_spelling(spellings: Counter[str]) -> str:
    """Return the most frequent spelling. Lower case counts double, since headlines add capitals."""
    spelling = max(spellings, key=lambda candidate: spellings[candidate] * (1 + candidate.islower()))
    return spelling.removesuffix("'s").removesuffix("’s")
