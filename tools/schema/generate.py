"""Builds the JSON Schema from the result classes.

A class's docstring, fields and annotations give its entry. `LIMITS` adds what an annotation cannot say. Objects that
the product builds as plain dictionaries have no class, and are described by hand in `untyped.json`.
"""

import inspect
import json
from dataclasses import MISSING, Field, fields, is_dataclass
from importlib import import_module
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from edge_emotion import events
from edge_emotion.reports.device import Device

Schema = dict[str, Any]

SCHEMA_FILE = Path(events.__file__).with_name("events.schema.json")
UNTYPED_FILE = Path(__file__).with_name("untyped.json")
RESULT_MODULES = ("edge_emotion.events", "edge_emotion.reports.result")
"""The modules that define subclasses of `Result`."""
UNVERSIONED_TYPES = ("reset", "heartbeat")
"""What the dashboard tells its own page carries no `schema` field."""

NOT_NEGATIVE: Schema = {"minimum": 0}
FRACTION: Schema = {"minimum": 0, "maximum": 1}
SIGNED_FRACTION: Schema = {"minimum": -1, "maximum": 1}
FRACTIONS: Schema = {"additionalProperties": {"type": "number", **FRACTION}}
DEGREES: Schema = {"minimum": -180, "maximum": 180}
LABEL: Schema = {"$ref": "#/$defs/label"}
SCORES: Schema = {"$ref": "#/$defs/scores"}
LIMITS: dict[str, Schema] = {
    **dict.fromkeys(("label", "previous"), LABEL),
    **dict.fromkeys(("scores", "shares"), SCORES),
    **dict.fromkeys(("time", "seconds", "facing_seconds", "Aggregate.start", "Visit.start"), NOT_NEGATIVE),
    **dict.fromkeys(("latency_ms", "frame_rate", "dropped", "faces"), NOT_NEGATIVE),
    **dict.fromkeys(("confidence", "weight", "irony", "complaint"), FRACTION),
    **dict.fromkeys(("valence", "arousal", "dominance", "first_valence", "last_valence"), SIGNED_FRACTION),
    **dict.fromkeys(("fine", "sentiment_scores", "grade_scores", "intent_scores", "situation_scores"), FRACTIONS),
    **dict.fromkeys(("yaw", "pitch", "roll"), DEGREES),
    **dict.fromkeys(("median_seconds", "paused_seconds", "blind_seconds"), NOT_NEGATIVE),
    "happier_share": FRACTION,
    "Aggregate.visitors": {"minimum": 2},
}
"""By `Class.field`, or by the field's name in every class."""

LAST_REQUIRED = {
    "Person": "words",
    "Status": "dropped",
    "Summary": "words",
    "TextReading": "situation_scores",
    "Reply": "id",
}
"""Fields up to this one have always been in the JSON. Any other with a default is optional, as older logs lack it."""

ADDED_FIELDS: dict[str, Schema] = {
    "Status": {
        "privacy": {"enum": ["local", "aggregate", "open"]},
        "paused": {"type": "boolean"},
        "version": {"type": "string"},
        "started": {"type": "number", **NOT_NEGATIVE},
    },
    "Aggregate": {"received": {"type": "number", **NOT_NEGATIVE}},
    "TextReading": {"weightiest": {"type": ["array", "null"], "items": {"type": "string"}}},
}
"""Optional fields that a bridge, the dashboard or a command adds to a result's JSON."""

LABEL_OR_REASON = [{"properties": {"label": {"type": "null"}}}, {"properties": {"reason": {"type": "null"}}}]
JSON_TYPES = {str: "string", float: "number", int: "integer", bool: "boolean"}


def schema_text() -> str:
    """The content of `events.schema.json`."""
    return json.dumps(build_schema(), indent=2) + "\n"


