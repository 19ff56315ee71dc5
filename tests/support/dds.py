"""A DDS subscriber on loopback. It takes each sample as bytes, which rosbags decodes from ROS's own definitions."""

import random
import socket
from contextlib import ExitStack, suppress
from dataclasses import dataclass

import pytest

pytest.importorskip("cyclonedds")
pytest.importorskip("rosbags")
from cyclonedds.builtin import BuiltinDataReader, BuiltinTopicDcpsPublication
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.idl import make_idl_struct, types
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

ROS = get_typestore(Stores.ROS2_JAZZY)
for name, fields in {
    "IdsList": "string[] ids",
    "Expression": "string expression, float32 valence, float32 arousal, float32 confidence",
    "NormalizedRegionOfInterest2D": "float32 xmin, float32 ymin, float32 xmax, float32 ymax, float32 c",
}.items():
    ROS.register(get_types_from_msg(f"std_msgs/Header header, {fields}".replace(", ", "\n"), f"hri_msgs/msg/{name}"))


def dds_type(kind):
    """What DDS must be told of a ROS type, to make the match."""

    def member(node, detail):
        if node.name == "SEQUENCE":
            return types.sequence[member(*detail[0])]
        if node.name == "NAME":
            return dds_type(detail)
        return {"string": str, "bool": bool}.get(detail[0]) or getattr(types, detail[0])

    package, _, name = kind.split("/")
    members = {field: member(*description) for field, description in ROS.fielddefs[kind][1]}
    return make_idl_struct(name, f"{package}::msg::dds_::{name}_", members)


def free_domain():
    """One whose ports nobody on this machine has."""
    while True:
        domain = random.SystemRandom().randrange(20, 100)
        with suppress(OSError), ExitStack() as stack:
            for port in range(7400 + 250 * domain, 7400 + 250 * domain + 80):
                stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port))
            return domain


class RosListener:
    def __init__(self, domain, config=None):
        from edge_emotion.clients.ros2.discovery import Discovery

        self._domain, self._participant = Domain(domain, config or Discovery().dds_config()), DomainParticipant(domain)
        self._publications = BuiltinDataReader(self._participant, BuiltinTopicDcpsPublication)

    def publishers(self):
        """By topic, those that are there now."""
        found = self._publications.read(1000)
        return {each.topic_name: each for each in found if each.sample_info.instance_state == 16}

    def subscribe(self, topic, kind):
        """Returns a function that gives the messages since its last call."""
        raw = dds_type(kind)
        raw.deserialize = lambda data, **_: Received(ROS.deserialize_cdr(bytes(data), kind))
        qos = Qos(
            Policy.Reliability.Reliable(0),
            Policy.History.KeepLast(100),
            Policy.DataRepresentation(use_cdrv0_representation=True),
        )
        reader = DataReader(self._participant, Topic(self._participant, f"rt{topic}", raw), qos)
        return lambda: [each.message for each in reader.take(100) if isinstance(each, Received)]


@dataclass
class Received:
    message: object
