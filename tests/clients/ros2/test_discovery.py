"""Who hears the bridge. The two machines are network namespaces that the test makes, joined by nothing but a cable."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from edge_emotion.clients.ros2.discovery import discovery_for
from edge_emotion.errors import SettingsError
from tests.support.bridges import program
from tests.support.results import run

pytest.importorskip("cyclonedds")

ROBOT = "192.0.2.1"
LAPTOP = "192.0.2.2"
RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
PEERS = "ROS_STATIC_PEERS"
CASES = [
    # --network, the environment, and whether the robot itself and the laptop hear it.
    (False, {}, True, False),
    (False, {RANGE: "SUBNET", PEERS: LAPTOP}, True, False),
    (False, {RANGE: "OFF"}, False, False),
    (True, {}, True, True),
    (True, {"ROS_LOCALHOST_ONLY": "1", PEERS: LAPTOP}, True, False),
    (True, {RANGE: "LOCALHOST"}, True, False),
    (True, {RANGE: "LOCALHOST", PEERS: f"192.0.2.9; {LAPTOP}"}, True, True),
    (True, {RANGE: "LOCALHOST", PEERS: "192.0.2.9"}, True, False),
    (True, {RANGE: "OFF", PEERS: LAPTOP}, False, False),
]
"""Each has the domain of its place in this list."""
BRIDGES = """
import json, sys, time
from edge_emotion.clients.ros2.bridge import Ros2Bridge
from edge_emotion.clients.ros2.discovery import discovery_for
from edge_emotion.clients.state import DaemonState
cases = enumerate(json.loads(sys.argv[1]))
bridges = [Ros2Bridge(DaemonState(), domain, discovery_for(*case[:2]), "camera") for domain, case in cases]
while True:
    for bridge in bridges:
        bridge.tick()
    time.sleep(0.1)
"""
LISTENERS = '''
import json, os, sys, time
from tests.support.dds import RosListener
expected = json.loads(sys.argv[1])
as_a_node = """<Discovery><ParticipantIndex>auto</ParticipantIndex></Discovery>,
<General><Interfaces><NetworkInterface name="eth0"/><NetworkInterface name="lo"/></Interfaces></General>"""
listeners = [RosListener(domain, as_a_node) for domain in range(len(expected))]
heard = lambda: [bool(each.publishers()) for each in listeners]
deadline = time.monotonic() + 60
while any(wanted > got for wanted, got in zip(expected, heard())) and time.monotonic() < deadline:
    time.sleep(0.1)
time.sleep(2)  # Two more rounds of announcements, for a bridge that should stay unheard.
print(json.dumps(heard()), flush=True)
os._exit(0)
'''


@pytest.fixture
def machines():
    """Two functions that each start a command on one machine."""
    if subprocess.run([program("unshare"), "--map-root-user", "--net", "true"]).returncode:
        pytest.skip("needs network namespaces")
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            return process

        def machine(*unshare):
            holder = start(*unshare, "--net", "sh", "-c", "echo ready; exec sleep 600")
            assert holder.stdout.readline() == "ready\n"
            return ("nsenter", "--target", str(holder.pid), "--user", "--net", "--preserve-credentials")

        robot = machine("unshare", "--map-root-user")
        laptop = machine(*robot, "unshare")
        cable = ["link", "add", "eth0", "type", "veth", "peer", "name", "eth0", "netns", laptop[2]]
        subprocess.run([*robot, program("ip"), *cable], check=True)
        for enter, address in ((robot, ROBOT), (laptop, LAPTOP)):
            setup = f"link set lo up\naddress add {address}/24 dev eth0\nlink set eth0 up\n"
            subprocess.run([*enter, program("ip"), "-batch", "-"], input=setup, text=True, check=True)
        yield [lambda *command, enter=enter: start(*enter, *command) for enter in (robot, laptop)]


def test_another_machine_hears_it_only_with_network_and_as_far_as_ros_variables_allow(machines):
    on_robot, on_laptop = machines
    expected = [[case[2] for case in CASES], [case[3] for case in CASES]]
    on_robot(sys.executable, "-c", BRIDGES, json.dumps(CASES))
    listeners = [
        start(sys.executable, "-c", LISTENERS, json.dumps(heard))
        for start, heard in zip((on_robot, on_laptop), expected, strict=True)
    ]
    assert [json.loads(each.stdout.readline()) for each in listeners] == expected


def test_what_would_reach_other_machines_is_named_when_it_is_ignored():
    environment = {PEERS: LAPTOP, "CYCLONEDDS_URI": "file://site.xml"}
    local = discovery_for(False, environment)
    assert [note.split()[0] for note in local.notes] == [PEERS, "CYCLONEDDS_URI"]
    assert "site.xml" not in local.dds_config()
    assert "site.xml" in discovery_for(True, environment).dds_config()


@pytest.mark.parametrize("environment", [{RANGE: "LOCAL"}, {PEERS: "a, b"}, {PEERS: 'a"/><Peer address="b'}])
def test_a_variable_that_makes_no_sense_is_refused_by_name(environment):
    with pytest.raises(SettingsError, match=next(iter(environment))):
        discovery_for(True, environment)


def test_a_unit_stays_on_this_machine_unless_asked_and_keeps_the_shells_limits():
    limits = {"ROS_LOCALHOST_ONLY": "1", PEERS: "a;b"}
    local = run("service", "add", "ros2", "--dry-run").stdout
    wide = run("service", "add", "ros2", "--dry-run", "--network", env=os.environ | limits).stdout
    assert ("IPAddressDeny=any" in local, "IPAddressDeny=any" in wide) == (True, False)
    assert "Environment=ROS_LOCALHOST_ONLY=1" in wide
    assert 'Environment="ROS_STATIC_PEERS=a;b"' in wide
