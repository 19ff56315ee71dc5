"""Who can find the ROS 2 bridge: `--network` and ROS's own variables, as a configuration of Cyclone DDS."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from edge_emotion.errors import SettingsError

VARIABLES = ("ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS", "CYCLONEDDS_URI")
RANGES = ("OFF", "LOCALHOST", "SUBNET", "SYSTEM_DEFAULT")
_PEER = re.compile(r"[\w.:\[\]-]+", re.ASCII)
_SHORT_GOODBYE = "<Internal><WriterLingerDuration>200ms</WriterLingerDuration></Internal>"
"""By default, a subscriber that has crashed holds up our exit for seconds."""
_ONLY_LOOPBACK = '<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces></General>'
_NO_MULTICAST = "<General><AllowMulticast>false</AllowMulticast></General>"


@dataclass(frozen=True)
class Discovery:
    """The bridge's discovery range. The default is this machine alone."""

    range: str = "LOCALHOST"
    """OFF, LOCALHOST or SUBNET."""
    peers: tuple[str, ...] = ()
    """Hosts that are called directly, whatever the range."""
    site_config: str = ""
    """CYCLONEDDS_URI. Cyclone DDS adds up the interfaces and peers of all its configurations, so only SUBNET has it."""
    notes: tuple[str, ...] = ()
    """A sentence for each request that is not followed."""

    @property
    def audience(self) -> str:
        within_range = {
            "OFF": "nobody, as discovery is off",
            "LOCALHOST": "this machine",
            "SUBNET": "the local network",
        }
        return " and ".join((within_range[self.range], *self.peers))

    def dds_config(self) -> str:
        parts = [_SHORT_GOODBYE]
        if self.range == "OFF":
            # Participants ignore one whose tag differs from theirs.
            parts += [_ONLY_LOOPBACK, _NO_MULTICAST, f"<Discovery><Tag>{secrets.token_hex()}</Tag></Discovery>"]
        elif self.range == "LOCALHOST":
            parts += [_NO_MULTICAST, _calling(("127.0.0.1", *self.peers))]
            parts += [] if self.peers else [_ONLY_LOOPBACK]
        elif self.peers:
            parts.append(_calling(self.peers))
        return ",".join(filter(None, [*parts, self.site_config]))


def _calling(hosts: tuple[str, ...]) -> str:
    """A node that announces itself only by multicast may not be heard, so we keep calling until it answers."""
    from importlib.metadata import version  # It is slow to load, and `service` imports this file.

    for_ever = "" if version("cyclonedds").startswith("0.") else 'PruneDelay="inf"'
    peers = "".join(f'<Peer address="{host}" {for_ever}/>' for host in hosts)
    return (
        "<Discovery><ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>"
        f"<Peers>{peers}</Peers><SPDPInterval>1s</SPDPInterval></Discovery>"
    )


def discovery_for(network: bool, environment: Mapping[str, str]) -> Discovery:
    """ROS's variables can narrow the range. Only `network` can widen it past this machine."""
    asked = environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "").strip().upper() or "SUBNET"
    if asked not in RANGES:
        raise SettingsError(f"ROS_AUTOMATIC_DISCOVERY_RANGE is {asked!r}. Set it to one of {', '.join(RANGES)}.")
    peers = tuple(filter(None, map(str.strip, environment.get("ROS_STATIC_PEERS", "").split(";"))))
    site_config = environment.get("CYCLONEDDS_URI", "")
    if asked == "OFF":
        return Discovery("OFF")
    if not network or environment.get("ROS_LOCALHOST_ONLY") == "1":
        remedy = "Unset ROS_LOCALHOST_ONLY" if network else "Add --network"
        wider = (("--network", network), ("ROS_STATIC_PEERS", peers), ("CYCLONEDDS_URI", site_config))
        note = "{} is ignored, so that nothing leaves this machine. {} to use it."
        return Discovery(notes=tuple(note.format(name, remedy) for name, given in wider if given))
    for peer in peers:
        if not _PEER.fullmatch(peer):
            raise SettingsError(f"ROS_STATIC_PEERS has {peer!r}. Give host names or addresses, with ; between them.")
    if asked == "LOCALHOST":
        notes = ("CYCLONEDDS_URI is ignored, as the discovery range is LOCALHOST.",) if site_config else ()
        return Discovery("LOCALHOST", peers, notes=notes)
    return Discovery("SUBNET", peers, site_config)