def build_schema() -> Schema:
    definitions: dict[str, Schema] = {}
    types = [_define(result, definitions) for result in _result_classes()]
    definitions["person"]["oneOf"] = LABEL_OR_REASON

    device = _reference(_define(Device, definitions))

    untyped = json.loads(UNTYPED_FILE.read_text("utf-8"))
    types += untyped
    definitions |= untyped
    definitions["label"] = {"enum": list(events.LABELS)}
    definitions["scores"] = {"type": "object", "required": list(events.LABELS), **FRACTIONS}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "One JSON object from edge-emotion",
        "description": "Later releases may add fields, reasons and states, which this allows,"
        " and types, which it does not: pass over those.",
        "type": "object",
        "required": ["type"],
        "properties": {
            "schema": {"const": events.SCHEMA},
            "type": {"enum": types},
            "at": {"description": "Only in the event log: the time in UTC.", "type": "string"},
            "demo": {"description": "Only in the event log: the line is of the demo.", "const": True},
            "lost": {"description": "Only in the event log: events lost just before this one.", "type": "integer"},
            "device": {"description": "In the event log, on a file's first line and after a change.", **device},
        },
        "if": {"properties": {"type": {"enum": list(UNVERSIONED_TYPES)}}},
        "else": {"required": ["schema"]},
        "allOf": [{"if": {"properties": {"type": {"const": name}}}, "then": _reference(name)} for name in types],
        "$defs": definitions,
    }


def _result_classes() -> list[type]:
    members = [member for name in RESULT_MODULES for member in vars(import_module(name)).values()]
    classes = dict.fromkeys(member for member in members if isinstance(member, type))
    return [kind for kind in classes if events.Result in inspect.getmro(kind)[1:]]


def _reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _define(kind: type, definitions: dict[str, Schema]) -> str:
    """Add a class, and those that it holds, to `definitions`. Returns its name there."""
    name: str = getattr(kind, "type", kind.__name__.lower())
    annotations = get_type_hints(kind)
    properties = {}
    for field in fields(kind):
        limits = LIMITS.get(f"{kind.__name__}.{field.name}", LIMITS.get(field.name, {}))
        # A field that comes on request is left out, and is never null.
        nullable = field.name not in events.ON_REQUEST
        properties[field.name] = _describe(annotations[field.name], limits, definitions, nullable)
    definitions[name] = {
        "description": " ".join((inspect.getdoc(kind) or "").split()),
        "type": "object",
        "required": _required(kind),
        "properties": properties | ADDED_FIELDS.get(kind.__name__, {}),
    }
    return name


def _required(kind: type) -> list[str]:
    names = [field.name for field in fields(kind)]
    if last := LAST_REQUIRED.get(kind.__name__):
        return names[: names.index(last) + 1]
    return [field.name for field in fields(kind) if not _has_default(field)]


def _has_default(field: Field[Any]) -> bool:
    return field.default is not MISSING or field.default_factory is not MISSING


def _describe(annotation: Any, limits: Schema, definitions: dict[str, Schema], nullable: bool = True) -> Schema:
    """The schema of one annotation."""
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin in (Union, UnionType):
        (inner,) = set(arguments) - {NoneType}
        described = _describe(inner, limits, definitions)
        return _or_null(described) if nullable else described
    if "$ref" in limits:
        return limits
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is tuple:
        length = {} if arguments[-1] is ... else {"minItems": len(arguments), "maxItems": len(arguments)}
        return {"type": "array", "items": _describe(arguments[0], {}, definitions), **length}
    if origin is dict:
        return {"type": "object", "additionalProperties": _describe(arguments[1], {}, definitions), **limits}
    if isinstance(annotation, type) and is_dataclass(annotation):
        return _reference(_define(annotation, definitions))
    return {"type": JSON_TYPES[annotation], **limits}


def _or_null(described: Schema) -> Schema:
    if "type" in described:
        return {**described, "type": [described["type"], "null"]}
    return {"anyOf": [described, {"type": "null"}]}
