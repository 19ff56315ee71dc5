"""The device that Home Assistant discovers. Each entity shows a field of the `state` topic."""

from typing import Any

from edge_emotion import __version__
from edge_emotion.events import LABELS

REPEAT_SECONDS, EXPIRE_SECONDS = 5, 20
"""The state is never retained, so it is repeated for newcomers, and lapses if it stops coming."""
_MEASURED = {"state_class": "measurement", "suggested_display_precision": 2}
_DIAGNOSTIC = {"entity_category": "diagnostic"}


def _sensor(name: str, value: str, **more: Any) -> dict[str, Any]:
    """A template that gives None makes the entity unknown."""
    return {"platform": "sensor", "name": name, "value_template": f"{{{{ {value} }}}}", **more}


_ALWAYS = {
    "state": _sensor("State", "value_json.state", device_class="enum", options=["running", "paused", "lost"]),
    "privacy": _sensor("Privacy mode", "value_json.privacy", **_DIAGNOSTIC),
    "camera": _sensor("Camera", "value_json.camera", **_DIAGNOSTIC),
    "microphone": _sensor("Microphone", "value_json.microphone", **_DIAGNOSTIC),
}
_OF_PEOPLE = {
    "occupancy": _sensor(
        "Occupancy",
        "None if value_json.get('present') is none else 'ON' if value_json.present else 'OFF'",
        platform="binary_sensor",
        device_class="occupancy",
    ),
    "present": _sensor("People", "value_json.get('present')", state_class="measurement"),
    "expression": _sensor("Expression", "value_json.get('label')", device_class="enum", options=list(LABELS)),
    **{
        name: _sensor(name.capitalize(), f"value_json.get('{name}')", **_MEASURED)
        for name in ("confidence", "valence", "arousal")
    },
}
_OF_AGGREGATES = {
    "visitors": _sensor("Visitors", "value_json.get('visitors')", state_class="measurement"),
    **{
        f"share_{label}": _sensor(f"Share {label}", f"(value_json.get('shares') or {{}}).get('{label}')", **_MEASURED)
        for label in LABELS
    },
}


def device(name: str, root: str, aggregating: bool) -> dict[str, Any]:
    identifier = f"edge-emotion-{name}"
    shown, removed = (_OF_AGGREGATES, _OF_PEOPLE) if aggregating else (_OF_PEOPLE, _OF_AGGREGATES)
    components = {
        key: {**entity, "unique_id": f"{identifier}-{key}", "expire_after": EXPIRE_SECONDS}
        for key, entity in (_ALWAYS | shown).items()
    }
    # A component with only its platform is how an entity of the other privacy mode is taken away.
    components |= {key: {"platform": entity["platform"]} for key, entity in removed.items()}
    return {
        "device": {"identifiers": [identifier], "name": f"edge-emotion {name}", "sw_version": __version__},
        "origin": {"name": "edge-emotion", "sw_version": __version__},
        "state_topic": f"{root}/state",
        "availability_topic": f"{root}/availability",
        "components": components,
    }
