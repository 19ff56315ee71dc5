"""Synthetic examples that need no model: other languages, emoji, and text as it is transcribed or typed."""

import random
import re
import string
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

from tools.text.examples import Example, example
from tools.text.meanings import from_fine

EMOJI = {
    "joy": "😀 😃 😄 😁 😊 🙂 ☺️ 😺 😸 🤗 😋 😎 😇 🤠 🌈 🌞 ✨ 💃 🕺 :) :-) :D :-D =) ^_^ ;) ;-) :]",
    "amusement": "😂 🤣 😆 😹 😜 😝 😛 🤪 😉 🤭 😅 💀 xD :P",
    "love": "❤️ 😍 🥰 😘 😗 😙 😚 😽 😻 💕 💖 💗 💓 💞 💘 💝 💟 ❣️ ♥️ 💙 💜 💚 💛 🧡 🤍 🤎 🖤 🩷 🩵 🩶 🫶 💋"
    " 💌 💑 💏 🌹 <3",
    "excitement": "🎉 🥳 🤩 🎊 🙌 🔥 🥂 🍾 🎈 🎆",
    "approval": "👍 👌 ✅ 💯 🤝 ✌️ 🤙 🫡",
    "admiration": "👏 🌟 ⭐ 🏆 💪 🥇",
    "gratitude": "🙏 💐 🥹",
    "optimism": "🤞 🍀",
    "relief": "😌",
    "sadness": "😢 😭 ☹️ 🙁 😔 😿 💔 😥 🥺 😪 🥀 🥲 🤕 :( :-( :'( </3 =( :[",
    "disappointment": "😞 😩 😫 😣 😓 🫤 🫠 :/",
    "anger": "😡 😠 🤬 👿 😤 😾 🖕 💢 🗯️ >:(",
    "annoyance": "🙄 😒 😑 🤦 🤦‍♀️ 🤦‍♂️ -_-",
    "disapproval": "👎 🙅",
    "fear": "😨 😱 😰 😧 🙀 🫣",
    "nervousness": "😟 😬",
    "disgust": "🤢 🤮 💩 😖",
    "surprise": "😮 😲 😯 😦 🤯 😳 🫢 🫨 ⁉️ :O :-o",
    "confusion": "🤔 😕 🤨 🧐 🤷",
    "neutral": "😐 😶 🚗 📦 📅 ☕ 📎 🏠 🚌 🚆 ✈️ 🎫 💳 📱 📞 🔑 🕒 📍 ➡️ 👉 👋 👀 🍕 🐍 🕷️ 🐕 ⚽ 💊 🔪"
    " ⚡ 🌧️ 💻 🛒 🧾 😴 😷",
}


def with_emoji(plain: Sequence[str], seed: int) -> Iterator[Example]:
    """Each emoji alone, and after sentences that are neutral without it."""
    dice = random.Random(seed)
    for name, faces in EMOJI.items():
        for face in faces.split():
            for before in (*[""] * 8, *dice.choices(plain, k=12)):
                text = f"{before.rstrip('. ')} {face * dice.choice((1, 1, 2, 3))}"
                yield example(text, "emoji", (), 1, **from_fine({name: 1.0}))


def word_salad(known: Collection[str], seed: int) -> Iterator[Example]:
    """Words drawn by their frequency in some forty languages. Known ones too, or disorder would pass for foreign."""
    import wordfreq

    dice, english = random.Random(seed), set(wordfreq.top_n_list("en", 6000))
    for language in sorted(wordfreq.available_languages("small")):
        words, frequencies = zip(*wordfreq.get_frequency_dict(language, "small").items(), strict=True)
        cumulative, space = list(accumulate(frequencies)), "" if language in ("zh", "ja") else " "
        many = 8000 if language == "en" else 2500 if words[0].isascii() else 400
        for _ in range(many):
            chosen = dice.choices(words, cum_weights=cumulative, k=dice.choice((2, 3, 3, 4, 5, 6, 8, 12, 20)))
            if language in known or not english.issuperset(chosen):
                end = dice.choice(("", "", ".", ".", "!", "?", " " + dice.choice([*EMOJI["joy"].split(), "😢", "😡"])))
                yield example(space.join(chosen) + end, "languages", known=float(language in known))
    for _ in range(2000):
        keys = ("".join(dice.choices(string.ascii_lowercase, k=dice.randint(4, 9))) for _ in range(dice.randint(2, 5)))
        yield example(" ".join(keys), "languages", known=0.0)


def transcribed(text: str) -> str:
    """With no punctuation. The tokenizer takes out the capitals."""
    return re.sub(r"[.,!?;:\"\u201c\u201d\u2026*()-]+", " ", text) if re.search(r"\w\w", text) else text


def mistyped(text: str, dice: random.Random) -> str:
    """With a letter lost, doubled, swapped or wrong in about one word of seven, and often no apostrophes."""

    def slip(found: re.Match[str]) -> str:
        word, at = found[0], dice.randrange(1, len(found[0]) - 1)
        rests = (word[at + 1 :], word[at] + word[at:], word[at + 1] + word[at] + word[at + 2 :])
        wrong = dice.choice(string.ascii_lowercase) + word[at + 1 :]
        return word[:at] + dice.choice((*rests, wrong)) if dice.random() < 0.15 else word

    text = re.sub(r" ?['\u2019] ?(?=[a-z]{1,2}\b)", "", text) if dice.random() < 0.6 else text
    return re.sub(r"[A-Za-z]{4,}", slip, transcribed(text) if dice.random() < 0.4 else text)
