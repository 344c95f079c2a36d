from plyground import Score


def test_a_draw_is_half_a_point():
    score = Score(wins=5, draws=2, losses=1)
    assert score.games == 8
    assert score.share == 0.75
