import json
import math
import os
import time

import pytest

from edge_emotion import Head
from edge_emotion.clients.state import DaemonState
from tests.support.bridges import bridge
from tests.support.daemon import daemon
from tests.support.dds import ROS, RosListener, free_domain
from tests.support.lines import link, person, reading
from tests.support.results import wait_for

IDS, EXPRESSION, REGION = (f"hri_msgs/msg/{name}" for name in ("IdsList", "Expression", "NormalizedRegionOfInterest2D"))


def first(take, wanted=lambda message: True):
    return wait_for(lambda: next(filter(wanted, take()), None))


def test_a_subscriber_decodes_the_topics_and_they_go_with_the_person(tmp_path):
    domain = free_domain()
    # The bridge could not start if it asked for this interface.
    elsewhere = '<General><Interfaces><NetworkInterface name="absent0"/></Interfaces></General>'
    env = {**os.environ, "ROS_DOMAIN_ID": str(domain), "CYCLONEDDS_URI": elsewhere}
    with bridge("ros2", tmp_path / "s", "--frame-id", "head", env=env) as process:
        ros = RosListener(domain)
        faces, voices = (ros.subscribe(f"/humans/{kind}/tracked", IDS) for kind in ("faces", "voices"))
        assert first(faces).ids == []
        with daemon("--demo", "--loop", path=tmp_path / "s") as served:
            (name,) = first(faces, lambda message: message.ids).ids
            shown = first(ros.subscribe(f"/humans/faces/{name}/expression", EXPRESSION))
            assert shown.expression in ("neutral", "angry", "sad", "happy", "surprised", "disgusted", "scared")
            assert (0 < shown.confidence <= 1, shown.header.frame_id) == (True, "head")
            assert shown.header.stamp.sec == pytest.approx(time.time(), abs=100)
            region = first(ros.subscribe(f"/humans/faces/{name}/roi", REGION))
            assert 0 < region.xmin < 0.5 < region.xmax < 1
            voice = first(voices, lambda message: message.ids).ids[0]
            first(
                ros.subscribe(f"/humans/voices/{voice}/is_speaking", "std_msgs/msg/Bool"), lambda message: message.data
            )
            head = first(ros.subscribe(f"/humans/faces/{name}/head_rpy", "geometry_msgs/msg/Vector3Stamped"))
            assert 0 < math.hypot(head.vector.x, head.vector.y, head.vector.z) < 0.5
            first(ros.subscribe(f"/humans/faces/{name}/is_facing", "std_msgs/msg/Bool"), lambda message: message.data)
            for publisher in ros.publishers().values():
                kind = publisher.type_name.replace("::dds_", "").replace("::", "/").removesuffix("_")
                assert f"typehash={ROS.hash_rihs01(kind)};" in str(publisher.qos)
            events = ros.subscribe("/edge_emotion/events", "std_msgs/msg/String")
            client = served.connect()

            def visit_ended():
                client.ask("pause")
                client.ask("resume")
                client.until(lambda event: event["type"] == "enter")
                return [event for message in events() if (event := json.loads(message.data))["type"] == "visit"]

            wait_for(visit_ended)
            served.kill()
            served.wait()
        first(faces, lambda message: not message.ids)
        wait_for(lambda: set(ros.publishers()) == {"rt/humans/faces/tracked", "rt/humans/voices/tracked"})
        with daemon("--demo", "--loop", "--privacy", "aggregate", path=tmp_path / "s"):
            wait_for(lambda: "aggregate" in process.said())
            faces()
            assert first(faces).ids == []
    wait_for(lambda: not ros.publishers())


def test_labels_take_their_ros_names_and_no_label_is_no_message():
    from edge_emotion.clients.ros2.bridge import messages_of

    daemon_state = DaemonState()
    daemon_state.take(link())
    daemon_state.take(
        reading(person("p1", "fear", (-0.1, 0.5, 0.3, 0.6)), person("p2", None), person("p3", "disgust", None, True))
    )
    messages = {topic.removeprefix("/humans/"): message for topic, message in messages_of(daemon_state, None).items()}
    assert (messages["faces/tracked"].ids, messages["voices/tracked"].ids) == (["p1", "p2"], ["p3"])
    assert [messages[f"{each}/expression"].expression for each in ("faces/p1", "voices/p3")] == ["scared", "disgusted"]
    assert messages["faces/p2/expression"] is None
    assert (messages["faces/p1/roi"].xmin, messages["faces/p1/roi"].ymax) == (0, 1)


def test_the_head_is_in_radians_on_ros_axes_and_a_mood_is_a_flag():
    from edge_emotion.clients.ros2.bridge import messages_of

    daemon_state = DaemonState()
    people = reading(person("p1", head=Head(yaw=90.0, pitch=45.0, roll=18.0), facing=False, upset=True), person("p2"))
    for line in (link(), people):
        daemon_state.take(line)
    messages = {topic.removeprefix("/humans/faces/"): each for topic, each in messages_of(daemon_state, None).items()}
    vector = messages["p1/head_rpy"].vector
    assert (vector.x, vector.y, vector.z) == pytest.approx((math.pi / 10, -math.pi / 4, math.pi / 2))
    assert [messages[topic].data for topic in ("p1/is_facing", "p1/is_upset", "p2/is_upset")] == [False, True, False]
