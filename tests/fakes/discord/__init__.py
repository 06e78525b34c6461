"""A loopback fake of Discord's REST API and gateway.

`openapi.json.gz` is Discord's own specification (github.com/discord/discord-api-spec, MIT licence).
"""
