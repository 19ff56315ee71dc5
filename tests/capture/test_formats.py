"""A seeded sweep of containers, codecs, pixel formats and channel layouts: each reads as the plain file does."""

import io
import random
from fractions import Fraction

import av
import cv2
import numpy as np
import pillow_heif
import pytest
import soxr
from av.video.reformatter import ColorRange
from PIL import Image, ImageCms, ImageOps

from edge_emotion import InputError
from edge_emotion.capture.conditioning import MonoResampler, to_float
from edge_emotion.capture.files.media_file import MediaFile

SEEDED = random.Random(7)
VIDEO_CODECS = {
    "mp4": ["libx264", "libx265", "mpeg4", "libvpx-vp9"],
    "mov": ["libx264", "prores", "mjpeg", "png", "qtrle"],
    "mkv": ["libx264", "ffv1", "mpeg2video"],
    "webm": ["libvpx", "libvpx-vp9"],
    "avi": ["mpeg4", "mjpeg", "huffyuv", "utvideo", "msmpeg4"],
    "ts": ["libx264", "mpeg2video"],
    "flv": ["flv", "libx264"],
    "wmv": ["wmv2"],
    "apng": ["apng"],
}
PICTURE_CODECS = {"png": "png", "jpg": "mjpeg", "bmp": "bmp", "tif": "tiff", "webp": "libwebp", "ppm": "ppm"}
SOUND_CODECS = {
    "wav": ["pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_f32le", "pcm_f64le", "pcm_mulaw"],
    "m4a": ["aac", "alac"],
    "ogg": ["libopus", "flac"],
    "flac": ["flac"],
    "mka": ["libopus", "ac3", "aac"],
    "mp3": ["libmp3lame"],
    "aiff": ["pcm_s16be"],
    "mov": ["pcm_s16le"],
    "caf": ["pcm_s24be"],
    "au": ["pcm_s16be"],
}
LAYOUTS = ["mono", "stereo", "5.1", "7.1"]
MOST_CHANNELS = {"libmp3lame": 2, "alac": 6, "ac3": 6}
FEW_COLOURS = ("mono", "pal8", "rgb8", "rgb4", "bgr8", "bgr4")
"""FFmpeg dithers a picture to write it in these formats, so it is not the same picture."""


def pixel_formats(codec, count):
    names = sorted(each.name for each in av.Codec(codec, "w").video_formats if not each.name.startswith(FEW_COLOURS))
    if codec.startswith("libvpx"):  # It lists formats with transparency that it writes only on request.
        names = [name for name in names if "a" not in name]
    if codec == "apng":  # FFmpeg cannot read its own animations of 16 bits with transparency.
        names = [name for name in names if name not in ("rgba64be", "ya16be")]
    return SEEDED.sample(names, min(count, len(names)))


def layouts(codec):
    """The widest always, and one of the others."""
    *others, widest = [each for each in LAYOUTS if av.AudioLayout(each).nb_channels <= MOST_CHANNELS.get(codec, 8)]
    return [widest, SEEDED.choice(others)]


VIDEOS = [
    (ending, codec, pixel_format)
    for ending, codecs in VIDEO_CODECS.items()
    for codec in codecs
    for pixel_format in pixel_formats(codec, 2)
]
PICTURES = [(ending, codec, each) for ending, codec in PICTURE_CODECS.items() for each in pixel_formats(codec, 20)]
SOUNDS = [
    (ending, codec, layout) for ending, codecs in SOUND_CODECS.items() for codec in codecs for layout in layouts(codec)
]


class Pipe:
    """A file that cannot go back to fill in its header."""

    def __init__(self, file):
        self.name = file.name
        self.write = file.write


def write_pictures(path, picture, codec, pixel_format, count):
    height, width = picture.shape[:2]
    options = {"x265-params": "log-level=none:pools=none"} if codec == "libx265" else {}
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, 25, options, width=width, height=height, pix_fmt=pixel_format)
        stream.codec_context.bit_rate = 4_000_000
        color_range = "JPEG" if codec == "mjpeg" or pixel_format.startswith(("gray", "yuvj")) else None
        if color_range:
            stream.codec_context.color_range = ColorRange[color_range]
        for index in range(count):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24").reformat(
                format=pixel_format, dst_color_range=color_range
            )
            frame.pts = index
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def write_channels(path, samples, codec, layout="mono", piped=False, **options):
    """The same sound in every channel, at 48 kHz."""
    channels = av.AudioLayout(layout).nb_channels
    packed = np.repeat(soxr.resample(samples, 16_000, 48_000), channels)[None]
    with open(path, "wb") as opened, av.open(Pipe(opened) if piped else opened, "w", options=options) as file:
        stream = file.add_stream(codec, 48_000, layout=layout)
        stream.codec_context.bit_rate = 64_000 * channels
        frame = av.AudioFrame.from_ndarray(packed, "flt", layout)
        frame.sample_rate = 48_000
        frame.pts = 0
        file.mux([*stream.encode(frame), *stream.encode()])
    return path


