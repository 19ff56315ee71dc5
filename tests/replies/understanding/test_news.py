"""Which news a turn tells."""

import pytest

from edge_emotion.api.text import shared_reader
from edge_emotion.replies.understanding.news import NewsReader
from edge_emotion.settings import Settings
from tools.guard.lines import news_lines


@pytest.fixture(scope="module")
def news_in():
    return NewsReader(shared_reader(Settings())).news_in


def test_most_held_out_news_is_found_and_little_is_taken_for_other_news(news_in):
    found = [(kind, news_in(text)) for kind, texts in news_lines("valid").items() for text in texts]
    assert sum(kind == name for kind, name in found) >= 48
    assert sum(name not in (kind, None) for kind, name in found) <= 2


def test_one_sentence_out_of_its_story_brings_no_condolence(news_in):
    assert news_in("Our cat spent the night at the vet. They wanted to take some pictures of her paw.") is None
