"""Finds the extracted values that their row does not give. A schema makes a model fill a field, true or not."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .mentions import Mentions
from .schema import resolver_for

COLUMN = "not_in_row"

_WRITTEN = "x-written"
# How the name of a field ends whose value is the model's own words or judgement.
_WRITTEN_NAME = re.compile(
    r"(?:^|[\W_])(?:reason(?:ing)?|rationale|description|note|comment|reply|response|suggestion|recommendation|gist"
    r"|headline|sentiment|tone|mood|emotion|topic|theme|intent|category|categories|type|kind|label|tag|language"
    r"|priority|urgency|severity|score|confidence|count)s?$"
)
# What says so anywhere in a field's name, title or description.
_WRITING = re.compile(r"summar|translat|explain|explanation|rewrit|paraphras|own words|one.sentence|classif|infer")

_Node = Mapping[str, Any]


class Grounding:
    def __init__(self, schema: _Node) -> None:
        self._schema, self._resolver = schema, resolver_for(schema)

    def missing(self, text: str, fields: Mapping[str, object]) -> list[str]:
        """The places of such values, as `name` or `items[0].price`."""
        mentions = Mentions(text)
        copied = self._copied(fields, [self._schema], "", is_written=False)
        return [place for place, value in copied if not mentions.has(value)]

    def _copied(
        self, value: object, nodes: list[_Node], place: str, *, is_written: bool
    ) -> Iterator[tuple[str, str | float]]:
        """The values that should have come from the row, with their places."""
        nodes = self._with_branches(nodes)
        if any(value in node.get("enum", ()) or ("const" in node and node["const"] == value) for node in nodes):
            return  # A choice, like true or false, is a judgement.
        stated = next((node[_WRITTEN] for node in nodes if _WRITTEN in node), None)
        if isinstance(value, Mapping):
            for key, each in value.items():
                inner = [node.get("properties", {}).get(key, node.get("additionalProperties")) for node in nodes]
                name = f"{place}.{key}" if place else key
                yield from self._copied(each, _schemas(inner), name, is_written=_either(stated, is_written))
            return
        is_written = _either(stated, is_written or _seems_written(place, nodes))
        if isinstance(value, list):
            for index, each in enumerate(value):
                inner = [[*node.get("prefixItems", ())[index:], node.get("items")][0] for node in nodes]
                yield from self._copied(each, _schemas(inner), f"{place}[{index}]", is_written=is_written)
        elif isinstance(value, str | int | float) and not isinstance(value, bool) and not is_written:
            yield place, value

    def _with_branches(self, nodes: list[_Node]) -> list[_Node]:
        found: dict[int, _Node] = {}
        pending = nodes[::-1]
        while pending:
            if id(node := pending.pop()) not in found:
                found[id(node)] = node
                pending += _schemas(each for key in ("allOf", "anyOf", "oneOf") for each in node.get(key, ()))
                if "$ref" in node:
                    pending += _schemas([self._resolver.lookup(node["$ref"]).contents])
        return list(found.values())


def _schemas(values: Iterable[object]) -> list[_Node]:
    return [value for value in values if isinstance(value, Mapping)]


def _either(stated: object, otherwise: bool) -> bool:
    return otherwise if stated is None else bool(stated)


def _seems_written(place: str, nodes: list[_Node]) -> bool:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", place.rpartition(".")[2]).lower()
    told = " ".join([name, *(str(node.get(key, "")) for node in nodes for key in ("title", "description"))])
    is_scale = any("minimum" in node and node.get("maximum", 11) <= 10 for node in nodes)  # Such as 1 to 5 stars.
    is_duration = any(node.get("format") == "duration" for node in nodes)
    return bool(_WRITTEN_NAME.search(name) or _WRITING.search(told.lower())) or is_scale or is_duration
