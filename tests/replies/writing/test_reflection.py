import pytest

from edge_emotion.replies.writing.reflection import event_and_cause, named, reflected


@pytest.mark.parametrize(
    ("text", "event", "cause"),
    [
        ("I'm so sad because my cat ran away.", "my cat ran away", "my cat ran away"),
        ("Yesterday I missed the bus because my alarm failed", "I missed the bus", "my alarm failed"),
        ("I am so nervous. I have an exam tomorrow!", "I have an exam tomorrow", None),
        ("I feel awful", None, None),
    ],
)
def test_the_chain_has_the_speakers_own_words_and_invents_no_cause(text, event, cause):
    assert event_and_cause(text) == (event, cause)


@pytest.mark.parametrize(
    ("event", "echo"),
    [
        ("I lost my keys", "you lost your keys"),
        ("I was late for my flight", "you were late for your flight"),
        ("i didnt get the job", "you didn't get the job"),
        ("Our car was stolen", "your car was stolen"),
        ("I lost my card 4929 1234", None),
        ("my card is four nine two nine", None),
        ("I met Maria at the park", None),
        ("I think I have cancer", None),
        ("my boss is a bastard", None),
        ("I told you about my dog", None),
        ("I stole money from my sister", None),
        ("i lost my job i need money", None),
    ],
)
def test_only_a_short_clause_of_everyday_words_is_said_back(event, echo):
    assert reflected(event) == echo


def test_a_relation_is_named_only_if_it_is_clear_who_is_meant():
    assert named("My dog died") == {"who": "your dog"}
    assert named("My mom says that Joe died", True) == named("My dad went to a funeral", True) == {}
    assert named("My friend's dog died") == named("My mom told me that my aunt died") == {}
