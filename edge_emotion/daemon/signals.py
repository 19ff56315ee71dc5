"""Signals, noted as they come and acted on between steps."""

import signal
from collections import deque

MEANINGS = {"SIGTERM": "stop", "SIGINT": "stop", "SIGHUP": "reload", "SIGUSR1": "pause", "SIGUSR2": "resume"}


class Signals:
    """Installs the handlers. The daemon reads `stop` and `orders`."""

    def __init__(self) -> None:
        self.stop = False
        self.orders: deque[str] = deque(maxlen=16)
        for name in MEANINGS:
            signal.signal(signal.Signals[name], self._note)

    def _note(self, number: int, _: object) -> None:
        meaning = MEANINGS[signal.Signals(number).name]
        if meaning == "stop":
            self.stop = True
        else:
            self.orders.append(meaning)
