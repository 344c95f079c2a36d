import pytest

from plyground.bots.bundle import Bundle
from tests.support import write


@pytest.mark.parametrize("test", ['__name__ == "__main__"', '"__main__" == __name__'])
def test_a_bot_is_not_shown_what_a_plugin_imports_only_as_a_script(test):
    write("answer.py", "")
    write("tables.py", "")
    plugin = write("game.py", f"if {test}:\n    import answer\nelse:\n    import tables")
    assert set(Bundle.of_plugin(plugin, rules_only=True).files) == {"game.py", "tables.py"}
