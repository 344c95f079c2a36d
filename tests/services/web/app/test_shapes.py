"""Every kind of board in Chromium, by mouse, touch and keyboard."""

from pathlib import Path

import pytest

from tests.services.web.app.support import begin, click, moves
from tests.services.web.support import App
from tests.support import ROOT, library, run

pytestmark = pytest.mark.slow

AWKWARD = Path(__file__).with_name("awkward.py")
STRANGERS = ROOT / "tests/samples/plugins"
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "color_scheme": "dark"}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    plugins = (AWKWARD, ROOT / "plugins/examples/morris.py")
    with App(plugins=plugins, home=tmp_path_factory.mktemp("home")) as started:
        yield started


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def focused(page):
    return page.locator(":focus").get_attribute("aria-label")


def centre(page, cell):
    box = page.locator(f'[data-pick="{cell}"]').bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_hex_is_played_by_keyboard_either_way_up_and_swap_is_a_button(visit):
    page = visit()
    page.select_option("[name=opponent]", "here")
    page.get_by_label("Options for Hex").click()
    page.select_option("dialog [name=swap]", "yes")
    page.get_by_role("button", name="Play", exact=True).click()
    page.focus('[data-pick="0,0"]')
    keys(page, "ArrowDown", "ArrowDown", "ArrowRight", "Enter")
    moves(page, 1)
    assert focused(page) == "b3 Red"
    page.get_by_role("button", name="swap").click()
    moves(page, 2)
    page.get_by_role("button", name="Flip").click()
    page.focus('[data-pick="3,3"]')
    keys(page, "ArrowDown", "ArrowRight", "Space")
    assert moves(page, 3) == ["b3", "swap", "c3"]


