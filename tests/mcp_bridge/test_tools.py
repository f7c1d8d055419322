import json

import jsonschema

from mcp_bridge import tools


def test_the_whole_list_fits_an_assistants_budget(assistant):
    listed = tools.listed(assistant)
    paid_for = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in listed]
    assert len(listed) <= 60
    assert len(json.dumps(paid_for, separators=(",", ":"), ensure_ascii=False).encode()) <= 50_000


def test_every_tool_is_described_and_has_a_valid_schema(samples, writer):
    for tool in writer.tools().values():
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
        assert tool["description"]
        assert "outputSchema" not in tool


def test_a_schema_has_no_noise(samples, reader):
    schema = reader.tools()["find_samples"]["inputSchema"]
    del schema["properties"]["quantity"], schema["properties"]["cursor"]
    assert schema == {
        "type": "object",
        "properties": {
            "limit": {"type": "integer", "minimum": 1, "maximum": 200, "default": 50},
            "ids": {"type": "array", "items": {"type": "string"}, "description": "Only these."},
            "from": {"type": "string", "format": "date"},
            "side": {"type": "string", "enum": ["DEBIT", "CREDIT"]},
            "title": {"type": "string"},
            "amounts": {"type": "object", "properties": {"lowest": {"type": "string"}}},
        },
    }


def test_a_patch_may_still_clear_a_field(samples, writer):
    schema = writer.tools()["edit_sample"]["inputSchema"]
    jsonschema.validate({"id": "a", "set": {"name": None, "side": None}, "idempotency_key": "k"}, schema)
    assert schema["properties"]["set"]["properties"]["name"] == {"type": ["string", "null"]}
    assert "idempotency_key" in schema["properties"]
    assert schema["required"] == ["id", "set"]


def test_annotations_are_true(samples, writer):
    hints = {name: tool["annotations"] for name, tool in writer.tools().items()}
    assert hints["find_samples"] == {"readOnlyHint": True, "openWorldHint": False}
    assert hints["save_sample"] == {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": True}
    assert hints["edit_sample"] == {"readOnlyHint": False, "destructiveHint": True, "openWorldHint": False}
