import pytest
from playwright.sync_api import expect

from lifereward.town.guard import Access
from tests.browsers import chromium, watched
from tests.pages import Moody, hamlet_settings, served

MARKUP = "<img src=x onerror=alert(1)>"
ENTITIES = "&lt;b&gt"  # for where < is refused long before the page


@pytest.fixture(scope="module")
def browser(recorded):
    """After `recorded`, since no command can run beside the event loop of Playwright."""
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
        expect(page.locator("#time")).to_have_text("07:15")
        page.get_by_role("button", name="Step").click()
        expect(page.locator("#time")).to_have_text("07:30")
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
        expect(page.locator("#time")).to_have_text(frames[0]["time"])
        page.get_by_label("Timeline").fill(str(at))
        expect(page.locator("#feed")).to_contain_text(f"{told['listener']} hears of the supper")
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
        expect(page.locator("#time")).to_have_text(frames[-1]["time"])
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
