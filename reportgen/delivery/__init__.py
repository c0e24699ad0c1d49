"""Mail and schedules."""
