"""Converts Discord messages to the core's `Message`."""

from collections.abc import Iterable, Iterator, Sequence

import discord

from handlers.adapters.discord.errors import translate_discord_errors
from handlers.adapters.discord.permissions import qualify_snowflake
from handlers.core.messages import Attachment, Message, MessageKey


def convert_message(message: discord.Message) -> Message:
    """Convert `message`. Discord's mention, emoji and timestamp markup is a subset of the neutral form."""
    reference = message.reference if message.type is discord.MessageType.reply else None
    thread = message.channel if isinstance(message.channel, discord.Thread) else None
    starts_forum_post = thread is not None and thread.id == message.id
    sources: Sequence[discord.Message | discord.MessageSnapshot] = [message, *message.message_snapshots]
    return Message(
        id=str(message.id),
        author_id=qualify_snowflake(message.author.id),
        text="\n".join(filter(None, (text for source in sources for text in _iter_texts(source)))),
        sent_at=message.created_at,
        link=message.jump_url,
        reply_to=str(reference.message_id) if reference else None,
        from_bot=message.author.bot or message.is_system(),
        # An application's reply to a command also has a webhook id.
        from_webhook=message.webhook_id is not None and message.interaction_metadata is None,
        thread_root=_get_thread_root(thread) if thread and not starts_forum_post else None,
        title=thread.name if thread and starts_forum_post else "",
        author_name=message.author.display_name,
        mentioned_user_ids=frozenset(qualify_snowflake(user.id) for user in message.mentions),
        mentions_everyone=message.mention_everyone,
        reaction_count=sum(reaction.count for reaction in message.reactions),
        attachments=[convert_attachment(file) for source in sources for file in source.attachments],
    )


def convert_attachment(attachment: discord.Attachment) -> Attachment:
    """Wrap `attachment` without downloading it."""

    async def download_content() -> bytes:
        with translate_discord_errors("download the attachment", "View Channel"):
            return await attachment.read()

    return Attachment(attachment.filename, attachment.content_type or "", attachment.size, download_content)


def _get_thread_root(thread: discord.Thread) -> MessageKey:
    """A thread has its first message's id. That message is inside a forum post, and else in the parent."""
    channel_id = thread.id if isinstance(thread.parent, discord.ForumChannel) else thread.parent_id
    return MessageKey(qualify_snowflake(channel_id), str(thread.id))


def _iter_texts(source: discord.Message | discord.MessageSnapshot) -> Iterator[str | None]:
    yield source.content
    for embed in source.embeds:
        if embed.type == "rich":  # other types are link previews, which the author did not write
            yield from (embed.title, embed.description)
            yield from (f"{field.name}: {field.value}" for field in embed.fields)
    yield from _iter_component_texts(source.components)
    yield from (attachment.description for attachment in source.attachments)


def _iter_component_texts(components: Iterable[discord.Component]) -> Iterator[str | None]:
    for component in components:
        match component:
            case discord.TextDisplay():
                yield component.content
            case discord.Container() | discord.SectionComponent():
                yield from _iter_component_texts(component.children)
            case discord.MediaGalleryComponent():
                yield from (item.description for item in component.items)
