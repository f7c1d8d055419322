"""The REST routes that operations declare, and where each takes its input from."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.http import HttpRequest, QueryDict

from household.operations.refusals import Refusal
from household.operations.registry import OPERATIONS, Operation
from mcp_bridge.bodies import parse_object, read_body
from mcp_bridge.results import Schema, referred

PARAMETER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    operation: Operation[Any]
    position: int  # among its operation's routes

    @property
    def path_fields(self) -> list[str]:
        return PARAMETER.findall(self.path)

    @property
    def takes_body(self) -> bool:
        return self.method not in ("GET", "DELETE")

    def read(self, request: HttpRequest, path_values: dict[str, str]) -> dict[str, Any]:
        """Input in the wrong place is refused: ignoring a filter or a dry_run would be worse."""
        body = read_body(request)
        if not self.takes_body:
            if body.strip() and parse_object(body):
                raise Refusal("INVALID_INPUT", f"Um {self.method} leva os campos na URL, não no corpo.")
            return self._query(request.GET) | path_values
        if request.GET:
            raise Refusal("INVALID_INPUT", f"Um {self.method} leva os campos em um corpo JSON, não na URL.")
        return (parse_object(body) if body else {}) | path_values

    def _query(self, query: QueryDict) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for name, values in query.lists():
            kinds = self._kinds.get(name, set())
            if "array" in kinds:
                fields[name] = values
            elif len(values) > 1:
                raise Refusal.of_field(name, f"{name}: Informe este campo uma vez só.")
            else:
                fields[name] = parse_object(values[0].encode()) if "object" in kinds else values[0]
        return fields

    @cached_property
    def _kinds(self) -> dict[str, set[str]]:
        schema = self.operation.input.model_json_schema()
        return {name: json_types(field, schema.get("$defs", {})) for name, field in schema["properties"].items()}


def json_types(schema: Schema, definitions: dict[str, Schema]) -> set[str]:
    if "$ref" in schema:
        return json_types(definitions[referred(schema)], definitions)
    options = (json_types(option, definitions) for option in schema.get("anyOf", ()))
    return {schema["type"]} if "type" in schema else set().union(*options)


def declared() -> dict[str, dict[str, Route]]:
    """Routes by path and method. Of two paths that could match, the one with a literal segment comes first."""
    paths: dict[str, dict[str, Route]] = {}
    for operation in OPERATIONS.values():
        for position, declaration in enumerate(filter(None, operation.rest.split(","))):
            method, path = declaration.split()
            if method in paths.setdefault(path, {}):
                raise TypeError(f"two operations declare {method} {path}")
            paths[path][method] = Route(method, path, operation, position)
    if len({PARAMETER.sub("{}", path) for path in paths}) < len(paths):
        raise TypeError("operations that share a path must give its parameters the same names")
    return dict(sorted(paths.items(), key=lambda item: PARAMETER.sub("~", item[0])))