def read(path, isolated=True):
    with MediaFile(path, isolated=isolated) as file:
        return file, list(file)


def assert_same_picture(frame, plain, within=4):
    """By brightness, as some formats are grey. Where there is colour, it must be right too."""
    grey = cv2.cvtColor(plain, cv2.COLOR_BGR2GRAY)
    colour = frame.colour()
    assert colour.shape == plain.shape
    assert cv2.absdiff(frame.grey(), grey).mean() < within
    assert cv2.absdiff(colour, plain if np.ptp(colour, axis=2).any() else np.dstack([grey] * 3)).mean() < within


def assert_same_sound(sounds, plain):
    resampler = MonoResampler(48_000, sounds[0].samples.shape[1], 16_000)
    heard = resampler(to_float(np.concatenate([each.samples for each in sounds])), last=True)
    assert len(heard) == pytest.approx(len(plain), abs=1000)
    # Some codecs add a delay, and some keep only the bass of one channel.
    middle = plain[1000:-1000]
    delay = np.correlate(heard, middle).argmax()
    assert np.corrcoef(heard[delay : delay + len(middle)], middle)[0, 1] > 0.95
    assert heard.std() == pytest.approx(plain.std(), rel=0.25)


@pytest.fixture(scope="module")
def plain(smile):
    """Small, not square, and with rows that a decoder pads."""
    return cv2.resize(smile[80:440, 120:420], (100, 120), interpolation=cv2.INTER_AREA)


@pytest.fixture
def image(plain):
    return Image.fromarray(plain[..., ::-1])


@pytest.fixture(scope="module")
def words(speech):
    return speech[16_000:24_000]


@pytest.mark.parametrize(("ending", "codec", "pixel_format"), VIDEOS)
def test_a_video_reads_as_the_plain_one(plain, tmp_path, ending, codec, pixel_format):
    file, frames = read(write_pictures(tmp_path / f"a.{ending}", plain, codec, pixel_format, 8))
    assert (file.damage, file.is_picture) == (None, False)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(8) / 25, abs=0.002)
    assert_same_picture(frames[-1], plain, within=6)


@pytest.mark.parametrize(("ending", "codec", "pixel_format"), PICTURES)
def test_a_picture_reads_as_the_plain_one(plain, tmp_path, ending, codec, pixel_format):
    file, (frame,) = read(write_pictures(tmp_path / f"a.{ending}", plain, codec, pixel_format, 1))
    assert (file.damage, file.is_picture) == (None, True)
    assert_same_picture(frame, plain, within=6)


@pytest.mark.parametrize(("ending", "codec", "layout"), SOUNDS)
def test_a_sound_reads_as_the_plain_one(words, tmp_path, ending, codec, layout):
    file, sounds = read(write_channels(tmp_path / f"a.{ending}", words, codec, layout))
    assert (file.damage, sounds[0].samples.shape[1]) == (None, av.AudioLayout(layout).nb_channels)
    assert_same_sound(sounds, words)


@pytest.mark.parametrize("ending", ["wav", "au", "caf", "flac", "mp3", "ogg", "mka"])
def test_a_sound_that_was_written_to_a_pipe_is_whole(words, tmp_path, ending):
    file, sounds = read(write_channels(tmp_path / f"a.{ending}", words, SOUND_CODECS[ending][0], piped=True))
    assert file.damage is None
    assert_same_sound(sounds, words)


@pytest.mark.parametrize("ending", ["png", "jpg", "tiff", "webp"])
@pytest.mark.parametrize("orientation", [1, 2, 5, 6])
def test_a_picture_with_a_colour_profile_is_read_and_turned_upright(image, tmp_path, ending, orientation):
    path = tmp_path / f"a.{ending}"
    exif = Image.Exif()
    exif[0x0112] = orientation
    image.getexif().update(exif)
    image.save(path, exif=exif, icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    _, (frame,) = read(path)
    assert_same_picture(frame, np.array(ImageOps.exif_transpose(image))[..., ::-1].copy(), within=6)


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        *[("RGB", {"compression": each}) for each in ("tiff_lzw", "tiff_adobe_deflate", "packbits", "jpeg")],
        *[(mode, {}) for mode in ("L", "LA", "P", "RGBA", "CMYK")],
        ("RGB", {"big_tiff": True}),
        ("RGB", {"save_all": True, "append_images": [Image.new("RGB", (9, 9))]}),
    ],
)
def test_a_tiff_from_an_editor_or_scanner_is_read(image, plain, tmp_path, mode, options):
    image.convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / "a.tif", **options)
    file, (frame,) = read(tmp_path / "a.tif")
    assert file.damage is None
    assert_same_picture(frame, plain, within=6)


