import json

import pytest
from playwright.sync_api import expect

from lifereward.town.guard import Access
from tests.browsers import chromium, watched
from tests.commands import succeed
from tests.pages import Moody, hamlet_settings, served

MARKUP = "<img src=x onerror=alert(1)>"
ENTITIES = "&lt;b&gt"  # for where < is refused long before the page


@pytest.fixture(scope="module")
def forgetful(hamlet, tmp_path_factory):
    """The hamlet, with residents who remember nothing that they are told."""
    run = tmp_path_factory.mktemp("forgetful") / "run"
    settings = [*hamlet, "mind.observation=false", "wandb.mode=disabled"]
    succeed("simulate", "--config", "party", *settings, "--out", run)
    return run


@pytest.fixture(scope="module")
def browser(recorded, forgetful):
    """After the runs, since no command can run beside the event loop of Playwright."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched(browser) as page:
        yield page


def test_a_step_and_a_whisper_whose_memory_shows_and_markup_stays_text(page, tmp_path, monkeypatch):
    name, thought = f"Ann {ENTITIES}", f"I should sing {MARKUP}"
    model = Moody(town_visit=f'"Look {ENTITIES}."', words=f'"Look {ENTITIES}."').install(
        monkeypatch
    )
    with served(hamlet_settings(tmp_path, ann=name), access=Access(token="sesame")) as client:
        page.goto(f"{client.base_url}#token=sesame")
        expect(page.locator("#time")).to_have_text("07:00")

        model.held = model.broken = True
        page.get_by_role("button", name="Play").click()
        expect(page.get_by_role("status")).to_contain_text("deciding")
        page.locator("#map").get_by_role("button", name=name).press("Enter")
        expect(page.locator("#profile")).to_contain_text("knows of the supper")
        expect(page.locator("#play")).to_have_text("Pause")
        model.held = False
        expect(page.get_by_role("alert")).to_have_text("The model is unwell.")
        expect(page.locator("#play")).to_have_text("Play")
        model.broken = False
        page.get_by_role("button", name="Try again").click()
        expect(page.locator("#time")).to_have_text("07:00\N{EN DASH}07:15")
        page.get_by_role("button", name="Step").click()
        expect(page.locator("#time")).to_have_text("07:15\N{EN DASH}07:30")
        expect(page.locator("#feed")).to_contain_text(f"Look {ENTITIES}")
        expect(page.locator("h2")).to_have_text(name)

        page.get_by_role("tab", name="Talk").click()
        for kind, words in {"Visit": f"Hello {MARKUP}", "Inner voice": thought}.items():
            page.get_by_role("radio", name=kind).check()
            page.get_by_label("Your words").fill(words)
            page.keyboard.press("Enter")
            expect(page.locator("#exchanges .done").first).to_contain_text(words)
        expect(page.locator(".reply")).to_contain_text(ENTITIES)
        page.get_by_role("tab", name="Memories").click()
        latest = page.locator("#memory-list .memory").first
        expect(latest).to_contain_text(thought)
        expect(latest).to_contain_text("from inner voice")
        assert not page.locator("img").count()


def test_a_replay_is_scrubbed_and_played_and_woken(page, recorded):
    with served(run=recorded) as client:
        frames = client.get("/api/frames?start=0").json()
        at, told = next((n, u) for n, f in enumerate(frames) for u in f["utterances"] if u["fact"])
        page.goto(str(client.base_url))
        expect(page.locator("#time")).to_contain_text(frames[0]["time"])
        page.get_by_label("Timeline").fill(str(at))
        expect(page.locator("#feed")).to_contain_text(
            f"{told['listener']} first hears of the supper"
        )
        expect(page.locator(".bubble.news")).to_contain_text(told["text"])
        expect(page.locator("#facts")).to_contain_text("2 of 4")

        page.get_by_role("tab", name="Objects").click()
        page.locator("#object").select_option("the mill:loft:wheel")
        expect(page.locator("#object-states button").first).to_be_disabled()
        page.get_by_label("Speed").select_option("0.5")
        for clicked in ("#step", "#map .walker", "[aria-controls=ties]", "#scrubber"):
            page.locator(clicked).first.click()
            for label in ("Pause", "Play"):
                page.keyboard.press("Space")
                expect(page.locator("#play")).to_have_text(label)
        expect(page.locator("#profile")).to_be_visible()

        page.get_by_label("Timeline").fill(str(len(frames) - 3))
        page.get_by_label("Speed").select_option("16")
        page.get_by_role("button", name="Play").click()
        expect(page.locator("#time")).to_contain_text("\N{EN DASH}" + frames[-1]["time"])
        expect(page.locator("#play")).to_have_text("Play")

        page.get_by_role("button", name="Wake the town").click()
        expect(page.locator("#date")).to_contain_text("· day 3")
        page.get_by_role("tab", name="Objects").click()
        page.locator("#object").select_option("the mill:loft:wheel")
        page.get_by_label("is now").fill("on fire")
        page.keyboard.press("Enter")
        expect(page.locator(".thing.odd .state")).to_have_text("on fire")
        page.get_by_label("Timeline").fill("0")
        page.get_by_role("button", name="turning").click()
        expect(page.locator("#date")).to_contain_text("· day 3")
        expect(page.locator("#object-now")).to_contain_text("turning")


def at_the_end(page, client):
    frames = client.get("/api/frames?start=0").json()
    page.goto(str(client.base_url))
    expect(page.locator("#time")).to_contain_text(frames[0]["time"])
    page.get_by_label("Timeline").fill(str(len(frames) - 1))
    return frames


def supper_of(run):
    return json.loads((run / "iteration-1/outcome.json").read_text())["facts"]["the supper"]


def test_the_news_is_what_the_command_says(page, recorded):
    supper = supper_of(recorded)
    heard, gathering = supper["heard"], supper["gathering"]
    assert supper["tellings"] > len(heard) > 1 and gathering["holders_came"] + gathering["came"]
    with served(run=recorded) as client:
        frames = at_the_end(page, client)
        expect(page.locator("#facts")).to_contain_text(f"{supper['known_by']} of 4")
        page.get_by_label("Only where news").check()
        expect(page.locator("#feed .badge")).to_have_count(len(heard))
        repeats = page.locator("#feed").get_by_text("knows already")
        expect(repeats).to_have_count(supper["tellings"] - len(heard))
        for h in heard:
            first = f"{h['resident']} first hears of the supper at {h['time']}"
            expect(page.locator("#feed")).to_contain_text(first)

        page.get_by_role("tab", name="News").click()
        shown = page.locator(".hearings li").all_inner_texts()
        lines = [f"day {h['day']}, {h['time']} {h['resident']} from {h['from']}" for h in heard]
        assert sorted(shown) == sorted(lines)
        groups = (line.split(": ") for line in page.locator(".attendance p").all_inner_texts())
        came = {label: set(names.split(", ")) for label, names in groups}
        assert came.get("Knew from the start", set()) == set(gathering["holders_came"])
        assert came.get("Told", set()) == set(gathering["came_knowing"])
        assert came.get("Told", set()) | came.get("Not told", set()) == set(gathering["came"])

        # The count rises when the clock shows the command's time.
        first = heard[0]["day"], heard[0]["time"]
        index = [(frame["day"], frame["began"]) for frame in frames].index(first)
        page.get_by_label("Timeline").fill(str(index))
        expect(page.locator("#time")).to_contain_text(f"{heard[0]['time']}\N{EN DASH}")
        expect(page.locator("#facts")).to_contain_text("2 of 4")


def test_who_remembers_nothing_is_not_counted_as_knowing(page, forgetful):
    supper = supper_of(forgetful)
    assert supper["tellings"] and supper["known_by"] == 1
    with served(run=forgetful) as client:
        at_the_end(page, client)
        page.get_by_label("Only where news").check()
        expect(page.locator("#feed")).to_contain_text("won't remember")
        expect(page.locator("#facts")).to_contain_text("1 of 4")


def test_a_conversation_is_one_card_in_the_order_spoken(page, recorded):
    outcome = json.loads((recorded / "iteration-1/outcome.json").read_text())
    with served(run=recorded) as client:
        frames = at_the_end(page, client)
        while (earlier := page.locator("#feed").get_by_text("Show earlier")).count():
            earlier.click()
        cards = page.locator("#feed .card")
        assert 0 < cards.count() <= outcome["conversations"]  # some end before a word is said
        assert page.locator("#feed .line").count() == outcome["utterances"]
        said = [(frame["day"], line) for frame in frames for line in frame["utterances"]]
        day, last = next((day, line) for day, line in said if line["time"] > line["talking_since"])
        pair = {last["speaker"], last["listener"]}
        whole = [
            line["text"]
            for on, line in said
            if (on, line["talking_since"]) == (day, last["talking_since"])
            and line["speaker"] in pair
        ]
        assert whole in [card.locator(".words").all_text_contents() for card in cards.all()]


def test_a_reload_keeps_the_place_and_a_clicked_control_leaves_the_shortcuts_alone(page, recorded):
    with served(run=recorded) as client:
        at_the_end(page, client)
        timeline = page.get_by_label("Timeline")
        timeline.fill("5")
        page.get_by_label("Only where news").click()
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            expect(page.locator("#play")).to_have_text(label)
        expect(page.get_by_label("Only where news")).to_be_checked()

        page.locator("#map").get_by_role("button", name="Cy").press("Enter")
        page.get_by_role("tab", name="Talk").click()
        for control in (page.get_by_role("tab", name="Talk"), page.get_by_label("Interview")):
            timeline.fill("5")
            control.click()
            page.keyboard.press("ArrowLeft")
            expect(timeline).to_have_value("4")
            expect(page.get_by_label("Interview")).to_be_checked()
        page.get_by_label("Speed").focus()  # as after picking from its list
        page.keyboard.press("ArrowRight")
        expect(timeline).to_have_value("5")
        expect(page.get_by_label("Speed")).to_have_value("1")

        page.keyboard.press("Tab")  # the keyboard still works the controls
        page.get_by_role("tab", name="Talk").press("ArrowLeft")
        expect(page.locator("#ties")).to_be_visible()
        page.reload()
        expect(page.locator("#ties")).to_contain_text("Cy")
        expect(page.locator("#ties")).to_be_visible()
        expect(timeline).to_have_value("5")


def test_on_a_phone_a_visit_is_refused_mended_and_cancelled(page, hamlet, monkeypatch):
    model = Moody().install(monkeypatch)
    page.set_viewport_size({"width": 390, "height": 700})
    with served(hamlet) as client:
        page.goto(str(client.base_url))
        expect(page.locator("#time")).to_have_text("07:00")
        page.locator("#map").get_by_role("button", name="Cy").press("Enter")
        page.get_by_role("tab", name="Talk").click()
        page.get_by_role("radio", name="Visit").check()
        page.get_by_label("Who you are").fill("Ann")
        page.get_by_label("Your words").fill("Is it far?")
        page.keyboard.press("Enter")
        expect(page.locator("#exchanges")).to_contain_text("Ann lives here")
        expect(page.get_by_label("Your words")).to_have_value("Is it far?")
        assert not page.get_by_role("button", name="Try again").count()

        model.held = True
        page.get_by_label("Who you are").fill("Zed")
        page.get_by_role("button", name="Say").click()
        page.locator("#exchanges .refused").scroll_into_view_if_needed()
        cancel = page.get_by_role("button", name="Cancel")
        expect(cancel).to_be_in_viewport(ratio=1)
        expect(page.locator("#time")).to_be_in_viewport(ratio=1)
        assert page.evaluate("scrollY > 200 && document.documentElement.scrollWidth <= 390")
        cancel.click()
        model.held = False
        page.get_by_role("button", name="Try again").click()
        expect(page.locator("#exchanges .done")).to_contain_text("as Zed")


def test_a_changed_object_shows_who_noticed(page, hamlet):
    with served(hamlet) as client:
        client.settled()
        client.intervene("change", "the mill:loft:wheel", "on fire")
        page.goto(str(client.base_url))
        page.get_by_role("tab", name="Objects").click()
        expect(page.locator("#changes")).to_contain_text("Nobody has noticed yet.")
        page.get_by_role("button", name="Step").click()
        expect(page.locator("#changes li")).to_have_count(4)
        expect(page.locator("#changes")).to_contain_text("Cy noticed it on day 1, 07:00.")
