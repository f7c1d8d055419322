"""Calls operations inside an installation, as its pages do: a line of JSON in, a line out. `Doors` runs it."""

import gc
import json
import sys
import time

import django


def routes(patterns, prefix="/"):
    """Every address, but of the admin only its lists."""
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        elif not route.startswith("/admin/") or (pattern.name or "").endswith(("index", "_changelist")):
            yield route


def main():
    django.setup()
    from django.contrib.auth.models import User
    from django.urls import get_resolver

    from household.operations.callers import OPERATOR, Caller, Door
    from household.operations.refusals import Refusal
    from household.operations.registry import OPERATIONS, WriteOperation
    from household.operations.uploads import Upload

    addresses = list(routes(get_resolver().url_patterns))
    doors = {name: [each.mcp, each.rest, isinstance(each, WriteOperation)] for name, each in OPERATIONS.items()}
    gc.set_threshold(50_000)  # as the command does
    gc.freeze()
    _say([doors, addresses])
    for line in sys.stdin:
        name, arguments, login = json.loads(line)
        if "file" in arguments:
            arguments["file"] = Upload(arguments["file"][0], arguments["file"][1].encode())
        caller = Caller(User.objects.get(username=login), Door.PAGE) if login else OPERATOR
        started = time.perf_counter()
        try:
            result = OPERATIONS[name](caller, arguments)
        except Refusal as refusal:
            _say({"refusal": refusal.as_json()})
        else:
            _say({"seconds": time.perf_counter() - started, "result": result.model_dump(by_alias=True)})


def _say(value):
    print(json.dumps(value, default=lambda other: getattr(other, "get_secret_value", other.__str__)()), flush=True)


if __name__ == "__main__":
    main()
