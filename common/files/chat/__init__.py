"""Chat exports: DiscordChatExporter, Slack, Telegram Desktop and WhatsApp."""