def test_a_man_is_taken_by_a_tap_and_a_tap_beside_a_point_hits_it(visit):
    page = begin(visit(**PHONE), "Nine Men's Morris")
    for count, point in enumerate(("a7", "b6", "d7", "d6"), 1):
        x, y = centre(page, point)
        page.touchscreen.tap(x + 20, y + 20)
        moves(page, count)
    page.tap('[data-pick="g7"]')
    assert "You chose g7. Now choose b6 or d6." in page.inner_text(".status")
    assert "A tap elsewhere takes it back." in page.inner_text(".status")
    assert page.locator(".live").count() == 2
    page.tap('[data-pick="g1"]')
    assert "to move" in page.inner_text(".status")
    page.tap('[data-pick="g7"]')
    page.tap('[data-pick="d6"]')
    assert moves(page, 5) == ["a7", "b6", "d7", "d6", "g7xd6"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_move_of_three_clicks_can_be_taken_back_or_ended_early(visit):
    page = begin(visit(), "archers")
    click(page, "a", "b")
    assert page.locator("[aria-description^=chosen]").count() == 2
    page.keyboard.press("Escape")
    assert page.locator(".picked").count() == 0
    click(page, "a", "b", "a")
    moves(page, 1)
    click(page, "f", "d")
    page.get_by_role("button", name="Play just f-d").click()
    moves(page, 2)
    click(page, "b", "c")
    page.keyboard.press("Enter")
    assert moves(page, 3) == ["a-b/a", "f-d", "b-c"]


def test_a_hint_shows_which_piece_to_move(visit):
    page = begin(visit(), "archers", opponent="bot:random")
    page.get_by_role("button", name="Hint").click()
    ring = page.locator(".route circle").last.get_attribute("transform")
    assert ring == page.locator('[data-pick="a"]').get_attribute("transform")


def test_a_cards_game_is_at_most_half_over(app):
    picture = app("/offers/preview?board=tictactoe").json["picture"]
    assert 2 <= sum('<circle r="38"' in markup for *_, markup in picture) <= 4


def test_a_strangers_boards_have_only_their_real_cells_and_need_no_dialog(visit):
    with App(plugins=[STRANGERS / "hexgame.py", STRANGERS / "morris.py"]) as own:
        page = visit(own.printed)
        page.select_option("[name=opponent]", "here")
        page.locator(".card", has_text="of the rhombus").locator(".start").click()
        click(page, "0,0")
        moves(page, 1)
        assert page.locator(".stage [role=button]").count() == 49
        keys(page, "ArrowDown", "ArrowDown", "ArrowRight")
        assert focused(page) == "b3"
        page.go_back()
        page.locator(".card", has_text="Nine Men's Morris").locator(".start").click()
        click(page, "0,0", "1,1", "0,3", "1,3", "0,6", "1,1")
        assert moves(page, 5)[-1] == "g7xb6"
        assert page.locator(".stage [role=button]").count() == 24


def test_a_board_whose_diagram_fails_goes_on_as_text(visit):
    page = begin(visit(), "flaky")
    click(page, "0,0")
    page.wait_for_selector(".stage pre")
    page.reload()
    page.get_by_role("button", name="c", exact=True).click()
    moves(page, 2)
    page.get_by_label("Back").click()
    page.wait_for_selector(".stage pre")
    page.get_by_label("Forward").click()
    click(page, "0,3")
    assert moves(page, 3) == ["a", "c", "d"]


def test_a_board_of_text_has_a_picture_rules_and_a_short_list_of_moves(visit):
    page = visit(**PHONE)
    card = page.locator(".card", has_text="Calling Numbers")
    card.scroll_into_view_if_needed()
    assert "Called so far" in card.locator(".picture pre").inner_text()
    assert card.get_by_text("Call four numbers under 362. Nobody wins.").is_visible()
    begin(page, "Calling Numbers")
    assert page.locator(".stage pre").evaluate("text => text.scrollWidth <= text.clientWidth")
    assert page.locator(".choices button").count() == 12
    page.fill("[name=move]", "36")
    names = page.locator(".choices button").all_inner_texts()
    assert names == ["n36", "n136", "n236", "n336", "n360", "n361"]
    page.get_by_role("button", name="n360").click()
    assert moves(page, 1) == ["n360"]
    assert page.locator(".choices button").count() == 12
    page.get_by_text("Rules").click()
    assert page.get_by_text("Nobody wins.").is_visible()


def test_one_of_a_familys_games_is_picked_by_name_and_has_only_its_own_options(visit):
    library("pyspiel")
    page = visit(**PHONE)
    page.select_option("[name=opponent]", "here")
    page.get_by_label("Play OpenSpiel").click()
    page.get_by_role("combobox", name="Game").select_option(label="Go")
    names = {each.get_attribute("name") for each in page.locator(".options [name]").all()}
    assert {"board_size", "komi"} <= names <= {"board_size", "komi", "handicap", "max_game_length"}
    page.fill("[name=board_size]", "99")
    page.keyboard.press("Enter")
    box = page.locator(".problem", has_text="2 to 19").bounding_box()
    assert 0 < box["y"] < 640 - box["height"]
    assert page.locator("[aria-invalid=true]").get_attribute("name") == "board_size"
    page.fill("[name=board_size]", "5")
    page.keyboard.press("Enter")
    click(page, "2,2")
    moves(page, 1)
    assert page.inner_text("h1") == "Go"
    assert page.locator(".stage [role=button]").count() == 25
    assert page.locator(".choices button").count() == 1
    page.get_by_role("link", name="Games").click()
    assert page.locator(".rows b").first.inner_text() == "Go"


def test_a_stored_game_against_minimax_goes_on_and_is_played_again(visit):
    run("play", "human", "minimax:level=3", "--seed", 1, input="5\nquit\n")
    with App() as own:
        page = visit(own.printed)
        page.get_by_role("button", name="Continue").click()
        page.locator(".live").first.click()
        moves(page, 4)
        page.get_by_role("button", name="Resign").click()
        page.get_by_role("dialog").get_by_role("button", name="Resign").click()
        page.get_by_role("button", name="Play again").click()
        moves(page, 1)
        game = own(f"/games/{page.url.rpartition('/')[2]}").json
        assert game["state"]["players"][0] == "minimax:level=3"


def test_a_game_whose_plugin_is_missing_names_it_and_shows_a_guest_no_path(visit):
    with App(plugins=[AWKWARD]) as first:
        link = begin(visit(first.printed), "archers").url.removeprefix(first.url)
    with App() as second:
        owner = visit(second.printed)
        owner.get_by_role("link", name="Games").click()
        owner.get_by_role("heading", name="Unfinished").wait_for()
        assert "--plugin awkward.py" in owner.inner_text(".rows .problem")
        told = visit(second.url + link).inner_text(".notice")
        assert "--plugin awkward.py" in told
        assert str(AWKWARD.parent) not in told
