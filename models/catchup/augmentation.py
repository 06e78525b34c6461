"""Labelled chat logs, and the augmentation that makes a busy help channel resemble other chats."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from nlp.catchup.addressees import AddressedText
from nlp.catchup.block import Array
from nlp.encoder import Vectors
from nlp.text.document import Document
from nlp.topics.words import iter_content_runs

MIN_LOG_LENGTH = 30
SUBSTITUTE_CANDIDATES = 1500


@dataclass(frozen=True, slots=True)
class LabelledMessage:
    """A training message. `conversation` is None in the unlabelled context that opens a log."""

    message: Document
    text: AddressedText
    vector: Vectors
    parent_ids: tuple[str, ...]
    conversation: int | None


type Log = list[LabelledMessage]


def simulate_quiet_channels(log: Log, rng: np.random.Generator) -> Iterator[Log]:
    """Split `log` into channels with fewer simultaneous conversations, keeping each author's together."""
    channel_count = rng.integers(2, 6)
    channels: defaultdict[int, Log] = defaultdict(list)
    channel_by_starter: dict[str | None, int] = {}
    for conversation in _group_by_conversation(log):
        starter = conversation[0].message.author
        channels[channel_by_starter.setdefault(starter, int(rng.integers(channel_count)))] += conversation
    order = {row.message.id: index for index, row in enumerate(log)}
    for rows in channels.values():
        rows.sort(key=lambda row: order[row.message.id])
        seconds = np.sort(_get_seconds(rows) + rng.uniform(0, 60, len(rows))) * np.exp(rng.uniform(-0.3, 1.5))
        name_rate = rng.uniform(0.3, 1.2)
        if len(rows) >= MIN_LOG_LENGTH:
            yield [
                _replace_metadata(
                    row, sent_at, row.message.author, row.text.addressees if rng.random() < name_rate else ()
                )
                for row, sent_at in zip(rows, seconds, strict=True)
            ]


def simulate_casual_chats(log: Log, rng: np.random.Generator) -> Iterator[Log]:
    """Rebuild `log` as chats of a few members who join every conversation and rarely name each other."""
    conversations = _group_by_conversation(log)
    rng.shuffle(conversations)
    for part in (conversations[::2], conversations[1::2]):
        members = [str(number) for number in range(rng.integers(3, 16))]
        time_scale, start_interval = np.exp(rng.uniform(-0.5, 3)), np.exp(rng.uniform(1.5, 4))
        name_rate, handover_rate = rng.uniform(0, 0.25), rng.uniform(0.1, 0.7)
        has_times, has_authors = rng.random(2) > 0.07
        rows, start = [], 0.0
        for conversation in part:
            if len(conversation) == 1 and rng.random() < 0.5:
                continue
            conversation = conversation[: rng.integers(4, 25)]
            start += 60 * time_scale * start_interval * rng.lognormal(-1, 1.8)
            gaps: Array = np.ediff1d(_get_seconds(conversation), to_begin=0)
            gaps = (gaps / 2 + rng.uniform(2, 30, len(gaps))) * time_scale * rng.lognormal(0, 0.5)
            gaps *= np.where(rng.random(len(gaps)) < 0.04, rng.lognormal(3, 1, len(gaps)), 1)  # Late replies.
            authors = dict.fromkeys(row.message.author for row in conversation)
            aliases = dict(
                zip(authors, np.resize(rng.permutation(members), len(authors)).tolist(), strict=True)
            )
            previous_author = None
            for row, sent_at in zip(conversation, start + gaps.cumsum(), strict=True):
                author = row.message.author
                if (
                    author not in (previous_author, conversation[0].message.author)
                    and rng.random() < handover_rate
                ):
                    aliases[author] = str(rng.choice(members))
                previous_author = author
                named = [aliases[name] for name in row.text.addressees if name in aliases]
                keeps_names = has_authors and rng.random() < name_rate
                rows.append(
                    _replace_metadata(
                        row, sent_at, aliases[author] if has_authors else None, named if keeps_names else ()
                    )
                )
        rows.sort(key=lambda row: row.message.sent_at or 0)
        if len(rows) >= MIN_LOG_LENGTH:
            yield (
                rows
                if has_times
                else [replace(row, message=replace(row.message, sent_at=None)) for row in rows]
            )


def _group_by_conversation(log: Log) -> list[Log]:
    conversations = defaultdict(list)
    for row in log:
        if row.conversation is not None:
            conversations[row.conversation].append(row)
    return list(conversations.values())


def _get_seconds(rows: Log) -> Array:
    return np.array([row.message.sent_at for row in rows])


def _replace_metadata(
    row: LabelledMessage, sent_at: float, author: str | None, addressees: Collection[str]
) -> LabelledMessage:
    text = AddressedText(row.text.text, frozenset(addressees), row.text.starts_with_name and bool(addressees))
    return replace(row, message=replace(row.message, sent_at=sent_at, author=author), text=text)


@dataclass(frozen=True)
class TextPool:
    """Everyday texts with their embeddings."""

    texts: list[str]
    vectors: Vectors


def replace_texts(log: Log, openers: TextPool, replies: TextPool, rng: np.random.Generator) -> Log:
    """Replace the technical texts of `log` with everyday ones, and keep its authors, times and links.

    Each reply becomes the sampled text that best matches its length, its question mark, and its cosine
    similarity to its parent and to the first message of its conversation.
    """
    originals = {row.message.id: row for row in log}
    substitutes: dict[str, LabelledMessage] = {}
    for conversation in _group_by_conversation(log):
        sample = rng.choice(len(replies.texts), SUBSTITUTE_CANDIDATES, replace=False)
        texts, vectors = [replies.texts[index] for index in sample], replies.vectors[sample]
        lengths, is_question = np.log1p(list(map(len, texts))), np.array(["?" in text for text in texts])
        is_used = np.zeros(len(sample))
        for row in conversation:
            if not any(iter_content_runs(row.text.text)):
                text, vector = row.text.text, row.vector
            elif not row.parent_ids or row is conversation[0]:
                index = rng.integers(len(openers.texts))
                text, vector = openers.texts[index], openers.vectors[index]
            else:
                cost = 0.1 * np.abs(lengths - np.log1p(len(row.text.text))) + is_used
                cost += 0.1 * (is_question != ("?" in row.text.text))
                for anchor in {conversation[0].message.id, row.parent_ids[-1]} & substitutes.keys():
                    cost += np.abs(
                        vectors @ substitutes[anchor].vector - row.vector @ originals[anchor].vector
                    )
                is_used[index := cost.argmin()] = 1
                text, vector = (
                    texts[index],
                    replies.vectors[sample[index]],
                )  # A view of `vectors` would keep it alive.
            substitutes[row.message.id] = replace(row, text=replace(row.text, text=text), vector=vector)
    return [substitutes.get(row.message.id, row) for row in log]
