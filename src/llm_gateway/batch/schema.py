"""The user's JSON Schema: checked once, and then held against each reply."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

import jsonschema
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from ..errors import UsageError
from ..files.masking import mask
from . import patterns

MAX_SCHEMA_CHARS = 20_000


class Schema:
    def __init__(self, definition: Mapping[str, Any]) -> None:
        self.text = compact(definition)
        if len(self.text) > MAX_SCHEMA_CHARS:
            raise UsageError(f"The schema has {len(self.text):,} characters, and the limit is {MAX_SCHEMA_CHARS:,}.")
        properties = definition.get("properties")
        if not (isinstance(properties, Mapping) and properties and "object" in str(definition.get("type", "object"))):
            raise UsageError(
                'The schema must name its fields: {"type": "object", "properties": {"name": {"type": "string"}}}.'
            )
        self.fields = list(properties)
        kind = jsonschema.validators.validator_for(
            {"$schema": str(definition.get("$schema"))}, jsonschema.Draft202012Validator
        )
        try:
            kind.check_schema(dict(definition))
            _check_references(definition)
            self.allows_null = any(map(_allows_null, _objects(definition)))
            self.for_grammar: Mapping[str, object] = patterns.for_grammar(dict(definition))
        except (jsonschema.SchemaError, RecursionError) as error:
            raise UsageError(
                f"The schema is not valid JSON Schema: {getattr(error, 'message', 'it is nested too deep')}."
            ) from error
        self._validator = kind(dict(definition), registry=Registry())  # An empty one fetches nothing.

    def parse(self, text: str) -> tuple[Any, str | None]:
        """The value, and why it does not fit."""
        try:
            value = json.loads(text, strict=False, parse_float=_finite, parse_constant=_finite)
        except (ValueError, RecursionError):
            return None, "it is not JSON"
        if not isinstance(value, dict):
            return None, "it is not a JSON object"
        try:
            fault = next(self._validator.iter_errors(value), None)
        except (RecursionError, Unresolvable):
            return None, "a $ref in the schema leads to no definition"
        return value, f"{fault.json_path}: {mask(fault.message)[:200]}" if fault else None

    def misfits(self, value: Mapping[str, Any]) -> set[str]:
        """The fields whose values are not allowed."""
        try:
            return {str(fault.path[0]) for fault in self._validator.iter_errors(dict(value)) if fault.path}
        except (RecursionError, Unresolvable):
            return set()


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def resolver_for(definition: Mapping[str, Any]) -> Any:
    return Registry().resolver_with_root(DRAFT202012.create_resource(definition))


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _check_references(definition: Mapping[str, Any]) -> None:
    resolver = resolver_for(definition)
    for reference in (each["$ref"] for each in _objects(definition) if isinstance(each.get("$ref"), str)):
        if not reference.startswith("#"):
            raise UsageError("The schema has a $ref to another document. Put that definition under $defs.")
        try:
            target = resolver.lookup(reference).contents
        except (Unresolvable, AttributeError, TypeError, ValueError):
            target = None
        if not isinstance(target, Mapping | bool):
            raise UsageError(f"The schema's $ref {reference[:80]!r} leads to no definition. Add it, or correct it.")


def _allows_null(node: Mapping[str, Any]) -> bool:
    kinds, choices = node.get("type"), node.get("enum")
    return "null" in (kinds if isinstance(kinds, list) else [kinds]) or (isinstance(choices, list) and None in choices)


def _objects(value: object) -> Iterator[Mapping[str, Any]]:
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _objects(each)
