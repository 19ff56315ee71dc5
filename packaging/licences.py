"""List the licences of what an environment holds, as Markdown: python3 packaging/licences.py SITE_PACKAGES...

A package's licence comes from its metadata. That says nothing of the native libraries in its wheel, so those are
found by their files and looked up in a table. One that the table lacks is an error, so that it cannot ship unlisted.
Only the standard library is used, as this runs where the Debian package is built.
"""

import re
import sys
from collections import defaultdict
from importlib.metadata import Distribution, distributions
from pathlib import Path

INTRODUCTION = """\
# Third-party licences

`packaging/licences.py` made this list from the installed wheels. It is not legal advice. Each wheel's own licence
texts and notices are installed with it, in its `.dist-info` folder or its package. Those of OpenCV, onnxruntime and
OpenVINO also name the code that is linked into them statically, which is not listed here.
"""
GPL_NOTE = """\
**PyAV's wheel holds x264 and x265, which are under the GPL.** Its FFmpeg reports the LGPL and is linked to both.
Whoever hands on a package, an image or a device with it must keep to the GPL, version 3, for those parts, which
includes offering their source, or buy licences from their makers. The wheel holds neither those licences' texts nor
the source. pillow-heif's wheel holds x265 too, on the same terms. H.264 and H.265 may need patent licences besides.
"""

FFMPEG = "avcodec|avdevice|avfilter|avformat|avutil|swresample|swscale"
NATIVE_LIBRARIES = {
    # The pattern of a file's name after "lib": its project, and that project's licence.
    FFMPEG: ("FFmpeg", None),  # It depends on the build, and each build states its own.
    "x264": ("x264", "GPL-2.0-or-later"),
    "x265": ("x265", "GPL-2.0-or-later"),
    "SvtAv1Enc": ("SVT-AV1", "BSD-3-Clause-Clear, with the AOM patent licence"),
    "Xau": ("libXau", "MIT-open-group"),
    "aom": ("libaom", "BSD-2-Clause, with the AOM patent licence"),
    "asound": ("alsa-lib", "LGPL-2.1-or-later"),
    "avif": ("libavif", "BSD-2-Clause"),
    "brotli(common|dec)": ("Brotli", "MIT"),
    "ctranslate2": ("CTranslate2", "MIT; on x86-64 it holds Intel's oneMKL, under Intel's own licence"),
    "cycloneddsidl|ddsc|idlc": ("Cyclone DDS", "EPL-2.0 OR BSD-3-Clause"),
    "dav1d": ("dav1d", "BSD-2-Clause"),
    "de265": ("libde265", "LGPL-3.0-or-later"),
    "drm": ("libdrm", "MIT"),
    "freetype": ("FreeType", "FTL OR GPL-2.0-or-later"),
    "fribidi": ("FriBidi", "LGPL-2.1-or-later"),
    "gfortran|gomp": ("GCC's run-time libraries", "GPL-3.0-or-later WITH GCC-exception-3.1"),
    "gmp": ("GMP", "LGPL-3.0-or-later OR GPL-2.0-or-later"),
    "gnutls": ("GnuTLS", "LGPL-2.1-or-later"),
    "harfbuzz": ("HarfBuzz", "MIT-Modern-Variant"),
    "heif": ("libheif", "LGPL-3.0-or-later"),
    "hogweed|nettle": ("Nettle", "LGPL-3.0-or-later OR GPL-2.0-or-later"),
    "jpeg": ("libjpeg-turbo", "IJG AND BSD-3-Clause AND Zlib"),
    "lcms2": ("Little CMS", "MIT"),
    "lzma": ("liblzma", "0BSD"),
    "mp3lame": ("LAME", "LGPL-2.0-or-later"),
    "openblas.*|scipy_openblas.*": ("OpenBLAS", "BSD-3-Clause"),
    "opencore-amr[nw]b": ("OpenCORE AMR", "Apache-2.0"),
    "openjp2": ("OpenJPEG", "BSD-2-Clause"),
    "opus": ("Opus", "BSD-3-Clause"),
    "png16": ("libpng", "libpng-2.0"),
    "quadmath": ("libquadmath", "LGPL-2.1-or-later"),
    "sharpyuv|webp|webpdemux|webpmux": ("libwebp", "BSD-3-Clause"),
    "tasn1": ("Libtasn1", "LGPL-2.1-or-later"),
    "tiff": ("LibTIFF", "libtiff"),
    "unibreak": ("libunibreak", "Zlib"),
    "unistring": ("libunistring", "LGPL-3.0-or-later OR GPL-2.0-or-later"),
    "vmaf": ("VMAF", "BSD-2-Clause-Patent"),
    "vpl": ("Intel VPL", "MIT"),
    "vpx": ("libvpx", "BSD-3-Clause"),
    "xcb(-.*)?": ("libxcb", "MIT"),
    "zstd": ("Zstandard", "BSD-3-Clause OR GPL-2.0-only"),
}


