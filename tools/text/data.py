"""All that the text models train on."""

import random
from collections.abc import Collection
from dataclasses import replace

from tools.common.workspace import Workspace
from tools.text.corpora import read_split, without_held_out
from tools.text.examples import Example, example
from tools.text.lines import training_lines
from tools.text.made_up import with_emoji, word_salad
from tools.text.service import with_presumed_labels


def _all_sets(space: Workspace) -> list[Example]:
    def read() -> list[Example]:
        examples = read_split(space.data, "train")
        plain = [
            each.text
            for each in examples
            if each.corpus == "dailydialog" and each.truth("emotion") == "neutral" and len(each.text) < 45
        ]
        # Everyday talk on many subjects, with no turns before it, is there for the embedding.
        examples += [example(each.text, "talk") for each in examples if each.corpus == "dailydialog"][::2]
        examples += with_emoji(plain, space.seed)
        lines = training_lines([(turn,) for turn in plain], space.seed)
        return without_held_out(space.data, [*map(with_presumed_labels, examples), *lines])

    return space.cached("text-train-2.examples", read)


def english_set(space: Workspace) -> list[Example]:
    """BRIGHTER's English is left out: it calls most unease fear."""
    return [each for each in _all_sets(space) if not each.corpus.startswith("brighter")]


def other_languages(space: Workspace, known: Collection[str]) -> list[Example]:
    """What teaches which languages are known, and for a model that knows several, their emotions."""
    salad = space.cached(f"text-{'-'.join(known)}-2.salad", lambda: list(word_salad(known, space.seed)))
    real = [each for each in _all_sets(space) if each.corpus.startswith("brighter")]
    if len(known) > 1:
        real = [replace(each, corpus="brighter") for each in real]
    else:
        real = [example(each.text, "languages", known=float(each.corpus == "brighter-eng")) for each in real]
    # Only the text decides whether its language is known, so some get English turns before them.
    dice, turns = random.Random(space.seed), [each.context for each in english_set(space) if each.context]
    return [replace(each, context=dice.choice(turns)) if dice.random() < 0.15 else each for each in salad + real]


def valid_set(space: Workspace) -> list[Example]:
    """The largest sets are thinned, to keep the check short."""
    examples = space.cached("text-valid-2.examples", lambda: read_split(space.data, "valid"))
    every = {"goemotions": 2, "dailydialog": 8, "requests": 4, "intents": 4, "telling": 0, "listening": 0}
    return [
        each
        for place, each in enumerate(examples)
        if (step := every.get(each.corpus, 1)) and place % step == 0 and not each.corpus.startswith("brighter")
    ]
