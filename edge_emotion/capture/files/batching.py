"""Fewer and larger pieces of work: short blocks of sound are joined, and frames are decoded several in a row."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

from edge_emotion.capture.files.messages import SAMPLE_BYTES, Message, RawPicture, RawSound

BLOCK_SECONDS = 0.1
"""A codec's blocks are a fifth as long, and each costs as much to handle as a long one."""
JITTER_SECONDS = 0.002
"""Containers round their timestamps. A block that is further from the end of the last begins a new run of sound."""
BATCH_MESSAGES = 32
BATCH_PIXELS = 5_000_000


def joined(blocks: Iterable[RawSound]) -> Iterator[RawSound]:
    """The same sound, in blocks of about `BLOCK_SECONDS` where it is unbroken."""
    run: list[RawSound] = []
    length = 0
    for block in blocks:
        if run and (length >= BLOCK_SECONDS * block.sample_rate or not _follows(block, run[0], length)):
            yield _join(run, length)
            run = []
            length = 0
        run.append(block)
        length += block.length
    if run:
        yield _join(run, length)


def _follows(block: RawSound, first: RawSound, length: int) -> bool:
    return (
        _format(block) == _format(first) and abs(first.time + length / first.sample_rate - block.time) <= JITTER_SECONDS
    )


def _format(block: RawSound) -> tuple[str, int, int, int]:
    return block.sample_format, block.channels, block.sample_rate, len(block.planes)


def _join(run: list[RawSound], length: int) -> RawSound:
    first = run[0]
    sample_bytes = SAMPLE_BYTES[first.sample_format] * first.channels // len(first.planes)
    planes = [
        bytearray().join(memoryview(block.planes[index])[: block.length * sample_bytes] for block in run)
        for index in range(len(first.planes))
    ]
    return first._replace(planes=planes, length=length)


def in_batches(messages: Generator[Message, None, None]) -> Generator[Message, None, None]:
    """The same messages, decoded some way ahead.

    The decoder and the models push each other out of the processor's caches, so both are quicker if they take
    longer turns. The first message comes at once, and an error comes after all that was decoded before it.
    """
    with closing(messages):
        yield next(messages)
        batch: list[Message] = []
        pixels = 0
        try:
            for message in messages:
                batch.append(message)
                if isinstance(message, RawPicture):
                    pixels += message.width * message.height
                if len(batch) >= BATCH_MESSAGES or pixels >= BATCH_PIXELS:
                    yield from batch
                    batch = []
                    pixels = 0
        except Exception:
            yield from batch
            raise
        yield from batch
