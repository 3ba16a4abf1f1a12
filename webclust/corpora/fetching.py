"""Getting a named corpus's archive into the cache: from a package, a local copy or its publisher."""

import io
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock

from webclust.cache import cached_file
from webclust.corpora.catalogue import CORPORA, NamedCorpus, file_checksum
from webclust.errors import InputError, unknown_name

PIP_SECONDS = 900
SILENT_SECONDS = 60  # how long a server may send nothing

_BAD_CERTIFICATE = "CERTIFICATE_VERIFY_FAILED"
_CUT = "the connection failed or was cut"
# pip ends with "No matching distribution found" whatever kept it from the index, so the cause is read before that.
_PIP_CAUSES = {
    "DO NOT MATCH THE HASHES": "the file has the wrong checksum: it was cut short or altered",
    _BAD_CERTIFICATE: "the package index's certificate has expired or is not trusted",
    "(?i)incomplete|connection ?(broken|error)|timed out": _CUT,
    "No matching distribution": "the package index does not offer it, or its answer was cut short",
}


def is_downloaded(name: str) -> bool:
    """Whether the corpus is in the cache, whole, and so loads offline."""
    if name not in CORPORA:
        raise unknown_name("corpus", name, CORPORA)
    try:
        return CORPORA[name].is_in(_archive_of(CORPORA[name]))
    except OSError:  # there is no cache, and none can be made
        return False


def download(name: str) -> Path:
    """The corpus's archive in the cache. If it is not there, it is made from a local copy, or else fetched."""
    if is_downloaded(name):
        return _archive_of(CORPORA[name])
    entry = CORPORA[name]
    obtain = _from_package if entry.package else _from_files
    try:
        archive = _archive_of(entry)
        with FileLock(f"{archive}.lock"), tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
            if not is_downloaded(name):  # another run may have fetched it while this one waited
                unfinished = Path(scratch, archive.name)
                obtain(entry, unfinished)
                unfinished.replace(archive)
    except OSError as error:
        raise InputError(f"Cannot store the corpus {name!r} ({error}). Set WEBCLUST_CACHE elsewhere.") from error
    return archive


def _archive_of(entry: NamedCorpus) -> Path:
    return cached_file("downloads", entry.archive_name)


def _from_package(entry: NamedCorpus, target: Path) -> None:
    """Fetch the package through the user's own pip settings. It is never installed."""
    # pip runs a source archive's setup.py to read its metadata, so pip itself must check the hash, which it does first.
    requirement = target.with_name("wanted.txt")
    requirement.write_text(f"{entry.package} --hash=sha256:{entry.sha256}\n")
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--require-hashes", "--ignore-requires-python"]
    command += ["--no-input", "--no-cache-dir", "--disable-pip-version-check", "--retries", "2"]
    command += ["--requirement", str(requirement), "--dest", str(target.parent)]
    try:
        log = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=PIP_SECONDS).stderr
    except subprocess.TimeoutExpired:
        log = "timed out"
    if entry.is_in(target):
        return
    known_causes = [cause for sign, cause in _PIP_CAUSES.items() if re.search(sign, log)]
    last_line = log.strip().rpartition("\n")[2][:200]
    raise InputError(
        f"Could not download the corpus {entry.name!r} ({known_causes[0] if known_causes else last_line}). "
        "Check your connection and pip's index settings, "
        f"or fetch {entry.filename} on another machine and put it in {_archive_of(entry).parent}."
    )


def _from_files(entry: NamedCorpus, target: Path) -> None:
    """Pack the corpus's files into a zip file that is the same whether they were found here or downloaded."""
    reference = Path(os.environ.get("WEBCLUST_REFERENCE_DATA") or "reference-data").expanduser()
    folder = reference / (entry.local or entry.name)
    copies = [path for path in (folder.with_suffix(".tar.xz"), *folder.rglob("*")) if path.is_file()]
    if entry.local:  # the folder is shared, and may hold only the other corpus
        copies = [path for path in copies if re.fullmatch(entry.members, path.name)]
    if copies:
        sources = ((path.relative_to(reference).as_posix(), path.read_bytes()) for path in copies)
        origin = f"copy in {reference}"
        remedy = "Replace it"
    elif entry.addresses:
        sources = ((url, _get(url, entry, folder)) for url in entry.addresses)
        origin = "download"
        remedy = "Try again"
    else:
        raise InputError(f"The corpus {entry.name!r} has no public address. Put its files in the folder {folder}.")

    try:
        files = _files_of(entry, sources)
    except InputError:
        raise
    except Exception:  # a listed file is missing, or any of the decompressors' many errors
        files = {}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in sorted(files):
            archive.writestr(name, files[name])
    if not entry.is_in(target):
        raise InputError(
            f"The {origin} is not the corpus {entry.name!r}: it is cut short, or its content differs. "
            f"{remedy}, or give the path of your own files in place of the name."
        )


def _get(url: str, entry: NamedCorpus, folder: Path) -> bytes:
    """What the server holds at an address. A failure names its cause, and how to do without the download."""
    import requests

    remedy = "Try again"
    try:
        response = requests.get(url, timeout=SILENT_SECONDS)
        if response.ok:
            return response.content
        cause = f"the server answered {response.status_code}"
    except requests.RequestException as error:
        cause = _CUT
        if _BAD_CERTIFICATE in str(error):
            cause = "the server's certificate has expired or is not trusted"
            remedy = "Try again once it is renewed"
    raise InputError(
        f"Could not download the corpus {entry.name!r} ({cause}). {remedy}, or fetch "
        f"{' and '.join(entry.addresses)} on another machine, into the folder {folder}."
    )


def _files_of(entry: NamedCorpus, sources: Iterable[tuple[str, bytes]]) -> dict[str, bytes]:
    """The corpus's files by name. Where copies name a page differently, it is named by its class and content."""
    files = {}
    for source in sources:
        for path, data in _unpacked(*source):
            match = re.search(f"(?:^|/){entry.members}$", path)
            if match and "label" in match.groupdict():
                label = re.sub(r"[\W_]+", "-", match["label"]).lower()
                files[f"{label}/{file_checksum(data)[:8]}.html"] = data
            elif match:
                files[match["name"].replace(":", "_")] = data
    if not entry.listed:
        return files
    by_last_name = {Path(name).name: data for name, data in files.items()}
    listed = Path(__file__).with_name(entry.listed).read_text().split()
    return {name: by_last_name[Path(name).name] for name in listed}


def _unpacked(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file in an archive, or else of the file itself."""
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                yield member, archive.read(member)
    elif name.endswith(("tar.gz", "tar.xz")):
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            for info in tar:
                stream = tar.extractfile(info) if info.isfile() else None
                if stream:
                    yield info.name, stream.read()
    else:
        yield name, data
