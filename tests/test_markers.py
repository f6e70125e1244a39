from tests.markers import SLOW


def test_the_slow_list_names_no_file_that_has_moved(pytestconfig):
    paths = [entry.partition("::")[0] for entry in SLOW]
    assert [path for path in paths if not (pytestconfig.rootpath / path).exists()] == []
