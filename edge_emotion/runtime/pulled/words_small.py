"""The largest transcriber, and the best in languages other than English."""

from dataclasses import replace

from edge_emotion.runtime.pulled import words

MODEL = replace(
    words.MODEL,
    name="words-small",
    title="Whisper-small by OpenAI (Apache-2.0), the largest transcriber",
    repository="openai/whisper-small",
    revision="973afd24965f72e36ca33b3055d56a652f456b4d",
    files={
        "config.json": "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4",
        "generation_config.json": "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
        "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
        "model.safetensors": "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    },
)
