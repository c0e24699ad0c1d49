"""Mail, chat and schedules."""
