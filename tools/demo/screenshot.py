"""python -m tools.demo.screenshot: the walk-throughs' picture, which is the live view of a real run of the demo."""

import io
import re
from pathlib import Path

from rich.console import Console

from edge_emotion import stream
from edge_emotion.outputs.terminal import LiveView

FILE, SECONDS = Path("docs/demo.svg"), 6.4

if __name__ == "__main__":
    view, console = LiveView(), Console(file=io.StringIO(), record=True, width=76, height=24)
    with stream(demo=True, realtime=True) as events:
        for event in events:
            view.take(event)
            if event.type == "reading" and event.time >= SECONDS:
                break
    console.print(view)
    picture = console.export_svg(title="edge-emotion stream --demo")
    # Without its web fonts, the picture fetches nothing.
    FILE.write_text(re.sub(r"@font-face {.*?}", "", picture, flags=re.DOTALL), "utf-8")
