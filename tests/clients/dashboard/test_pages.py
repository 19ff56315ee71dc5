"""The pages in Chromium. They share one browser, and one file: Playwright holds the event loop while it is open."""

import csv
import signal
import time
from itertools import combinations

import cv2
import numpy as np
import pytest

from edge_emotion import Aggregate, Attention, Gesture, Mood, Sound, Status, Visit, analyze
from edge_emotion.errors import ServiceError
from edge_emotion.events import LABELS
from tests.support.daemon import daemon
from tests.support.dashboard import chromium, connected, dashboard_command, person, reading, scripted_dashboard, setup
from tests.support.logs import device_log, run_of, uptime
from tests.support.logs import visit as logged_visit
from tests.support.media import write_sound, write_video
from tests.support.pulled import store_with
from tests.support.results import wait_for

MARKUP = "<img src=x onerror=alert(1)>"
DEMO = ("--demo", "--loop", "--backend", "onnxruntime")

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """An error in a script, or anything that the security policy had to stop, fails the test."""
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Policy" in message.text and faults.append(message.text))
        page.set_default_timeout(60_000)
        yield page
    assert not faults


@pytest.fixture
def server():
    with scripted_dashboard() as running:
        running.tell(connected(), Status(0, "privacy", "ok", "No network."))
        yield running


def visit(page, server, path=""):
    """The page's clock stands still, so that a reading does not go stale on a slow machine."""
    page.add_init_script("window.now = 0; performance.now = () => window.now")
    page.goto(server.url + path)
    wait_for(lambda: server.broadcaster.viewers)


def shows(page, selector, text):
    wait_for(lambda: any(text in each for each in page.locator(f"{selector}:visible").all_inner_texts()))


