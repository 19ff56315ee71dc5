from edge_emotion.outputs.escaping import printable


def test_every_kind_of_space_stays_and_what_a_terminal_would_obey_is_escaped():
    assert printable("16\xa0s\u3000\x1b[2J\u2028") == "16\xa0s\u3000\\x1b[2J\\u2028"
