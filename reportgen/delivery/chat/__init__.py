"""Slack, Teams and plain webhooks."""