def test_a_tiff_past_the_limit_is_refused(tmp_path):
    Image.new("1", (17_000, 8)).save(tmp_path / "a.tif")
    with pytest.raises(InputError, match="17000x8 pixels is past the limit"):
        read(tmp_path / "a.tif")


@pytest.mark.parametrize(("tile_size", "orientation"), [(0, 1), (0, 6), *[(64, each) for each in range(1, 9)]])
def test_a_heic_is_put_together_from_its_tiles_and_turned_upright(image, tmp_path, tile_size, orientation):
    image = image.resize((150, 100))
    image.getexif()[0x0112] = orientation
    image.info["exif"] = image.getexif().tobytes()
    options = {"tile_size": tile_size, "quality": 90, "enc_params": {"preset": "ultrafast"}, "thumbnails": [64]}
    pillow_heif.encode("RGB", image.size, image.tobytes(), tmp_path / "a.heic", exif=image.info["exif"], **options)
    file, (frame,) = read(tmp_path / "a.heic")
    assert (file.damage, file.is_picture) == (None, True)
    assert_same_picture(frame, np.array(ImageOps.exif_transpose(image))[..., ::-1].copy())


@pytest.mark.parametrize(
    ("ending", "options"), [("webp", {}), ("webp", {"lossless": True}), ("gif", {}), ("png", {}), ("avif", {})]
)
def test_each_frame_of_an_animation_is_read_at_its_time(plain, tmp_path, ending, options):
    pictures = [plain.copy() for _ in range(3)]
    pictures[1][20:60, 30:70] = 0  # An encoder stores only the part that changed.
    pictures[2][80:, :50] = 255
    first, *rest = (Image.fromarray(each[..., ::-1]) for each in pictures)
    first.save(tmp_path / f"a.{ending}", save_all=True, append_images=rest, duration=200, quality=95, **options)
    file, frames = read(tmp_path / f"a.{ending}")
    assert (file.damage, file.is_picture, file.is_animation) == (None, False, True)
    assert [frame.time for frame in frames] == pytest.approx([0, 0.2, 0.4])
    for frame, picture in zip(frames, pictures, strict=True):
        assert_same_picture(frame, picture)


@pytest.mark.parametrize("ending", ["jpg", "png"])
def test_a_photo_past_the_limit_for_frames_is_read_at_half_its_size(tmp_path, ending):
    picture = Image.new("L", (12_000, 6_000))
    picture.paste(255, (0, 0, 3_000, 6_000))
    picture.save(tmp_path / f"a.{ending}", compress_level=1)
    file, (frame,) = read(tmp_path / f"a.{ending}")
    assert (file.damage, frame.grey().shape) == (None, (3_000, 6_000))
    assert frame.grey().mean() == pytest.approx(255 / 4, abs=1)


def test_jpegs_in_a_row_are_a_video_and_a_phones_second_picture_is_not(image, tmp_path):
    content = io.BytesIO()
    image.save(content, "jpeg")
    (tmp_path / "a.mjpeg").write_bytes(5 * content.getvalue())
    assert len(read(tmp_path / "a.mjpeg")[1]) == 5
    image.save(tmp_path / "a.jpg", "mpo", save_all=True, append_images=[image.resize((50, 60))])
    file, frames = read(tmp_path / "a.jpg")
    assert (file.is_picture, len(frames)) == (True, 1)


@pytest.mark.parametrize("ending", ["jpg", "png"])
def test_a_frame_saved_from_an_anamorphic_video_has_its_true_shape(plain, tmp_path, ending):
    with av.open(str(tmp_path / f"a.{ending}"), "w") as file:
        pixel_format = "yuvj420p" if ending == "jpg" else "rgb24"
        stream = file.add_stream(PICTURE_CODECS[ending], 25, width=100, height=120, pix_fmt=pixel_format)
        stream.codec_context.sample_aspect_ratio = Fraction(2)
        file.mux([*stream.encode(av.VideoFrame.from_ndarray(plain, "bgr24")), *stream.encode()])
    assert read(tmp_path / f"a.{ending}")[1][0].grey().shape == (120, 200)


