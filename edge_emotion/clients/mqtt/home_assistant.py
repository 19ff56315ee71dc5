"""The device that Home Assistant discovers. A sensor shows a field of `state`, and an event has a topic."""

import re
import unicodedata
import zlib
from typing import Any

from edge_emotion import __version__
from edge_emotion.clients.fleet.protocol import Identity
from edge_emotion.events import LABELS

REPEAT_SECONDS = 5
EXPIRE_SECONDS = 20
"""The state is never retained, so it is repeated for newcomers, and lapses if it stops coming."""
_NUMBER = {"suggested_display_precision": 2}
_MEASURED = {"state_class": "measurement", **_NUMBER}
"""Home Assistant never purges the statistics of a sensor with a `state_class`, so only counts and totals have one."""
_DIAGNOSTIC = {"entity_category": "diagnostic"}


def _sensor(name: str, value: str, **more: Any) -> dict[str, Any]:
    """A template that gives None makes the entity unknown."""
    return {"platform": "sensor", "name": name, "value_template": f"{{{{ {value} }}}}", **more}


def _binary_sensor(name: str, field: str, **more: Any) -> dict[str, Any]:
    value = f"None if value_json.get('{field}') is none else 'ON' if value_json.{field} else 'OFF'"
    return _sensor(name, value, platform="binary_sensor", **more)


def _event(name: str, event_type: str, types: list[str], attributes: tuple[str, ...] = ("id",)) -> dict[str, Any]:
    """An entity that fires for each message on its topic. `event_type` is the expression that gives its type."""
    fields = "".join(f", '{each}': value_json.get('{each}')" for each in attributes)
    return _sensor(name, f"{{'event_type': {event_type}{fields}}} | tojson", platform="event", event_types=types)


_ALWAYS = {
    "state": _sensor(
        "State",
        "value_json.state",
        device_class="enum",
        options=["running", "paused", "lost"],
        availability_template="{{ 'online' }}",  # It must be able to say `lost`. It still lapses with the bridge.
    ),
    "privacy": _sensor("Privacy mode", "value_json.privacy", **_DIAGNOSTIC),
    "camera": _sensor("Camera", "value_json.camera", **_DIAGNOSTIC),
    "microphone": _sensor("Microphone", "value_json.microphone", **_DIAGNOSTIC),
}
_OF_PEOPLE = {
    "occupancy": _binary_sensor("Occupancy", "present", device_class="occupancy"),
    "facing": _binary_sensor("Facing the device", "facing"),
    "upset": _binary_sensor("Someone is upset", "upset"),
    "present": _sensor("People", "value_json.get('present')", state_class="measurement"),
    "expression": _sensor("Expression", "value_json.get('label')", device_class="enum", options=list(LABELS)),
    **{
        name: _sensor(name.capitalize(), f"value_json.get('{name}')", **_NUMBER)
        for name in ("confidence", "valence", "arousal")
    },
    **{
        angle: _sensor(
            f"Head {angle}",
            f"(value_json.get('head') or {{}}).get('{angle}')",
            unit_of_measurement="°",
            enabled_by_default=False,
        )
        for angle in ("yaw", "pitch", "roll")
    },
}
_EVENTS = {
    "attention": _event("Attention", "'facing' if value_json.get('facing') else 'away'", ["facing", "away"]),
    "gesture": _event("Gesture", "value_json.get('name')", ["nod", "shake"]),
    "sound": _event(
        "Sound", "'laugh' if value_json.get('name') == 'laugh' else 'other'", ["laugh", "other"], ("id", "name")
    ),
    "mood": _event("Mood", "value_json.get('state')", ["upset", "settled"], ("id", "channels")),
    "visit": _event("Visit", "'visit'", ["visit"], ("id", "seconds", "facing_seconds", "seen", "counted")),
}
"""By the name of the topic, which is the event's type."""
_OF_AGGREGATES = {
    "visitors": _sensor("Visitors", "value_json.get('visitors')", state_class="measurement"),
    "stay": _sensor(
        "Median stay", "value_json.get('median_seconds')", device_class="duration", unit_of_measurement="s"
    ),
    "happier": _sensor("Share who left happier", "value_json.get('happier_share')", **_MEASURED),
    **{
        f"share_{label}": _sensor(f"Share {label}", f"(value_json.get('shares') or {{}}).get('{label}')", **_MEASURED)
        for label in LABELS
    },
}


def _entity_id(device_name: str, entity: dict[str, Any]) -> str:
    """The id that Home Assistant would choose, but with no area before it, so that one pattern finds them all."""
    plain = unicodedata.normalize("NFKD", device_name).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", f"edge emotion {plain} {entity['name']}".lower())
    return f"{entity['platform']}.{'_'.join(words)}"


def device_id(identity: Identity) -> str:
    """It must be ASCII, which a site need not be, so a checksum stands for that."""
    site = f"-{zlib.crc32(identity.site.encode()):08x}" if identity.site else ""
    return f"edge-emotion-{identity.name}{site}"


def device(identity: Identity, root: str, aggregating: bool) -> dict[str, Any]:
    """The payload of device discovery. `root` begins the bridge's topics."""
    identifier = device_id(identity)
    name = str(identity).replace("/", " ")
    shown = _OF_AGGREGATES if aggregating else _OF_PEOPLE
    removed = _OF_PEOPLE | _EVENTS if aggregating else _OF_AGGREGATES
    components = {
        key: {**entity, "unique_id": f"{identifier}-{key}", "expire_after": EXPIRE_SECONDS}
        for key, entity in (_ALWAYS | shown).items()
    }
    if not aggregating:
        for key, entity in _EVENTS.items():
            components[key] = {**entity, "unique_id": f"{identifier}-{key}", "state_topic": f"{root}/{key}"}
    for entity in components.values():
        entity["default_entity_id"] = _entity_id(name, entity)
    # A component with only its platform is how an entity of the other privacy mode is taken away.
    components |= {key: {"platform": entity["platform"]} for key, entity in removed.items()}
    return {
        "device": {"identifiers": [identifier], "name": f"edge-emotion {name}", "sw_version": __version__},
        "origin": {"name": "edge-emotion", "sw_version": __version__},
        "state_topic": f"{root}/state",
        "availability_topic": f"{root}/availability",
        "components": components,
    }
