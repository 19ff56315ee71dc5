"""`edge-emotion doctor`"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.events import Check
from edge_emotion.outputs.escaping import printable
from edge_emotion.outputs.jsonl import write_line
from edge_emotion.settings import Settings

VERDICTS = {True: "ok", False: "FAILED", None: "absent"}


@click.command()
@click.option("--privacy", "only_privacy", is_flag=True, help="Only show whether the lock-down holds on this machine.")
@setting_options("camera", "rotate", "mic", "format", "backend", "threads", "models", "store", "words")
def doctor(only_privacy: bool, config: str | None, **flags: Any) -> None:
    """Check the models, runtimes, lock-down and devices. Each failure has its remedy, and makes the exit status 1.

    \b
    edge-emotion doctor
    edge-emotion doctor --privacy
    """
    settings = settings_from(config, flags, needs_source=False)
    failed = False
    for check in _checks(settings, only_privacy):
        failed |= check.ok is False
        if settings.format == "jsonl":
            write_line(check.to_dict())
        else:
            click.echo(printable(f"{VERDICTS[check.ok]:<8}{check.name}: {check.message}"))
    sys.exit(1 if failed else 0)


def _checks(settings: Settings, only_privacy: bool) -> Iterator[Check]:
    from edge_emotion.privacy.probe import check_privacy

    probes = check_privacy()
    if only_privacy:
        yield from probes
        return
    from edge_emotion.diagnosis.devices import check_devices, check_permissions
    from edge_emotion.diagnosis.models import check_models
    from edge_emotion.diagnosis.pulled import check_pulled
    from edge_emotion.privacy.policy import enforce

    gaps = " ".join(dict.fromkeys(probe.message for probe in probes if not probe.ok))
    yield Check("lock-down", not gaps, gaps or "It holds. `edge-emotion doctor --privacy` shows each part.")
    yield from check_models(settings)
    yield from check_pulled(settings)
    yield from check_permissions()
    # The devices are tried as `stream` would open them, and real media is never read without the lock.
    enforce(replace(settings, strict=False, allow_network=settings.network_camera), devices=True)
    yield from check_devices(settings)
