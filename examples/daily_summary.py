"""One line for each day, from the log of a daemon that lets out only aggregates.

edge-emotion daemon --privacy aggregate --log-dir logs
python examples/daily_summary.py logs
"""

import json
import sys
from collections import defaultdict
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from edge_emotion import LABELS

folder = Path(sys.argv[1] if sys.argv[1:] else "logs")
days: dict[date, list[dict[str, Any]]] = defaultdict(list)
for file in folder.glob("events-*.jsonl"):
    # The last piece is empty, or a line that is still being written.
    for event in map(json.loads, file.read_text("utf-8").split("\n")[:-1]):
        if event["type"] == "aggregate":
            end = datetime.fromisoformat(event["at"].replace("Z", "+00:00")).astimezone()
            middle = end - timedelta(seconds=(event["time"] - event["start"]) / 2)
            days[middle.date()].append(event)
if not days:
    sys.exit(f"There are no aggregates in {folder}. Give the log_dir of a daemon with --privacy aggregate.")

for day, buckets in sorted(days.items()):
    # A bucket with too few visitors is held back, so the count is a floor.
    told = [bucket for bucket in buckets if bucket["visitors"]]
    visits = sum(bucket["visitors"] for bucket in told)
    totals = {label: sum(bucket["shares"][label] * bucket["visitors"] for bucket in told) for label in LABELS}
    shares = "".join(f", {total / visits:.0%} {label}" for label, total in totals.items() if total)
    print(f"{day}: {visits} visits{shares} ({len(buckets) - len(told)} of {len(buckets)} buckets held back)")
