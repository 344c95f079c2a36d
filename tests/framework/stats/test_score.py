from plyground import Score


def test_the_distinct_games_count_unless_told_otherwise():
    assert Score(5, 0, 5, 3).counted == 3
    assert Score(5, 0, 5, 3, counted=10).counted == 10
    assert Score(5, 0, 5, 3, counted=0).counted == 0
