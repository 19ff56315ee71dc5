"""One JSON object a line, on standard output."""

import json
import sys
from collections.abc import Mapping
from typing import Any


def write_line(values: Mapping[str, Any]) -> None:
    sys.stdout.write(json.dumps(values, allow_nan=False) + "\n")
    sys.stdout.flush()
