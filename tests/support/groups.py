"""Which tests are slow, and which need the machine to themselves. A single test takes `@pytest.mark.slow`."""

from pathlib import Path

TESTS = Path(__file__).parents[1]

REAL_TIME = (
    # Live pictures and sound, which are dropped if they come late.
    "api/test_good_guest.py",
    "capture/test_gstreamer.py",
    "capture/test_rtsp.py",
    "replies/test_responding.py",
    "outputs/preview/test_command.py",
    "pipeline/test_live.py",
    # A browser, which takes a core of its own, and pages that go stale after seconds.
    "clients/dashboard/test_pages.py",
    # Servers that are given a port which was free a moment before, and DDS, whose ports follow from its domain.
    "clients/fleet/test_collect.py",
    "clients/mqtt/test_mqtt.py",
    "clients/ros2",
)
"""CI runs these one at a time. They are all slow."""

SLOW = (
    # Most tests here start the command or a daemon, or read or write many media files.
    "api/test_api.py",
    "capture/test_formats.py",
    "capture/test_isolation.py",
    "cli/test_analyze_outputs.py",
    "cli/test_commands.py",
    "cli/test_conventions.py",
    "cli/test_reply.py",
    "clients/test_prometheus.py",
    "clients/test_subscription.py",
    "daemon/test_daemon.py",
    "daemon/test_units.py",
    "diagnosis",
    "evaluation/test_adapt.py",
    "evaluation/test_evaluate.py",
    "pipeline/test_overload.py",
    "privacy/test_lock.py",
    "privacy/test_trace.py",
    "runtime/test_backends.py",
    "test_wheel.py",
)

SLOW_FIXTURES = {"data", "speech_store", "store", "torch", "words_store"}
"""Real data, a pulled model, or torch."""


def markers_for(path, fixtures):
    def is_in(names):
        return any(path.is_relative_to(TESTS / name) for name in names)

    markers = ["realtime"] if is_in(REAL_TIME) else []
    if "data" in fixtures:
        markers.append("real_data")
    if markers or is_in(SLOW) or SLOW_FIXTURES.intersection(fixtures):
        markers.append("slow")
    return markers
