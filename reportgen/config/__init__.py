"""The YAML file, as strict pydantic models."""
