"""What CloudFormation's resource schemas, as cfn-lint ships them, say about replacement."""

from cfnlint.schema import PROVIDER_SCHEMA_MANAGER


def value_at(path: list[str], node: object) -> object:
    """Follows a schema's pointer, in which * stands for each element of a list. What is absent is None."""
    if not path:
        return node
    if isinstance(node, list) and path[0] == "*":
        return [value_at(path[1:], element) for element in node]
    return value_at(path[1:], node.get(path[0])) if isinstance(node, dict) else None


def needs_replacement(resource_type: str, region: str, before: dict, after: dict) -> bool:
    schema = PROVIDER_SCHEMA_MANAGER.get_resource_schema(region, resource_type).schema
    paths = (pointer.split("/")[2:] for pointer in schema.get("createOnlyProperties", []))
    changed = any(value_at(path, before) != value_at(path, after) for path in paths)
    if changed and schema.get("replacementStrategy") == "delete_then_create":
        raise NotImplementedError(f"the emulator cannot replace {resource_type}, which CloudFormation deletes first")
    return changed
