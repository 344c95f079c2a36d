"""Using the app as its pages do, and the pages as a person does."""

from urllib.parse import urlsplit

from tests.services.web.support import request
from tests.support import library

YOU = {"kind": "you", "name": "Ada"}
FRIEND = {"kind": "friend", "name": "Friend"}


def a_bot(name):
    return {"kind": "bot", "name": name}


class Visitor:
    """Somebody at one game, with a seat's token or with none."""

    def __init__(self, app, game, seat=None):
        self.app, self.game, self.seat = app, game, seat

    def __call__(self, action="", **fields):
        headers = {"plyground-seat": self.seat} if self.seat else {}
        body = fields if action else None
        return request(self.app.url, f"/api/games/{self.game}{action}", body, headers=headers)

    def state(self):
        return self().json["state"]

    def move(self, move):
        return self("/move", move=move, revision=self.state()["revision"])

    def answer(self, kind, accept=True):
        return self("/answer", kind=kind, accept=accept, revision=self.state()["revision"])

    def resign_and_review(self):
        self("/resign")
        return self("/review").json


def start(app, *seats, board="tictactoe", **fields):
    return Visitor(app, **app("/games", {"board": board, "seats": seats, **fields}).json)


def following(visitor, *protocols):
    """The socket on which a page follows a game."""
    address = f"ws://{urlsplit(visitor.app.url).netloc}/api/games/{visitor.game}/live"
    connect = library("websockets.sync.client").connect
    return connect(address, subprotocols=["plyground", *protocols], proxy=None)


def friends(app, name="Bo", **fields):
    """The host, Ada, who has side 0, and a friend who has joined."""
    host = start(app, YOU, FRIEND, **fields)
    invite = host().json["invite"]
    return host, Visitor(app, **app(f"/invitations/{invite}/join", {"name": name}).json)


def play(visitors, moves):
    """They take turns."""
    for ply, move in enumerate(moves):
        answer = visitors[ply % len(visitors)].move(move)
        assert answer.status == 200, answer.json


def begin(page, title, opponent="here", **options):
    page.select_option("[name=opponent]", opponent)
    if options:
        page.get_by_label(f"Options for {title}").click()
        for name, value in options.items():
            page.fill(f"dialog [name={name}]", value)
        page.keyboard.press("Enter")
    else:
        page.get_by_label(f"Play {title}").click()
    page.wait_for_selector(".stage > *")
    return page


def moves(page, count):
    """The list of moves, once it has that many."""
    page.wait_for_function("n => document.querySelectorAll('.moves li').length === n", arg=count)
    return page.locator(".moves li").all_inner_texts()


def click(page, *cells):
    for cell in cells:
        page.click(f'.live[data-pick="{cell}"]')
