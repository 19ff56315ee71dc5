"""The real tracker and privacy filter, on scripted model output."""

from edge_emotion import Reading
from edge_emotion.privacy.filter import PrivacyFilter
from edge_emotion.settings import Settings
from edge_emotion.tracking.tracker import Tracker
from tests.support import script


class Kiosk:
    def __init__(self, privacy="aggregate", bucket_seconds=3600, min_visitors=3, **settings):
        self.settings = Settings(privacy=privacy, bucket_seconds=bucket_seconds, min_visitors=min_visitors, **settings)
        self.tracker = Tracker(self.settings)
        self.filter = PrivacyFilter(self.settings, lambda box: True)
        self.ears = script.Ears(self.tracker)
        self.tick = 0
        self.events = []

    def play(self, seconds, *places, label="neutral", camera=True, voice=False):
        for _ in range(round(10 * seconds)):
            time = self.tick / 10
            self.tick += 1
            if camera:
                self.filter.see_picture(time)
                self.tracker.see(time, [script.face(x, script.evidence(label)) for x in places])
            self.ears.hear(time, script.speech(time) if voice else None)
            events, people = self.tracker.update(time)
            self.events += self.filter.apply([*events, Reading(time, 0.0, people, None, None, 0)])

    def pause(self, seconds):
        time = max(self.tick - 1, 0) / 10
        self.filter.interrupt(time)
        self.events += self.filter.apply(self.tracker.close(time))
        for _ in range(round(10 * seconds)):
            self.events += self.filter.advance_paused(self.tick / 10)
            self.tick += 1

    def reload(self):
        self.pause(0)
        old = self.filter
        self.filter = PrivacyFilter(self.settings, lambda box: True)
        self.events += self.filter.take_over(old)

    def close(self):
        self.pause(0)
        return self.events + self.filter.close()
