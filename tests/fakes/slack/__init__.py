"""A loopback fake of Slack's Web API and Socket Mode.

The specifications are MIT-licensed: `methods.json.gz` is from slack-ruby/slack-api-ref,
`manifest.schema.json.gz` from slackapi/manifest-schema, and `block-limits.json.gz` from
nicklambourne/slackblocks.
"""
