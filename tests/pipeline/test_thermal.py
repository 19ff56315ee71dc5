"""The sensors are made up: this machine may have none."""

import pytest

from edge_emotion import stream
from edge_emotion.pipeline import thermal


@pytest.fixture
def heat(tmp_path, monkeypatch):
    monkeypatch.setattr(thermal, "ZONES", tmp_path)

    def heat(celsius):
        for index, (kind, value) in enumerate([("cpu", 1000 * celsius), ("PMIC-Die", 100_000), ("cv0", "")]):
            (zone := tmp_path / f"thermal_zone{index}").mkdir(exist_ok=True)
            (zone / "type").write_text(kind)
            (zone / "temp").write_text(f"{value}\n")

    return heat


def test_rates_fall_with_heat_and_do_not_swing_around_the_limit(heat):
    thermostat, seen = thermal.Thermostat(80), []
    for step, celsius in enumerate([60, 80, 79, 81, 90, 85, 83, 77, 75]):
        heat(celsius)
        status = thermostat.review(10 * step)
        seen.append((thermostat.slowdown, status and status.state))
    assert [slowdown for slowdown, _ in seen] == [1, 2, 2, 2, 4, 4, 2, 2, 1]
    assert [state for _, state in seen if state] == ["hot", "hot", "hot", "ok"]


@pytest.mark.parametrize("realtime", [True, False])
def test_heat_slows_a_live_source_but_never_changes_what_a_file_gives(heat, realtime):
    heat(95)
    with stream(demo=True, duration=0.05, realtime=realtime) as events:
        assert any(getattr(event, "state", "") == "hot" for event in events) == realtime
        assert events._loop.pipeline.scheduler.slowdown == (4 if realtime else 1)
