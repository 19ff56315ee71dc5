from tests.support.groups import REAL_TIME, SLOW, TESTS


def test_each_path_in_a_group_exists():
    """A file that was renamed would otherwise leave its group in silence."""
    assert [name for name in (*REAL_TIME, *SLOW) if not (TESTS / name).exists()] == []
