"""Dragging, animation, and the questions that a board asks, in Chromium."""

import pytest

from tests.services.web.app.support import begin, click, moves
from tests.services.web.support import App
from tests.support import ROOT, library

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 360, "height": 560}, "has_touch": True}
CASTLING = "r3k2r/1P4pp/8/8/8/8/6PP/R3K2R w KQkq - 0 1"
# Every animation of a piece is noted by its keyframes, as it may be over before a test can look.
NOTE_ANIMATIONS = """() => {
    window.animations = [];
    const animate = Element.prototype.animate;
    Element.prototype.animate = function (keyframes, timing) {
        window.animations.push(keyframes.map((each) => each.transform ?? each.opacity).join(" "));
        return animate.call(this, keyframes, timing);
    };
}"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    plugins = (ROOT / "tests/services/web/app/awkward.py", ROOT / "plugins/examples/morris.py")
    with App(plugins=plugins, home=tmp_path_factory.mktemp("home")) as started:
        yield started


def chess(page, fen):
    library("chess")
    return begin(page, "Chess", fen=fen)


def square(name):
    return f"{8 - int(name[1])},{'abcdefgh'.index(name[0])}"


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def centre(page, cell):
    return middle(page.locator(f'[data-pick="{cell}"]'))


def carry(page, start, end):
    page.wait_for_selector(".live")
    page.mouse.move(*centre(page, start))
    page.mouse.down()
    page.mouse.move(*centre(page, end), steps=3)


def drag(page, start, end):
    carry(page, start, end)
    page.mouse.up()


class Finger:
    """Touches go through the browser's own gestures, so they scroll as real ones do."""

    def __init__(self, page):
        self._session = page.context.new_cdp_session(page)

    def send(self, kind, *places):
        points = [{"x": x, "y": y} for x, y in places]
        self._session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def slide(self, start, end):
        self.send("touchStart", start)
        for step in range(1, 6):
            self.send(
                "touchMove", [a + (b - a) * step / 5 for a, b in zip(start, end, strict=True)]
            )


def is_at_rest(page):
    return page.locator(".preview *, .leaving, .picked").count() == 0


def focused(page):
    return page.locator(":focus").get_attribute("data-pick")


def animations(page):
    return set(page.evaluate("window.animations.splice(0)"))


def slide(*places):
    return " ".join(f"translate({x}px, {y}px) scale(1)" for x, y in places)


def test_a_piece_follows_the_mouse_and_goes_back_unless_it_is_dropped_on_a_move(visit):
    page = chess(visit(), CASTLING)
    carry(page, square("e1"), square("e4"))
    assert middle(page.locator(".preview")) == pytest.approx(centre(page, square("e4")), abs=10)
    page.mouse.up()
    assert is_at_rest(page)

    carry(page, square("e1"), square("e2"))
    page.keyboard.press("Escape")
    assert is_at_rest(page)
    page.mouse.move(*centre(page, square("a1")))
    page.mouse.up()
    assert is_at_rest(page)  # and the rook was not clicked

    carry(page, square("e1"), square("e2"))
    page.get_by_role("button", name="Flip").dispatch_event("click")
    page.mouse.move(*centre(page, square("g1")))
    page.mouse.up()
    moves(page, 1)
    drag(page, square("e8"), square("d7"))
    assert moves(page, 2) == ["O-O", "Kd7"]
    assert focused(page) == square("d7")


def test_a_move_from_elsewhere_ends_a_drag(visit):
    page = chess(visit(), CASTLING)
    carry(page, square("e1"), square("e2"))
    page.fill("[name=move]", "Kd1")
    page.keyboard.press("Enter")
    moves(page, 1)
    page.mouse.move(*centre(page, square("e8")))
    page.mouse.up()
    assert is_at_rest(page)


def test_a_finger_drags_a_piece_and_scrolls_the_page_from_any_other_cell(visit):
    page = chess(visit(**PHONE), CASTLING)
    page.wait_for_selector(".live")
    finger = Finger(page)
    scrolled = page.evaluate("scrollY")
    finger.slide(centre(page, square("a1")), centre(page, square("a5")))
    assert page.locator(".preview *").count() == 1
    finger.send("touchCancel")
    page.wait_for_selector(".picked", state="detached")
    assert is_at_rest(page)

    finger.slide(centre(page, square("a1")), centre(page, square("a5")))
    finger.send("touchEnd")
    moves(page, 1)
    page.tap(f'.live[data-pick="{square("e8")}"]')
    page.tap(f'.live[data-pick="{square("e7")}"]')
    assert moves(page, 2) == ["Ra5", "Ke7"]
    assert page.evaluate("scrollY") == scrolled

    finger.slide(centre(page, square("c1")), centre(page, square("c7")))
    finger.send("touchEnd")
    page.wait_for_function("top => scrollY > top", arg=scrolled)


