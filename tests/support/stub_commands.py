"""Stub commands and a recording listener that exercise every part of the web chat."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated, Literal

from common.errors import ConcurrencyLimitError, JobCancelledError, OverloadedError, UserError
from handlers.commands.registry import REGISTRY
from handlers.core.cards import (
    Bar,
    Button,
    Card,
    Choice,
    CommandInvocation,
    Field,
    File,
    Form,
    Highlight,
    Input,
    Link,
    Menu,
    Meter,
    RoleMenu,
    Time,
)
from handlers.core.charts import render_chart
from handlers.core.command import Listener, Option, define_command
from handlers.core.messages import Upload

TIMESTAMP = datetime(2031, 3, 4, 17, 30, tzinfo=UTC)
ERRORS = {
    "user": UserError("Out of dough."),
    "overloaded": OverloadedError(),
    "limited": ConcurrencyLimitError("Slow down.", 2.5),
    "unexpected": KeyError("a secret"),
}


async def _suggest_toppings(context, typed_text):
    return [name for name in ("olive", "onion", "pepper") if name.startswith(typed_text)]


class StubCommands:
    """`/job`, `/wait` and `/next.wait` block until `release_event` is set."""

    def __init__(self):
        self.release_event, self.is_cancelled = asyncio.Event(), False
        self.started_count = self.completed_count = self.exited_count = 0
        self.received_events = []

    def install_stubs(self, monkeypatch):
        handlers = {
            "showcase": self.build_full_card,
            "order": self.format_options,
            "job": self.run_job,
            "cancel": self.cancel_job,
            "wait": self.wait_for_release,
            "next.wait": self.wait_for_release,  # in a read-only group
            "fail": self.raise_error,
            "ask": self.open_form,
            "count": self.count_words,
            "recall": self.list_history,
        }
        for name, handler in handlers.items():
            monkeypatch.setitem(REGISTRY.commands, name, define_command(name, f"The {name} stub")(handler))
        # Replaces the listener that is enabled by default.
        listener = Listener("food", "Stub", self.on_message, self.on_edit, self.on_delete)
        monkeypatch.setitem(REGISTRY.listeners, "food", listener)
        return self

    async def build_full_card(self, context, text: Annotated[str, Option("Shown in every part")]):
        call = CommandInvocation("count", {"first": "one two"})
        return Card(
            text,
            [
                text,
                Link(text, "https://example.org/a"),
                Link("Script", "javascript:void(0)"),
                Time(TIMESTAMP),
            ],
            meter=Meter(-0.5, text, low=-1, reference=0.5, reference_label=text),
            quote=[Highlight(text, "good"), Highlight(text, "bad")],
            legend=text,
            fields=[Field(text, text, [Bar(text, 0.25, detail=text)])],
            copy=text,
            chart=await render_chart(lambda axes: axes.plot([1, 2]), text),
            download=File("report.html", text.encode()),
            footer=text,
            controls=[
                Button("Replace", call, replaces=True),
                Button("Add", call),
                Button("Break", CommandInvocation("fail", {"kind": "user"}), replaces=True),
                Menu(text, CommandInvocation("fail", {"kind": "user"}), [Choice(text, "a")]),
                RoleMenu("Role", call),
            ],
            shareable=True,
        )

    async def format_options(
        self,
        context,
        size: Annotated[Literal["small", "large"], Option("How big")],
        topping: Annotated[str, Option("What goes on it", suggest=_suggest_toppings)] = "",
        slices: Annotated[int, Option("How many", minimum=1, maximum=12)] = 8,
        hot: Annotated[bool, Option("With chilli")] = False,
        menu: Annotated[Upload | None, Option("A menu", for_files=True)] = None,
        hidden: str = "",
    ):
        return Card("Ordered", f"{size} {topping} {slices} {hot} {menu and (menu.name, menu.content)}")

    async def run_job(self, context):
        cancel = Button("Cancel", CommandInvocation("cancel"))
        await context.show_progress(Card("Baking", "Heating", meter=Meter(0.4, "40%"), controls=[cancel]))
        await self.release_event.wait()
        if self.is_cancelled:
            raise JobCancelledError
        return Card("Baked")

    async def cancel_job(self, context):
        self.is_cancelled = True
        self.release_event.set()
        return Card("Stopping")

    async def wait_for_release(self, context):
        self.started_count += 1
        try:
            await self.release_event.wait()
        finally:
            self.exited_count += 1
        self.completed_count += 1
        return Card("Done")

    async def raise_error(self, context, kind: str, chosen: list[str] | None = None):
        raise ERRORS[kind]

    async def open_form(self, context):
        inputs = [Input("first", "First", long=True), Input("second", "Second")]
        return Form("Count words", CommandInvocation("count"), inputs, live=True)

    async def count_words(self, context, first: str = "", second: str | None = None):
        if second is not None and not second.isalpha():
            raise UserError("The second should be letters.")
        word_count = len(first.split())
        return Card("Counted", meter=Meter(word_count, f"{word_count} words", high=10))

    async def list_history(self, context, limit: int = 100):
        messages = await context.channel.fetch_history(limit)
        return Card("Recalled", [Link(message.text, message.link) for message in messages])

    async def on_message(self, context, message):
        self.received_events.append(("created", message))
        if "pizza" in message.text:
            await context.channel.add_reaction(message, "🍕")
        if message.text.endswith("..."):
            await context.channel.send_reply(message, Card("Go on?"), remove_after=120)
        if message.reply_to:
            await context.channel.fetch_message(message.reply_to)

    async def on_edit(self, context, message):
        self.received_events.append(("edited", message))

    async def on_delete(self, context, message_id):
        self.received_events.append(("deleted", message_id))
