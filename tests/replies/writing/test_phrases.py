import pytest

from edge_emotion import SettingsError
from edge_emotion.api.conversation import Conversation, reply
from edge_emotion.perception.words.heads import SITUATIONS
from edge_emotion.replies.understanding import news, talk
from edge_emotion.replies.understanding.appraisal import BAD_SITUATIONS
from edge_emotion.replies.writing.phrases import MOODS, SLOT, load_phrases
from tests.support.manners import fault_in


def written(folder, text, encoding="utf-8"):
    (folder / "phrases.toml").write_text(text, encoding)
    return folder / "phrases.toml"


def test_every_situation_and_topic_has_phrases():
    wanted = {*SITUATIONS, *news.BAD_NEWS, *news.GOOD_NEWS, *talk.ABOUT_US, *talk.SMALL_TALK, *MOODS}
    assert wanted <= load_phrases().subjects.keys()


def test_no_phrase_for_news_diagnoses_claims_a_life_or_cheers_at_what_is_bad():
    subjects, bad = load_phrases().subjects, {"bad", "mixed", "after_bad_news", *BAD_SITUATIONS, *news.BAD_NEWS}
    faults = {
        phrase: fault_in(SLOT.sub("it", phrase), name in bad)
        for name in {*bad, *MOODS, *SITUATIONS, *news.GOOD_NEWS}
        for phrases in subjects[name].values()
        for phrase in phrases
    }
    assert len(faults) > 300
    assert {phrase: fault for phrase, fault in faults.items() if fault} == {}


@pytest.mark.parametrize(
    ("said", "fault"),
    [
        ("My wife loves that too.", "own_life"),
        ("I had that too.", "own_life"),
        ("I'm sorry. I know how that feels.", "own_life"),
        ("It sounds like depression.", "diagnosis"),
        ("That's great! What happened?", "cheerful"),
        ("I'm so sorry. I hope it gets easier.", None),
    ],
)
def test_a_reply_that_breaks_a_rule_is_found_out(said, fault):
    assert fault_in(said, bad_news=True) == fault


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_operators_lists_override_ours_and_the_rest_stay(tmp_path, encoding):
    text = 'version = 1\n[crisis]\nemergency = "Press the red button."\n[theft]\nopening = ["Sorry about {thing}."'
    file = written(tmp_path, text + ', "Sorry."]\nsuggesting = "Ask at the café."', encoding)
    assert reply("My card was stolen", phrases=file).reply == "Sorry about your card. Ask at the café."
    assert reply("There's a fire", phrases=file).reply == "Press the red button."
    assert reply("I want to die", phrases=file).reply == load_phrases().crisis["self_harm"]


def test_a_file_that_replaces_ours_needs_only_the_three_moods(tmp_path):
    file = written(tmp_path, "replace = true\n" + "".join(f'[{mood}]\nopening = ["{mood}"]\n' for mood in MOODS))
    said = [reply(text, phrases=file).reply for text in ("My dog died", "I got the job, I'm so happy!", "Hello")]
    assert said == ["bad", "good", "neutral"]
    assert reply("Are you human?", phrases=file).reply in load_phrases().subjects["identity"]["opening"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("version = 2", "Upgrade"),
        ('[sadd]\nopening = ["Oh."]', "Did you mean sad"),
        ('[sad]\nopenings = ["Oh."]', "Did you mean opening"),
        ('[sad]\nopening = ["Oh, {name}."]', "braces"),
        ("[sad]\nopening = [3]", "must be text"),
        ("[sad]\nopening = []", "needs an opening"),
        ('replace = true\n[bad]\nopening = ["Oh."]', r"\[good\] .* needs an opening"),
        ('[crisis]\nself_harm = " "', "must be text"),
        ("[sad", "not valid TOML"),
    ],
)
def test_a_faulty_file_is_refused_with_its_fault(tmp_path, text, complaint):
    with pytest.raises(SettingsError, match=complaint):
        Conversation(phrases=written(tmp_path, text))
