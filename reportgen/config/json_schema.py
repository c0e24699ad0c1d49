"""The JSON Schema for editors: the pydantic models', widened by the short forms they accept."""

from typing import Any

from reportgen.config.schema import Config

_SHORT_FORMS = {"#/$defs/Source", "#/$defs/ModelSpec", "#/$defs/By"}  # a path, type or column


def json_schema() -> dict[str, Any]:
    schema = _widened(Config.model_json_schema())
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _widened(node: Any) -> Any:
    if isinstance(node, list):
        return [_widened(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: value if key == "default" else _widened(value) for key, value in node.items()}
    notes = {key: node[key] for key in ("description", "default") if key in node}
    if node.get("$ref") in _SHORT_FORMS:
        return {"anyOf": [node, {"type": "string"}]}
    if node.get("type") == "array":  # one item needs no brackets
        return {"anyOf": [node, node["items"]], **notes}
    if node.get("type") == "string" and "enum" not in node:  # a name may be 2024
        return node | {"type": ["string", "number"]}
    if node.get("type") in ("integer", "number"):
        return {"anyOf": [node, {"type": "string", "pattern": r"\$\{"}], **notes}
    return node
