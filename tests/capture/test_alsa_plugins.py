"""The real PortAudio and ALSA, with the plug-ins of libasound2-plugins."""

import json
import subprocess
import sys

import pytest

from tests.support.devices import virtual_microphone

FIND_A_MICROPHONE = """
import json, sys
from pathlib import Path
from edge_emotion.capture.microphone.finder import MicrophoneFinder, list_microphones

finder = MicrophoneFinder(True, rescan=True, records_only=sys.argv[1] == "True")
for _ in range(2):
    finder.look_again()
    finder.find()
print(json.dumps([list_microphones(), "libavcodec" in Path("/proc/self/maps").read_text()]))
"""


@pytest.mark.slow
def test_a_process_that_only_records_finds_the_same_microphones_without_loading_ffmpeg():
    with virtual_microphone() as server:

        def find(records_only):
            command = [sys.executable, "-c", FIND_A_MICROPHONE, str(records_only)]
            return json.loads(subprocess.run(command, env=server.env, capture_output=True, check=True).stdout)

        microphones, has_ffmpeg = find(records_only=False)
        assert has_ffmpeg
        assert find(records_only=True) == [microphones, False]
