"""The pages in Chromium. They share one browser, and one file: Playwright holds the event loop while it is open."""

import pytest

from edge_emotion import Aggregate, Status
from edge_emotion.errors import ServiceError
from edge_emotion.events import LABELS
from tests.support.daemon import daemon
from tests.support.dashboard import chromium, connected, dashboard_command, person, reading, scripted_dashboard
from tests.support.results import wait_for

MARKUP = "<img src=x onerror=alert(1)>"
DEMO = ("--demo", "--loop", "--backend", "onnxruntime")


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


def test_it_shows_a_real_daemon_pauses_it_by_keyboard_and_outlasts_it(page, tmp_path):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    with dashboard_command(tmp_path / "s") as board:
        page.goto(board.url)
        shows(page, "#condition", "Daemon lost")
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
            page.keyboard.press("Space")
            shows(page, "#boxes li", "p")
        shows(page, "#stage", "Daemon lost")
        assert not page.locator("#boxes li, #people > *, #lanes li").count()
        with daemon(*DEMO, "--privacy", "aggregate", "--bucket-seconds", 1, path=tmp_path / "s"):
            shows(page, "#totals", "too few visitors")
            assert page.locator("#stage").is_hidden()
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
    page.locator("summary").last.press("Enter")
    shows(page, "details:last-child", "valence")
    page.get_by_role("button", name="Hold view").click()
    server.tell(reading(time=2), Status(2, "board", "hot", "Hot."))
    shows(page, "#notes", "Hot.")
    assert page.inner_text("#count") == "8 people"
    server.tell(Status(2, "stream", "paused", "Paused."))
    wait_for(lambda: "p100" not in page.inner_text("main"))


def test_the_totals_are_a_table(page, server):
    shares = {**dict.fromkeys(LABELS, 0), "happy": 0.75, "sad": 0.25}
    server.tell(connected("aggregate"), Aggregate(900, 0, 12, shares, None))
    visit(page, server)
    shows(page, "#totals", "75%")
    assert [text.strip() for text in page.locator("#totals td").all_inner_texts()][:4] == ["12", "0%", "75%", "25%"]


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