class UnknownLicence(Exception):
    """Something is installed whose licence cannot be told."""


def package_licence(package: Distribution) -> str:
    """From the most exact field that it has. `License` may hold a whole text, whose first line is its title."""
    metadata = package.metadata
    stated = [value.strip() for key in ("License-Expression", "License") for value in metadata.get_all(key, [])]
    stated = [value for value in stated if value]
    classifiers = [each for each in metadata.get_all("Classifier", []) if each.startswith("License ::")]
    if classifiers and (not stated or "\n" in stated[0]):
        return "; ".join(each.rpartition(":: ")[2] for each in classifiers)
    if stated:
        return stated[0].splitlines()[0].rpartition(":: ")[2]
    raise UnknownLicence(f"{package.name} states no licence. Find its terms before you ship it.")


def native_libraries(package: Distribution) -> set[tuple[str, str]]:
    """The project and the licence of each library that auditwheel copied into the wheel's `.libs` folder."""
    found = set()
    for file in package.files or []:
        if file.parent.name.endswith(".libs"):
            name = re.sub(r"^lib|(-[0-9a-f]{8}|\.so).*", "", file.name)
            known = [entry for pattern, entry in NATIVE_LIBRARIES.items() if re.fullmatch(pattern, name)]
            if not known:
                raise UnknownLicence(f"{package.name} holds {file.name}. Add its licence to packaging/licences.py.")
            project, licence = known[0]
            found.add((project, licence or _ffmpeg_licence(Path(str(file.locate())))))
    return found


def _ffmpeg_licence(library: Path) -> str:
    stated = re.search(rb"lib\w+ license: ([ -~]+)", library.read_bytes())
    if not stated:
        raise UnknownLicence(f"{library.name} does not state its licence. Find its terms before you ship it.")
    return stated[1].decode()


def licence_list(folders: list[str]) -> str:
    versions = defaultdict(set)
    libraries = set()
    for package in distributions(path=folders):
        name = re.sub(r"[-_.]+", "-", package.name).lower()
        if name != "edge-emotion":
            versions[name, package_licence(package)].add(package.version)
            libraries |= {(name, project, licence) for project, licence in native_libraries(package)}
    if not versions:
        raise UnknownLicence("No package was found. Give an environment's site-packages folder.")

    lines = [INTRODUCTION]
    if any(project in ("x264", "x265") for _, project, _ in libraries):
        lines.append(GPL_NOTE)
    lines += ["## Python packages\n", "| package | version | licence |", "|---|---|---|"]
    for (name, licence), numbers in sorted(versions.items()):
        lines.append(f"| {name} | {', '.join(sorted(numbers))} | {licence} |")
    lines += ["\n## Native libraries in their wheels\n", "| package | library | licence |", "|---|---|---|"]
    for row in sorted(libraries, key=lambda row: [cell.lower() for cell in row]):
        lines.append(f"| {' | '.join(row)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    try:
        print(licence_list(sys.argv[1:]))
    except UnknownLicence as error:
        sys.exit(f"Error: {error}")