def test_a_promotion_shows_the_pieces_and_gives_the_keyboard_back(visit):
    page = chess(visit(), CASTLING)
    drag(page, square("b7"), square("a8"))
    pieces = page.locator("dialog button svg").all_text_contents()
    assert [piece[0] for piece in pieces] == list("♛♜♝♞")
    page.keyboard.press("Escape")
    page.wait_for_selector(".picked", state="detached")
    assert focused(page) == square("a8")
    drag(page, square("b7"), square("b8"))
    page.keyboard.press("Enter")
    assert moves(page, 1) == ["b8=Q+"]
    assert focused(page) == square("b8")


def test_jumps_are_dragged_hop_by_hop_or_to_their_end_where_the_route_is_asked_for(visit):
    page = begin(visit(), "Checkers", fen="B:W6,7,14,15,32:B2")
    drag(page, "0,3", "4,3")
    assert page.locator("dialog button .route").count() == 2
    page.get_by_role("button", name="2x11x18").click()
    assert moves(page, 1) == ["2x11x18"]

    page = begin(visit(), "Checkers", fen="B:W6,14,15,32:B1")
    drag(page, "0,1", "2,3")
    assert middle(page.locator(".preview")) == pytest.approx(centre(page, "2,3"), abs=1)
    drag(page, "2,3", "4,5")
    assert moves(page, 1) == ["1x10x19"]


def test_a_piece_is_dragged_and_then_the_rest_of_its_move_is_clicked(visit):
    page = begin(visit(), "archers")
    drag(page, "a", "b")
    assert page.locator(".picked").count() == 2
    click(page, "a")
    assert moves(page, 1) == ["a-b/a"]


def test_a_hint_shows_the_values_of_the_piece_that_is_picked(visit):
    library("chess")
    page = begin(visit(), "Chess", "bot:random", fen=CASTLING)
    with page.expect_response("**/hint") as answer:
        page.get_by_role("button", name="Hint").click()
    worths = {each["move"]: each["worth"] for each in answer.value.json()["hint"]}
    page.wait_for_selector(".badges g")
    click(page, square("e1"))
    kings = [worth for move, worth in worths.items() if move.startswith("e1")]
    assert page.locator(".badges text").all_text_contents() == kings


def test_the_rook_slides_and_a_captured_piece_fades_unless_less_motion_is_asked_for(visit):
    page = chess(visit(), "4k3/8/8/8/1p6/8/P7/4K2R w K - 0 1")
    page.evaluate(NOTE_ANIMATIONS)
    click(page, square("a2"), square("a4"))
    moves(page, 1)
    drag(page, square("b4"), square("a3"))
    moves(page, 2)
    assert animations(page) == {slide((0, 600), (0, 400)), "1 0"}
    click(page, square("e1"), square("g1"))
    moves(page, 3)
    assert animations(page) >= {slide((400, 700), (600, 700)), slide((700, 700), (500, 700))}
    page.emulate_media(reduced_motion="reduce")
    click(page, square("a3"), square("a2"))
    moves(page, 4)
    assert animations(page) == set()


def test_othellos_discs_turn(visit):
    page = begin(visit(), "Othello")
    page.evaluate(NOTE_ANIMATIONS)
    click(page, "2,3")
    moves(page, 1)
    turned = {each.split(" scale")[0] for each in animations(page) if "scale(0, 1)" in each}
    assert turned == {"translate(300px, 300px)"}


@pytest.mark.parametrize(
    ("title", "target"), [("Connect Four", ".live"), ("Calling Numbers", ".choices button")]
)
def test_a_double_click_plays_once_though_the_first_move_is_over_by_its_second_half(
    visit, title, target
):
    page = begin(visit(), title)
    page.mouse.move(*middle(page.locator(target).first))
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        moves(page, 1)
        page.wait_for_selector(target)
    page.locator(target).last.click()
    first, second = moves(page, 2)
    assert first != second
