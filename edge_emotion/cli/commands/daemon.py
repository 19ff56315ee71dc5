"""`edge-emotion daemon`"""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import Any

import click

from edge_emotion.cli.locking import lock_command
from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.cli.reply_options import with_reply_settings
from edge_emotion.errors import SettingsError
from edge_emotion.outputs.escaping import printable
from edge_emotion.privacy.policy import check_sources
from edge_emotion.settings import SETTINGS, Settings
from edge_emotion.settings.loading import read_settings_file


@click.command()
@click.option("--check", is_flag=True, help="Only verify the settings, phrases and models, and exit with 0 or 1.")
@setting_options(*SETTINGS)
def daemon(config: str | None, check: bool, **flags: Any) -> None:
    """Serve events on a Unix socket, for months. SIGHUP reloads the settings file.

    \b
    edge-emotion daemon --socket events.sock --camera 0
    edge-emotion daemon --socket events.sock --camera 0 --respond
    edge-emotion daemon --socket events.sock --demo --loop
    edge-emotion daemon --config settings.toml --check
    """
    if check:
        _check(config, flags)
        return

    from edge_emotion.daemon.signals import Signals

    signals = Signals()

    from edge_emotion.api.streaming import open_loop
    from edge_emotion.daemon.configuration import Configuration, Origin
    from edge_emotion.daemon.daemon import Daemon
    from edge_emotion.daemon.event_log import EventLog
    from edge_emotion.daemon.fingerprint import describe_device
    from edge_emotion.daemon.last_good import LastGood
    from edge_emotion.daemon.listener import Listener
    from edge_emotion.daemon.log_folder import prepare_folder
    from edge_emotion.daemon.pause_marker import PauseMarker
    from edge_emotion.daemon.systemd.notify import Notifier
    from edge_emotion.daemon.systemd.starting import giving_up_on_lasting_faults

    merge = partial(_merge, config, flags)

    def load() -> Configuration:
        file_values = read_settings_file(config)
        settings = merge(file_values)
        return Configuration(settings, Origin.of(settings, file_values))

    with ExitStack() as stack:
        other_source = flags["models"] or flags["adaptation"] or flags["phrases"]
        last_good = stack.enter_context(closing(LastGood(config, other_source)))
        with giving_up_on_lasting_faults():
            configuration, rejection = last_good.for_start(load, merge)
        settings = configuration.settings
        Notifier().expect_loading(settings.backend)
        listener = stack.enter_context(closing(Listener(str(settings.socket), settings.socket_group)))
        if settings.log_dir:
            prepare_folder(settings.log_dir, settings.socket_group)
        marker = PauseMarker(settings)
        with giving_up_on_lasting_faults():
            privacy = lock_command(
                settings, settings.live, settings.socket, settings.log_dir, settings.respond, marker.path
            )
            loop = stack.enter_context(closing(open_loop(settings, own_process=True, require_input=False)))
        log = stack.enter_context(closing(EventLog(settings, describe_device(settings)))) if settings.log_dir else None
        Daemon(loop, listener, log, marker, configuration, load, last_good).run(privacy, signals, rejection)


def _merge(config: str | None, flags: Mapping[str, Any], file_values: Mapping[str, Any]) -> Settings:
    from edge_emotion.daemon.listener import default_socket

    settings = with_reply_settings(settings_from(config, dict(flags), file_values=file_values), flags)
    check_sources(settings)
    # Clients come and go on the wall clock, so a recording keeps its own pace unless told not to.
    return replace(settings, realtime=settings.realtime is not False, socket=settings.socket or default_socket())


def _check(config: str | None, flags: Mapping[str, Any]) -> None:
    from edge_emotion.daemon.checking import check_start
    from edge_emotion.daemon.fingerprint import fingerprint
    from edge_emotion.replies.writing.phrases import load_phrases

    try:
        settings = _merge(config, flags, read_settings_file(config))
        if settings.phrases:  # Even if nothing is answered yet.
            load_phrases(settings.phrases, settings.crisis_message)
        check_start(settings)
    except SettingsError as error:  # Elsewhere this is a usage error, with status 2.
        raise click.ClickException(printable(str(error))) from None
    click.echo(f"The settings, phrases and models are good. Their fingerprint is {fingerprint(settings)}.")