def test_a_jpeg_that_lacks_its_end_is_read_with_a_warning(image, plain, tmp_path):
    content = io.BytesIO()
    image.save(content, "jpeg", quality=95)
    (tmp_path / "a.jpg").write_bytes(content.getvalue()[: int(0.95 * content.tell())])
    file, (frame,) = read(tmp_path / "a.jpg")
    assert "cut off" in file.damage
    assert cv2.absdiff(frame.colour()[:80], plain[:80]).mean() < 4


@pytest.mark.parametrize("ending", ["mkv", "mp4"])
def test_a_video_whose_other_tracks_outlast_it_is_whole(plain, tmp_path, ending):
    path = tmp_path / f"a.{ending}"
    with av.open(str(path), "w") as file:
        streams = [file.add_stream("mpeg4", 25, width=100, height=120) for _ in range(2)]
        for stream, times in zip(streams, ([0, 1, 2], [0, 1, 200]), strict=True):
            for time in times:
                frame = av.VideoFrame.from_ndarray(plain, "bgr24")
                frame.pts = time
                frame.time_base = Fraction(1, 25)
                file.mux(stream.encode(frame))
            file.mux(stream.encode())
    file, frames = read(path)
    assert file.duration > 7
    assert (file.damage, len(frames)) == (None, 3)


def test_an_mkv_whose_subtitles_outlast_the_picture_is_whole(plain, tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:00,100 --> 00:00:09,000\nHello\n")
    video = write_pictures(tmp_path / "plain.mkv", plain, "mpeg4", "yuv420p", 5)
    with (
        av.open(str(tmp_path / "a.mkv"), "w") as file,
        av.open(str(video)) as one,
        av.open(str(tmp_path / "a.srt")) as two,
    ):
        copies = [(source, file.add_stream_from_template(source.streams[0], opaque=True)) for source in (one, two)]
        for source, stream in copies:
            for packet in (each for each in source.demux() if each.size):
                packet.stream = stream
                file.mux(packet)
    file, frames = read(tmp_path / "a.mkv")
    assert file.duration == pytest.approx(9)
    assert (file.damage, len(frames)) == (None, 5)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("ending", "codec"), [("mp3", "libmp3lame"), ("webm", "libopus"), ("ogg", "libopus"), ("aac", "aac")]
)
def test_a_cut_recording_gets_a_warning_even_if_it_states_no_length(speech, tmp_path, ending, codec, piped):
    path = write_channels(tmp_path / f"a.{ending}", speech[:40_000], codec, piped=piped)
    content = path.read_bytes()
    assert read(path)[0].damage is None
    for share in (0.63, 0.81, 0.97):
        path.write_bytes(content[: int(share * len(content))])
        assert "cut off" in read(path)[0].damage


def test_a_browsers_webm_with_clusters_of_unknown_size_is_told_from_a_cut_one(speech, tmp_path):
    path = write_channels(tmp_path / "a.webm", speech[:16_000], "libopus", piped=True)
    content = bytearray(path.read_bytes())
    place = content.index(b"\x1f\x43\xb6\x75") + 4
    size_bytes = 9 - content[place].bit_length()
    content[place : place + size_bytes] = b"\x01" + b"\xff" * 7
    path.write_bytes(content)
    assert read(path)[0].damage is None
    path.write_bytes(content[:-7])
    assert "cut off" in read(path)[0].damage


@pytest.mark.parametrize("ending", ["heic", "tif", "webp", "gif"])
def test_a_damaged_picture_is_read_or_refused_and_a_cut_one_never_passes_as_whole(image, tmp_path, ending):
    path = tmp_path / f"a.{ending}"
    if ending == "heic":
        pillow_heif.encode("RGB", image.size, image.tobytes(), path, tile_size=64)
    else:
        image.save(path, save_all=ending != "tif", append_images=[] if ending == "tif" else [image.rotate(9)])
    whole = np.fromfile(path, np.uint8)

    def complaint(content):
        content.tofile(path)
        try:
            return read(path, isolated=False)[0].damage  # In this process, any other exception fails the test.
        except InputError as error:
            return str(error)

    assert "cut off" in complaint(whole[: int(0.8 * len(whole))])
    chance = np.random.default_rng(0)
    for _ in range(30):
        content = whole.copy()
        content[chance.integers(12, 700, size=3)] = chance.integers(256, size=3)
        complaint(content)
