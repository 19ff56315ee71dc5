"""`edge-emotion daemon`"""

from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

import click

from edge_emotion.cli.locking import lock_command
from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.cli.reply_options import with_reply_settings
from edge_emotion.privacy.policy import check_sources
from edge_emotion.settings import SETTINGS, Settings


@click.command()
@setting_options(*SETTINGS)
def daemon(config: str | None, **flags: Any) -> None:
    """Serve events on a Unix socket, for months. SIGHUP reloads the settings file.

    \b
    edge-emotion daemon --socket events.sock --camera 0
    edge-emotion daemon --socket events.sock --camera 0 --respond
    edge-emotion daemon --socket events.sock --demo --loop
    """
    from edge_emotion.daemon.signals import Signals

    signals = Signals()

    from edge_emotion.api.streaming import open_loop
    from edge_emotion.daemon.daemon import Daemon
    from edge_emotion.daemon.event_log import EventLog
    from edge_emotion.daemon.fingerprint import describe_device
    from edge_emotion.daemon.listener import Listener, default_socket
    from edge_emotion.daemon.log_folder import prepare_folder
    from edge_emotion.daemon.pause_marker import PauseMarker
    from edge_emotion.daemon.systemd.notify import Notifier
    from edge_emotion.daemon.systemd.starting import giving_up_on_lasting_faults

    def load() -> Settings:
        settings = with_reply_settings(settings_from(config, dict(flags)), flags)
        check_sources(settings)
        # Clients come and go on the wall clock, so a recording keeps its own pace unless told not to.
        return replace(settings, realtime=settings.realtime is not False, socket=settings.socket or default_socket())

    with giving_up_on_lasting_faults():
        settings = load()
    Notifier().expect_loading(settings.backend)
    with ExitStack() as stack:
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
        Daemon(loop, listener, log, marker, load).run(privacy, signals)
