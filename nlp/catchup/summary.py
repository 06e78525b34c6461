"""Ranks and summarizes conversations. Every output text is a member's own words."""

import math
from collections.abc import Sequence

import numpy as np

from nlp.catchup.linker import Conversations
from nlp.catchup.quotes import AnnotatedMessage, find_unanswered_question, select_quotes
from nlp.catchup.titles import extract_title, list_content_words
from nlp.catchup.types import STANDALONE, Catchup, CatchupOptions, ConversationSummary
from nlp.encoder import Vectors
from nlp.text.document import Document
from nlp.text.markup import mask_markup

MIN_STANDALONE_REACTIONS = 3
ANNOUNCEMENT_WEIGHT = 4
SIZE_WEIGHT = 0.5


def summarize_conversations(
    documents: Sequence[Document], conversations: Conversations, options: CatchupOptions
) -> Catchup:
    """Summarize the messages after `options.since`.

    A single message is listed only if it mentions the member, is an announcement or has several reactions.
    """
    ranked: list[tuple[ConversationSummary, list[AnnotatedMessage]]] = []
    questions = []
    message_count = 0
    for members in conversations.members:
        messages = [
            _build_message(index, documents[index], conversations, options.member)
            for index in members
            if documents[index].is_sent_after(options.since)
        ]
        message_count += len(messages)
        if not messages:
            continue
        question = find_unanswered_question(messages)
        if question and (not options.member or question.author != options.member):
            questions.append(question)
        if len(messages) > 1 or _is_notable(messages[0]):
            vectors = conversations.vectors[[message.index for message in messages]].astype(np.float32)
            ranked.append((_summarize_messages(messages, vectors), messages))

    ranked.sort(key=lambda pair: _compute_importance(pair[0]), reverse=True)
    assignments = [STANDALONE] * len(documents)
    for rank, (_, messages) in enumerate(ranked):
        for message in messages:
            assignments[message.index] = rank
    questions.sort(key=lambda question: question.sent_at or 0, reverse=True)
    return Catchup(
        tuple(summary for summary, _ in ranked),
        tuple(assignments),
        message_count,
        len(ranked),
        tuple(questions),
    )


def _build_message(
    index: int, document: Document, conversations: Conversations, member: str | None
) -> AnnotatedMessage:
    addressed = conversations.texts[index]
    prose = mask_markup(addressed.text) if document.is_prose else ""
    mentions_member = member in addressed.addressees and document.author != member
    names_others = bool(addressed.addressees) and not mentions_member
    return AnnotatedMessage(
        index, document, prose, len(list_content_words(prose)), mentions_member, names_others
    )


def _is_notable(message: AnnotatedMessage) -> bool:
    has_reactions = message.document.reaction_count >= MIN_STANDALONE_REACTIONS
    return message.mentions_member or message.is_announcement or has_reactions


def _summarize_messages(messages: Sequence[AnnotatedMessage], vectors: Vectors) -> ConversationSummary:
    documents = [message.document for message in messages]
    title = extract_title([message.prose for message in messages])
    return ConversationSummary(
        title=title.text,
        size=len(messages),
        participant_count=len({document.author for document in documents if document.author}),
        reaction_count=sum(document.reaction_count for document in documents),
        started_at=documents[0].sent_at,
        ended_at=documents[-1].sent_at,
        quotes=tuple(
            documents[position] for position in select_quotes(messages, vectors, title.source_index)
        ),
        mentions_member=any(message.mentions_member for message in messages),
        is_announcement=any(message.is_announcement for message in messages),
    )


def _compute_importance(summary: ConversationSummary) -> tuple[bool, float]:
    """Return a sort key. A mention of the member outranks everything else."""
    return summary.mentions_member, (
        ANNOUNCEMENT_WEIGHT * summary.is_announcement
        + math.log2(1 + summary.participant_count)
        + math.log2(1 + summary.reaction_count)
        + SIZE_WEIGHT * math.log2(summary.size)
    )
