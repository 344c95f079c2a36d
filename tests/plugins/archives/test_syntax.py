"""The parser that PGN and PDN share, against games whose content is known beforehand."""

import re
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyground_plugins.archives import syntax
from plyground_plugins.archives.syntax import MAX_MOVES, compose, parse

RESULTS = ("1-0", "0-1", "1/2-1/2", "*")
MOVES = ("e4", "Nbd7", "O-O", "0-0-0", "exd8=Q+", "e7e8q", "11-15", "1-10", "2x11x18", "01-06")
ASIDES = (
    *("", "{}", "{1-0 (e4}", '{two\n[%clk 0:01] lines; "*"\n}', "; 0-1 {\n", "\n% ( escaped\n"),
    *("$14", "!?", "(?!)", "+-", "±", "N", "12.", "12...", "3. ...", "\n\n"),
    *("(1... e5 1-0)", "(9-13 {)} (d4\n(c4)) *)"),
)

names = st.sampled_from(("Site", "White", "Black", "Date", "My_Tag"))
values = st.text('ab é高"\\[]{};%*', max_size=8)
plies = st.lists(st.tuples(st.sampled_from(MOVES), st.sampled_from(ASIDES)), max_size=8)
games = st.tuples(st.dictionaries(names, values), plies, st.sampled_from((*RESULTS, "")))


def parsed(text):
    return list(parse(text.splitlines(keepends=True), RESULTS))


def with_asides(tags, plies, result):
    phrases = [f"{move} {aside}" for move, aside in plies]
    return compose({"Event": "?"} | tags, [*phrases, result])


@given(st.lists(games, max_size=4), st.booleans())
def test_no_aside_changes_a_games_line_tags_moves_or_result(games, final_newline):
    text, expected = "", []
    for tags, plies, result in games:
        moves = [move for move, _ in plies]
        expected.append((text.count("\n") + 1, {"Event": "?"} | tags, moves, result, ""))
        text += with_asides(tags, plies, result)
    found = parsed(text if final_newline else text.rstrip())
    assert [(g.line, g.tags, g.moves, g.result, g.fault) for g in found] == expected


@settings(max_examples=200)
@given(st.text('{}()[]"\\;%$*!?.-/x012e4 \n', max_size=40) | st.text(max_size=20))
def test_no_damage_to_one_game_reaches_its_neighbours(damage):
    good = '[Event "Good"]\n[Site "Here"]\n1. e4 e5 1-0\n'
    first, *_, last = parsed(f'{good}[Event "Bad"]\n1. d4 {damage}\n{good}')
    for game in (first, last):
        assert game.tags == {"Event": "Good", "Site": "Here"}
        assert game.moves == ["e4", "e5"]
        assert not game.fault


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("1.e4!e5?!2.Nf3{x}Nc6(2...d6)3.Bb5$1 a6*", [["e4", "e5", "Nf3", "Nc6", "Bb5", "a6"]]),
        ("1 e4 e5 2 exd6 e.p. 2… Nf6", [["e4", "e5", "exd6", "Nf6"]]),
        ("1. 1- 6 10x 1* 2. 1-10 1-0 1. 9-13 0-1", [["1-6", "10x1", "1-10"], ["9-13"]]),
        ('My games\n\n[Event "A"]\n1. e4 1-0 Black resigned.\n', [["e4"]]),
        ('[Event "A"]\n\n[Site "B"]\n[Event "C"]\n1. e4', [[], ["e4"]]),
    ],
)
def test_the_ways_that_moves_are_written(text, moves):
    assert [game.moves for game in parsed(text)] == moves


@settings(max_examples=200)
@given(st.lists(st.sampled_from((*MOVES, *ASIDES, *RESULTS, '[A "b"]', "ep", "Z0", " ", " ", " "))))
def test_the_quick_patterns_read_what_the_tokens_do(pieces):
    never = re.compile("(?!)")
    quickly = parsed("".join(pieces))
    with patch.multiple(syntax, _PLAIN_RUN=never, _PLAIN_TAG=never):
        assert parsed("".join(pieces)) == quickly


def test_a_tag_may_have_bare_quotes_or_end_in_a_backslash():
    [game] = parsed('[White "Al "Ace" Roe"] [Site "C:\\"]')
    assert game.tags == {"White": 'Al "Ace" Roe', "Site": "C:\\"}


def test_a_tag_may_have_curly_quotes():
    [game] = parsed("[Site “Here”]")
    assert game.tags == {"Site": "Here"}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("1. e4\n{ never closed\ne5 1-0", "comment that opens on line 3 has no }"),
        ("1. e4\n(1. d4\n(1. c4) e5 1-0", "variation that opens on line 3 has no )"),
        ("1. e4 ) e5", "line 2 has a stray )"),
        ("[Site 'Here']\n1. e4", "tag on line 2"),
        pytest.param("e4 " * (MAX_MOVES + 1), "at most 100,000 moves", id="long"),
    ],
)
def test_a_fault_is_named_by_its_line(text, fault):
    bad, good = parsed(f'[Event "A"]\n{text}\n[Event "B"]\n1. d4 *')
    assert fault in bad.fault
    assert good.moves == ["d4"]
    assert good.fault == ""