def rectangles(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map((each) => each.getBoundingClientRect().toJSON())")


def is_within(inner, outer):
    starts_inside = all(inner[side] >= outer[side] - 0.5 for side in ("left", "top"))
    return starts_inside and all(inner[side] <= outer[side] + 0.5 for side in ("right", "bottom"))


def overlap(one, other):
    return all(one[a] < other[b] and other[a] < one[b] for a, b in [("left", "right"), ("top", "bottom")])


def test_it_shows_a_real_daemon_pauses_it_by_keyboard_and_outlasts_it(page, tmp_path):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    with dashboard_command(tmp_path / "s") as board:
        page.goto(board.url)
        shows(page, "#condition", "Daemon lost")
        shows(page, "#notes code", "edge-emotion daemon")
        assert "`" not in page.inner_text("#notes") and board.said().splitlines()[1].startswith("Waiting for")
        with daemon(*DEMO, "--explain", path=tmp_path / "s") as process:
            for selector, text in [("#boxes li", "p1"), ("tbody", "%"), (".channels", "weight"), ("#lanes", "p1")]:
                shows(page, selector, text)
            shows(page, ".explanation", ": ")
            shows(page, "#health", "frames a second")
            shows(page, "#privacy-panel", "no network")
            for key in ("Tab", "Tab", "Tab", "Enter"):
                page.keyboard.press(key)
            shows(page, "#stage", "Paused")
            assert process.connect().ask("status")["state"] == "paused" and "p1" not in page.inner_text("main")
            page.wait_for_selector("#pause:text-is('Resume')")
            page.keyboard.press("Space")
            shows(page, "#boxes li", "p")
            shows(page, ".pose", "Head ")
            process.send_signal(signal.SIGSTOP)
            page.get_by_role("button", name="Pause").click()
            shows(page, "#notes", "It may still pause")
            shows(page, "#condition", "Daemon not answering")
            assert not page.locator("#boxes li, #people > *, #lanes li").count() and "ago" not in page.inner_text(
                "#news"
            )
            process.send_signal(signal.SIGCONT)
            shows(page, "#condition", "Paused")
            assert "Could not" not in page.inner_text("#notes")
        shows(page, "#stage", "Daemon lost")
        assert not page.locator("#boxes li, #people > *, #lanes li").count()
    shows(page, "#condition", "unreachable")
    assert all(url.startswith(board.url) for url in asked)


def test_it_says_why_there_is_nothing_to_show(page, server):
    visit(page, server)
    shows(page, "#stage", "Waiting for readings")
    unlabelled = person(label=None, confidence=None, reason="low_quality")
    for event, selector, text in [
        (reading(), "#stage", "Nobody in view"),
        (reading(person(box=None), frame_rate=None), "#stage", "heard, not seen"),
        (reading(unlabelled), "#people", "too small"),
        (reading({**unlabelled, "reason": "new_one", "scores": None, "face": None}), "#people", "New one."),
        (reading(), "#count", "nobody"),
        (Status(1, "camera", "frozen", "Plug it in again."), "#stage", "The picture is frozen"),
        (Status(1, "privacy", "open", "Nothing holds."), "#privacy-panel", "Not locked down"),
    ]:
        server.tell(event)
        shows(page, selector, text)
    shows(page, "#notes", "Plug it in again.")
    page.evaluate("window.now += 3500")
    shows(page, "#condition", "Waiting for readings")


def test_a_box_is_where_the_face_is_and_text_from_events_stays_text(page, server):
    visit(page, server)
    cues = [{"channel": "face", "name": "n", "text": MARKUP, "value": None}]
    one = person(box=[0.5, 0.25, 0.25, 0.5], explanation=MARKUP, cues=cues, conflict=True)
    said = {"type": "transcript", "time": 1, "id": "p1", "text": MARKUP}
    server.tell(reading(one), said, {"type": "newer"}, Status(1, "log", "failed", MARKUP * 2000))
    for selector in (".explanation", ".cues", ".said", "#news", "#notes"):
        shows(page, selector, MARKUP)
    assert page.locator("main img").count() == 0 and page.locator(".conflict").is_visible()
    stage, box = (page.locator(selector).bounding_box() for selector in ("#stage", "#boxes li"))
    place = [(box["x"] - stage["x"]) / stage["width"], box["height"] / stage["height"]]
    assert place == pytest.approx([0.5, 0.5], abs=0.01)
    assert page.get_by_role("img", name="p1: valence +0.").count() == 1


def test_a_crowd_fits_a_small_phone_and_a_held_view_keeps_still_until_a_pause(page, server):
    page.set_viewport_size({"width": 320, "height": 600})
    visit(page, server)
    crowd = [person(LABELS[n % 7], id=f"p{100 + n}", box=[n / 8, 0.3, 0.1, 0.2], speaking=True) for n in range(8)]
    server.tell(reading(*crowd))
    shows(page, "#count", "8 people")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for boxes in ([[n / 8, 0.3, 0.1, 0.2] for n in range(8)], [[0.7 + n / 50, 0.02, 0.15, 0.2] for n in range(8)]):
        server.tell(
            reading(*({**one, "box": box} for one, box in zip(crowd, boxes, strict=True)), time=boxes[0][0] + 1)
        )
        page.wait_for_selector(f"body[data-time='{boxes[0][0] + 1:g}']")
        for selector, within in [(".tag", "#stage"), ("#points text", "#plot")]:
            places = rectangles(page, selector)
            assert len(places) == 8 and all(is_within(place, rectangles(page, within)[0]) for place in places)
            assert not any(overlap(*pair) for pair in combinations(places, 2))
    page.locator("summary").last.press("Enter")
    shows(page, "details:last-child", "valence")
    page.get_by_role("button", name="Hold view").click()
    server.tell(reading(time=2), Status(2, "board", "hot", "Hot."))
    shows(page, "#notes", "Hot.")
    assert page.inner_text("#count") == "8 people"
    server.tell(Status(2, "stream", "paused", "Paused."))
    wait_for(lambda: "p100" not in page.inner_text("main"))


def five_people():
    """One is upset behind a smile, and one is upset and only heard."""
    return [
        person("neutral", id="p1", box=[0.05, 0.3, 0.16, 0.26], facing=True),
        person("happy", id="p2", box=[0.3, 0.25, 0.16, 0.26], facing=False),
        person("happy", id="p3", box=[0.52, 0.32, 0.18, 0.3], facing=True, speaking=True, upset=True),
        person("sad", id="p4", box=[0.78, 0.28, 0.14, 0.22], facing=False),
        person("angry", id="p5", box=None, face=None, facing=None, upset=True),
    ]


@pytest.mark.parametrize(("width", "height", "parts"), [(1280, 800, "summary, .tag, #unseen"), (360, 640, ".tag")])
def test_who_is_upset_and_who_faces_the_device_shows_without_scrolling(page, server, width, height, parts):
    page.set_viewport_size({"width": width, "height": height})
    visit(page, server)
    for count in (1, 5):
        server.tell(reading(*five_people()[:count]))
        shows(page, "#count", str(count))
    assert page.locator("#glance dd").all_inner_texts() == ["p3, p5 (heard, not seen)", "p1, p3", "p3"]
    assert page.inner_text("#boxes [data-key=p3]").split() == ["p3", "happy", "upset", "facing", "speaking"]
    screen = {"left": 0, "top": 0, "right": width, "bottom": height}
    assert all(is_within(part, screen) for part in rectangles(page, f"#glance, {parts}"))
    colours = "all => all.map((each) => getComputedStyle(each).backgroundColor)"
    _, happy, upset_with_a_smile, _, upset_unseen = page.eval_on_selector_all(".tag, #unseen li", colours)
    assert happy != upset_with_a_smile == upset_unseen


def test_a_file_with_no_sound_or_no_picture_claims_only_what_it_could_find(page, server):
    visit(page, server)
    for absent, count in [("level_db", "nobody seen"), ("frame_rate", "nobody heard")]:
        server.tell({**reading(), absent: None})
        page.wait_for_selector(f"#count:text-is('{count}')")


def test_a_poster_is_drawn_and_not_counted(page, server):
    visit(page, server)
    server.tell(reading(person(facing=True, scenery=True), person(id="p2", facing=True)))
    shows(page, "#count", "1 person")
    shows(page, "#boxes [data-key=p1]", "scenery")
    assert page.inner_text("#glance [data-doing=facing] dd") == "p2"


def test_the_avatar_greets_a_visitor_who_comes_and_not_one_who_goes(page, server):
    visit(page, server, "kiosk")
    unread = {"label": None, "confidence": None}
    for people, words in [
        ([person("neutral", facing=True)], "Hello"),
        ([person("happy")], "Lovely"),
        ([person("happy", upset=True)], "one step at a time"),
        ([person(**unread, reason="low_quality")], "if you need me"),
        ([person(**unread, reason="no_face", face=None)], "Welcome"),
        ([person("neutral", id="p2", facing=True)], "Hello"),
        ([person("neutral", id="p3", facing=False)], "Welcome"),
        ([person("happy", id="p4", facing=True, scenery=True), person("sad", id="p5")], "all the time you need"),
    ]:
        page.evaluate("window.now += 2500")
        server.tell(reading(*people))
        shows(page, "#words", words)


def test_the_totals_are_a_table_that_needs_no_sideways_scrolling(page, server):
    shares = {**dict.fromkeys(LABELS, 0), "happy": 0.75, "sad": 0.25}
    server.tell(connected("aggregate"), Aggregate(900, 0, 12, shares, None))
    visit(page, server)
    shows(page, "#totals", "75%")
    assert [text.strip() for text in page.locator("#totals td").all_inner_texts()][:4] == ["12", "0%", "75%", "25%"]
    server.tell(Aggregate(1800, 900, 12, shares, None, 42.0, 0.5, 90.0, 0.0))
    server.tell(Aggregate(2700, 1800, None, None, "too_few_visitors", None, None, 0.0, 900.0))
    for text in ("42 s", "50%", "paused 10% of the time", "nothing counted: no working camera"):
        shows(page, "#totals", text)
    assert "too few" not in page.inner_text("#totals")
    for width in (320, 412, 800, 1000):
        page.set_viewport_size({"width": width, "height": 600})
        assert page.eval_on_selector_all("html, #totals", "all => all.every((it) => it.scrollWidth <= it.clientWidth)")


def test_what_a_tab_remembers_is_bounded(page, server):
    visit(page, server)
    sizes = page.evaluate(
        """async (one) => {
          const history = new (await import("/history.js")).History(), sizes = [];
          for (let tick = 1; tick <= 40000; tick++) {
            const stays = { ...one, label: tick % 2 ? "sad" : null }, passes = { ...one, id: `q${tick >> 3}` };
            for (const type of ["reading", "enter", "aggregate"]) {
              history.take({ type, time: 1e6 + tick / 10, people: [stays, passes] });
            }
            if (tick % 20000 === 0) sizes.push(JSON.stringify([[...history.lanes.values()], history]).length);
          }
          return sizes;
        }""",
        person(),
    )
    assert sizes[1] == pytest.approx(sizes[0], rel=0.01)


def test_more_tabs_than_a_browser_has_connections_all_get_events(page, server):
    tabs = [page, *(page.context.new_page() for _ in range(6))]
    for tab in tabs:
        tab.goto(server.url + "kiosk")
    server.tell(Status(1, "stream", "paused", "Paused."))
    for tab in tabs:
        shows(tab, "#sensing", "paused")


def test_a_browser_signs_in_once_hears_of_a_failed_order_and_finds_a_restarted_server(page, tmp_path):
    def refuse(command):
        raise ServiceError("No daemon is running.")

    (tmp_path / "token").write_text("0123456789abcdef\r\n", "utf-8-sig")
    with dashboard_command(tmp_path / "s", "--token-file", tmp_path / "token") as board:
        page.goto(board.url)
        for typed, selector, text in [
            ("wrong", "form", "not the token"),
            ("0123456789abcdef", "header", "Daemon lost"),
        ]:
            page.get_by_label("Token").fill(typed)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            shows(page, selector, text)
    with scripted_dashboard(int(board.url[:-1].split(":")[-1]), token="0123456789abcdef", order=refuse) as server:
        server.tell(connected())
        shows(page, "#condition", "Waiting")
        page.get_by_role("button", name="Pause").click()
        shows(page, "#notes", "Could not pause. No daemon is running.")
        other_tab = page.context.new_page()
        other_tab.goto(server.url)
        history_tab = page.context.new_page()
        history_tab.goto(server.url + "history")
        page.get_by_role("button", name="Sign out").click()
        for tab in (page, other_tab, history_tab):
            tab.get_by_label("Token").wait_for()
        assert page.context.cookies() == []


def test_the_avatar_answers_without_mirroring_and_the_notice_promises_only_what_holds(page, server):
    visit(page, server, "kiosk")
    shows(page, "#notice", "No picture or sound is stored")
    far = person("happy", id="p9", box=[0, 0, 0.01, 0.01])
    for label, manner in [("angry", "calm"), ("sad", "gentle"), ("fear", "reassuring"), ("happy", "glad")]:
        page.evaluate("window.now += 2500")
        server.tell(reading(far, person(label)))
        page.wait_for_selector(f"#avatar[data-manner={manner}]")
        assert label not in page.inner_text("main").lower()
    server.tell(reading(person("sad")), Status(1, "privacy", "open", ""))
    page.wait_for_selector("#promise", state="hidden")
    assert page.get_attribute("#avatar", "data-manner") == "glad", "an answer stays long enough to be read"
    assert page.locator("button, a").count() == 0


def test_the_operators_notice_takes_the_place_of_ours(page):
    with scripted_dashboard(notice=f"Hinweis für Gäste\n\n{MARKUP}") as server:
        visit(page, server, "kiosk")
        assert page.inner_text("h1") == "Hinweis für Gäste" and MARKUP in page.inner_text("#notice")
        assert "microphone" not in page.inner_text("#notice")


def test_a_notice_keeps_its_lines_and_all_of_it_fits_every_screen(page):
    address = "Operated by:\nExample Stores\n1 Example Street"
    prose = "The estimate can be wrong, and does not show what you feel. " * 8
    for text in (
        f"Notice\n{address}\n\n" + f"{prose}\n\n" * 4,
        f"Notice\n{address}\n\nhttps://example.org/{'privacy' * 30}",
        f"Notice\n{address}\n" + "- One more item of a list\n" * 56,
    ):
        with scripted_dashboard(notice=text) as server:
            server.tell(connected("aggregate"))
            page.goto(server.url + "kiosk")
            shows(page, "#sensing", "It is on now")
            assert address in page.inner_text("#notice")
            for width, height in [(800, 480), (480, 800), (1920, 1080), (1080, 1920)]:
                page.set_viewport_size({"width": width, "height": height})
                page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
                (notice,) = rectangles(page, "#notice")
                assert is_within(notice, {"left": 0, "top": 0, "right": width, "bottom": height})
                assert all(is_within(part, notice) for part in rectangles(page, "#notice :is(h1, p)"))
                assert page.eval_on_selector("#notice", "notice => notice.scrollWidth <= notice.clientWidth")
                assert not any(overlap(notice, part) for part in rectangles(page, "#avatar, #words"))
                assert page.eval_on_selector("#notice", "notice => parseFloat(notice.style.fontSize)") >= 9
            page.goto("about:blank")


def test_an_open_kiosk_takes_the_notice_of_a_restarted_dashboard(page):
    with scripted_dashboard(notice="The old notice") as server:
        visit(page, server, "kiosk")
    with scripted_dashboard(server.address.port, notice="The new notice") as server:
        server.tell(connected())
        server.tell(Status(1, "stream", "paused", "Paused."))
        page.wait_for_selector("#sensing:has-text('paused')")
        assert page.inner_text("h1") == "The new notice"


def test_the_built_in_notice_names_only_what_is_turned_on(page, server):
    visit(page, server, "kiosk")
    for privacy, turned_on, named, unnamed in [
        ("local", setup(microphone=False, words=True), "A camera is used", ["microphone", "voice", "text"]),
        ("local", setup(camera=False), "A microphone is used", ["camera", "face", "text"]),
        ("local", setup(words=True, transcripts=True), "operator may see", []),
        ("aggregate", setup(words=True, transcripts=True), "only totals", ["may see"]),
    ]:
        server.broadcaster.note_link(turned_on, True)
        server.tell(connected(privacy))
        shows(page, "#notice", named)
        assert not [word for word in unnamed if word in page.inner_text("#notice")]


@pytest.mark.parametrize("twice", ["click", "Enter", "Space"])
def test_a_double_click_or_two_key_presses_pause_once(page, twice):
    orders = []

    def obey(command):
        orders.append(command)
        server.tell(Status(1, "stream", "paused" if command == "pause" else "ok", ""))

    with scripted_dashboard(order=obey) as server:
        server.tell(connected())
        visit(page, server)
        button = page.locator("#pause[aria-disabled=false]")
        if twice == "click":
            button.dblclick(delay=100)
        else:
            button.press(twice)
            page.wait_for_selector("#condition:text-is('Paused')")
            page.keyboard.press(twice)
        page.wait_for_selector("#pause[aria-disabled=false]:text-is('Resume')")
        assert orders == ["pause"]
        page.get_by_role("button", name="Resume").click()
        wait_for(lambda: orders == ["pause", "resume"])


def test_the_header_and_the_tab_say_which_devices_do_not_work(page, server):
    visit(page, server)
    for device, headline, count in [
        ("camera", "Live, no working camera", "nobody heard"),
        ("microphone", "No working camera or microphone", "not known"),
    ]:
        server.tell(Status(1, device, "missing", "Plug it in."), reading())
        shows(page, "#condition", headline)
        shows(page, "#count", count)
        assert page.title().startswith(headline) and page.get_attribute("#condition", "data-reading") == "false"


def test_what_a_person_does_shows_and_goes_when_the_readings_are_stale(page, server):
    visit(page, server)
    server.tell(
        reading(person(head={"yaw": -20, "pitch": 5, "roll": 3}, facing=True, upset=True)),
        Attention(1, "p1", True),
        Gesture(1, "p1", "nod"),
        Sound(1, "p1", "laugh"),
        Mood(1, "p1", "upset", ("voice",)),
        Visit(1, "p2", 0, 42.0, True, 30.0, None, None, None),
    )
    for text in ("p1 turned to the device", "p1 nodded", "p1 laughed", "p1 seems upset (voice)", "p2 stayed 42 s"):
        shows(page, "#news", text)
    shows(page, ".pose", "Facing the device. Head 20° left, 5° up, tilted 3° left.")
    shows(page, ".tag", "upset, facing")
    page.evaluate("window.now += 3000")
    wait_for(lambda: "p1" not in page.inner_text("main"))


def test_the_avatar_prefers_the_person_who_faces_the_device(page, server):
    visit(page, server, "kiosk")
    passer_by = person("happy", box=[0, 0, 0.5, 0.5], speaking=True, facing=False)
    server.tell(reading(passer_by, person("sad", id="p2", box=[0.8, 0, 0.1, 0.1], facing=True)))
    page.wait_for_selector("#avatar[data-manner=gentle]")


def picture_showing(label, data, tmp_path):
    """A face of FER+ that the face model reads so, as the page is under test and not the model."""
    with open(data / "faces/ferplus.csv", newline="") as file:
        paths = [row["path"] for row in csv.DictReader(file) if (row["label"], row["split"]) == (label, "train")]
    for path in paths:
        face = cv2.resize(cv2.imread(str(data / "faces" / path)), (128, 128), interpolation=cv2.INTER_CUBIC)
        picture = cv2.copyMakeBorder(face, 56, 56, 96, 96, cv2.BORDER_REPLICATE)
        cv2.imwrite(str(tmp_path / "face.png"), picture)
        summary = analyze(tmp_path / "face.png")
        if summary.label == label and summary.confidence > 0.7:
            return picture
    raise AssertionError(f"no face is read as {label}")


def test_the_avatar_answers_anger_fear_and_disgust_from_a_real_daemon(page, data, tmp_path):
    answers = {"angry": "one step at a time", "fear": "no hurry", "disgust": "try another way"}
    pictures = [picture_showing(label, data, tmp_path) for label in answers]
    video = write_video(tmp_path / "faces.mp4", [picture for picture in pictures for _ in range(28)])
    with daemon("--input", video, "--loop", "--no-mic") as process, dashboard_command(process.path) as board:
        page.goto(board.url + "kiosk")
        shows(page, "#notice", "A camera is used")
        page.evaluate("() => { window.said = new Set(); setInterval(() => said.add(words.textContent), 100); }")
        wait_for(lambda: all(words in page.evaluate("[...said].join()") for words in answers.values()))


def test_what_was_said_to_a_real_daemon_is_on_the_page(page, speech, tmp_path):
    clip = write_sound(tmp_path / "speech.wav", np.concatenate([speech, np.zeros(16_000)]))
    arguments = ("--input", clip, "--loop", "--words", "--transcripts", "--store", store_with("words"))
    with daemon(*arguments) as process, dashboard_command(process.path) as board:
        page.goto(board.url)
        shows(page, "#news", "my face is drawn")


def test_a_days_worth_of_buckets_from_a_real_daemon_shows_and_outlasts_both_processes(page, smile, tmp_path):
    two_faces = np.hstack([smile, smile])
    times = [*np.arange(20) / 10, *range(2, 100)]
    video = write_video(tmp_path / "day.mp4", [two_faces] * 20 + [np.full_like(two_faces, 128)] * 98, times)
    aggregating = ("--privacy", "aggregate", "--bucket-seconds", 1, "--min-visitors", 2, "--log-dir", tmp_path / "log")
    with dashboard_command(tmp_path / "s") as board:
        page.goto(board.url)
        with daemon("--input", video, "--loop", "--no-realtime", *aggregating, path=tmp_path / "s") as process:
            wait_for(lambda: page.locator("#totals tbody tr").count() == 96)
            process.connect().ask("pause")
            shows(page, "#condition", "Paused")
            shows(page, "#totals", "too few visitors")
            assert page.locator("#stage").is_hidden()
        page.get_by_role("link", name="Visits by day").first.click()
        page.get_by_role("link", name="7 days").click()
        report = page.inner_text(".report")
    with scripted_dashboard(log_dir=str(tmp_path / "log")) as server:
        page.goto(page.url.replace(board.url, server.url))
        assert page.inner_text(".report") == report
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
            assert sum(int(row["visits"] or 0) for row in csv.DictReader(file)) >= 2


def test_a_folder_of_logs_shows_every_device_with_those_in_trouble_first(page, tmp_path):
    now = time.time()
    running = run_of(600, [logged_visit(5.0), logged_visit(50.0)])[:-1]
    covered = [Status(500.0, "camera", "covered", MARKUP), uptime(500.0, "blind")]
    device_log(tmp_path, "door", "Bonn", running, now)
    device_log(tmp_path, "door", "München Süd", running + covered, now, release="0.3.1")
    device_log(tmp_path, "till", "Ulm", running, now - 3 * 86_400)
    page.clock.install()
    page.set_viewport_size({"width": 320, "height": 640})
    with scripted_dashboard(log_dir=str(tmp_path)) as server:
        page.goto(server.url)
        silent, blind, working = (" ".join(text.split()) for text in page.locator("#devices li").all_inner_texts())
        assert silent.startswith("till Ulm Silent since") and "(3 days) Visits today no data" in silent
        assert all(text in blind for text in ("München Süd Blind since", "Release 0.3.1", MARKUP))
        assert working.startswith("door Bonn Working since") and "Visits today 2 " in working
        assert page.locator(".figure").all_inner_texts() == ["2", "1", "4"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

        page.locator("#devices a").nth(1).click()
        page.get_by_role("link", name="7 days").click()
        shows(page, "main > h2", "door at München Süd")
        assert page.locator(".figure").first.inner_text() == "2"
        page.get_by_role("link", name="All devices").click()
        page.get_by_role("link", name="Visits by day").click()
        page.get_by_role("link", name="7 days").click()
        shows(page, "main", "till at Ulm was silent")

        page.goto(server.url)
        device_log(tmp_path, "new", "Ulm", running, now)
        page.clock.run_for(30_000)
        page.wait_for_selector("#devices a:text-is('new')")
        page.wait_for_load_state()
    page.clock.run_for(30_000)
    shows(page, "#failure", "does not answer")
