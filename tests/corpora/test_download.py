"""Downloads: by real pip from packages made here, and from a loopback server that stands in for the publishers."""

import hashlib
import io
import os
import shutil
import ssl
import subprocess
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest

from webclust import InputError, load_corpus
from webclust.corpora import CORPORA, download, is_downloaded
from webclust.corpora.catalogue import NamedCorpus


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    path = tmp_path / "index" / "toy_corpus-1.0-py3-none-any.whl"
    path.parent.mkdir()
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("toy_corpus-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy-corpus\nVersion: 1.0\n")
        archive.writestr("toy_corpus-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    monkeypatch.setitem(CORPORA, "toy", NamedCorpus("toy", "tags", "", "", "", digest, "toy-corpus==1.0", path.name))
    monkeypatch.setenv("WEBCLUST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", path.parent.as_uri())
    return path


def test_two_runs_share_one_download_which_then_serves_offline_until_it_is_damaged(wheel, monkeypatch):
    calls, run, content = [], subprocess.run, wheel.read_bytes()
    monkeypatch.setattr(subprocess, "run", lambda *args, **options: calls.append(args) or run(*args, **options))
    assert not is_downloaded("toy")
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(download, ["toy", "toy"])
    wheel.unlink()
    assert (first, first.read_bytes(), download("toy"), len(calls)) == (second, content, first, 1)

    first.write_bytes(content[:-1])
    assert not is_downloaded("toy")
    with pytest.raises(InputError, match=f"Check your connection.*fetch {wheel.name} on another machine"):
        download("toy")
    first.write_bytes(content)  # as the message advises
    assert is_downloaded("toy")


def test_a_package_with_the_wrong_checksum_is_neither_run_nor_kept(wheel, tmp_path):
    wheel.unlink()
    with tarfile.open(wheel.with_name("toy_corpus-1.0.tar.gz"), "w:gz") as archive:
        code, info = f"open({str(tmp_path / 'ran')!r}, 'w')".encode(), tarfile.TarInfo("toy_corpus-1.0/setup.py")
        info.size = len(code)
        archive.addfile(info, io.BytesIO(code))
    with pytest.raises(InputError, match="wrong checksum"):
        download("toy")
    assert not (tmp_path / "ran").exists()
    assert [path for path in (tmp_path / "cache/downloads").iterdir() if path.suffix != ".lock"] == []


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `.files`, breaking off half-way through those in `.cut`. Every corpus's addresses lead to it."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path)
            data = site.files.get(self.path, b"")
            self.send_response(200 if data else 404)
            self.send_header("Content-Type", "text/html" if self.path.endswith("/") else "application/octet-stream")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data[: len(data) // 2] if self.path in site.cut else data)

    site = HTTPServer(("127.0.0.1", 0), Handler)
    site.files, site.cut, site.asked, site.url = {}, set(), [], f"http://127.0.0.1:{site.server_port}"
    for name, entry in CORPORA.items():
        addresses = [site.url + urlsplit(address).path for address in entry.addresses]
        monkeypatch.setitem(CORPORA, name, replace(entry, addresses=addresses))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("WEBCLUST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("WEBCLUST_REFERENCE_DATA", str(tmp_path / "reference-data"))
    threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
    yield site
    site.shutdown()
    site.server_close()


@pytest.mark.parametrize("cut", ["/toy-corpus/", "/toy_corpus-1.0-py3-none-any.whl"])
def test_a_cut_package_download_says_that_it_was_cut(wheel, server, monkeypatch, cut):
    server.files = {"/toy-corpus/": f'<a href="/{wheel.name}">x</a>'.encode(), f"/{wheel.name}": wheel.read_bytes()}
    server.cut = {cut}
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", server.url)
    with pytest.raises(InputError, match="was cut") as error:
        download("toy")
    assert (cut in server.asked, "No matching" in str(error.value)) == (True, False)


def packed(files, kind):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") if kind == "zip" else tarfile.open(None, "w:gz", stream, compresslevel=1) as out:
        for name, data in files.items():
            if kind == "zip":
                out.writestr(name, data)
            else:
                info = tarfile.TarInfo(name)
                info.size = len(data)
                out.addfile(info, io.BytesIO(data))
    return stream.getvalue()


def publish(server, reference, name):
    """Serve the reference copy's bytes under the names, and with the extra files, that the publisher gives them."""
    paths = [urlsplit(address).path for address in CORPORA[name].addresses]
    if name.startswith("hetrec"):
        files = {file.name: file.read_bytes().replace(b"\n", b"\r\n") for file in (reference / name).glob("*.dat")}
        server.files[paths[0]] = packed(files | {"user_friends.dat": b"userID\tfriendID\r\n"}, "zip")
        return paths
    folder = reference / (CORPORA[name].local or name)
    if folder.is_dir():
        server.files |= {path: (folder / path.rpartition("/")[2]).read_bytes() for path in paths}
        return paths
    with tarfile.open(reference / f"{name}.tar.xz") as tar:
        pages = [(info.name, tar.extractfile(info).read()) for info in tar if info.isfile()]
    if name == "delicious":
        server.files |= {path: dict(pages)["delicious/" + path.rpartition("/")[2]] for path in paths}
    elif name == "elife":
        server.files[paths[0]] = packed({"repo-0/README.md": b"About"} | dict(pages), "tar")
    elif name == "rss-sections":
        for address, (here, there) in zip(paths, {"/nyt/": "/data/", "/guardian/": "/feeds/"}.items(), strict=True):
            files = {path.replace(here, there): data for path, data in pages if here in path}
            server.files[address] = packed(files | {"repo-0/data/world.xml": b"<rss/>"}, "tar")
    else:
        files = {"repo-0/README.md": b"About", "repo-0/src/webpages/Sports/Unlisted.htm": b"<p>One more"}
        for number, (path, data) in enumerate([*reversed(pages), pages[0]]):  # another order, and a page twice
            label = path.split("/")[1]
            published = {
                "webkb": path.replace("_^^", ":^^"),
                "news2013": f"repo-0/src/webpages/{label.title()}/Page {number}.htm",
                "chaos2017": f"repo-0/Extraction/chaos-all/html/{label.replace('-', ',')} ({number}).htm",
            }
            files[published[name]] = data
        if name == "chaos2017":  # the publisher files one page under two queries
            files["repo-0/Extraction/chaos-all/html/scorpio (999).htm"] = pages[0][1]
        server.files[paths[0]] = packed(files, "tar")
    return paths


@pytest.mark.parametrize("name", [name for name, entry in CORPORA.items() if entry.addresses])
def test_a_download_gives_the_same_corpus_as_the_local_copy(server, reference, monkeypatch, name):
    def contents():
        with zipfile.ZipFile(download(name)) as archive:
            files = [(file, archive.read(file)) for file in archive.namelist()]
        return load_corpus(name).to_numpy().tolist() if name.startswith("hetrec") else files

    paths = publish(server, reference, name)
    downloaded = contents()
    download(name).unlink()
    monkeypatch.setenv("WEBCLUST_REFERENCE_DATA", str(reference))
    assert contents() == downloaded
    assert server.asked == paths  # once each: neither the cache nor the local copy asks again


def test_a_failed_download_names_its_cause_and_leaves_nothing(server, reference, tmp_path):
    with pytest.raises(InputError, match=r"'cslogs' \(the server answered 404\).*us2430.asc on another machine"):
        download("cslogs")
    first, second = publish(server, reference, "cslogs")
    server.cut = {second}
    with pytest.raises(InputError, match="was cut"):
        download("cslogs")
    server.cut, good = set(), server.files[first]
    server.files[first] = good.replace(b"2849", b"2848", 1)
    with pytest.raises(InputError, match="The download is not the corpus 'cslogs'"):
        download("cslogs")
    assert [path.name for path in (tmp_path / "cache/downloads").iterdir() if path.suffix != ".lock"] == []

    server.files[first] = good
    stored = download("cslogs")
    stored.write_bytes(stored.read_bytes().replace(b"\x07", b"\x08", 50))
    assert not is_downloaded("cslogs")
    assert len(load_corpus("cslogs")) == 15_483


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_that_is_not_trusted_is_told_from_a_cut_connection(server, tmp_path, monkeypatch):
    pem = tmp_path / "own.pem"
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    subprocess.run([*command, "-subj", "/CN=test", "-keyout", pem, "-out", f"{pem}.crt"], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{pem}.crt", pem)
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as site:
        site.socket = context.wrap_socket(site.socket, server_side=True)
        threading.Thread(target=site.handle_request, daemon=True).start()
        address = f"https://127.0.0.1:{site.server_port}/a.zip"
        monkeypatch.setitem(CORPORA, "flickr", replace(CORPORA["flickr"], addresses=[address]))
        with pytest.raises(InputError, match=r"certificate has expired or is not trusted.*on another machine"):
            download("flickr")


def test_a_publishers_archive_serves_as_the_local_copy_unless_it_is_damaged(server, reference, tmp_path):
    data = server.files[publish(server, reference, "hetrec-movielens")[0]]
    (copy := tmp_path / "reference-data/hetrec-movielens/hetrec2011-movielens-2k-v2.zip").parent.mkdir(parents=True)
    copy.write_bytes(data[:-100])
    with pytest.raises(InputError, match=r"The copy in .*reference-data is not the corpus"):
        download("hetrec-movielens")
    copy.write_bytes(data)
    assert (download("hetrec-movielens").is_file(), server.asked) == (True, [])


def test_a_corpus_without_an_address_says_where_to_put_it(server):
    with pytest.raises(InputError, match=r"no public address. Put its files in the folder .*sigmod-record"):
        download("sigmod-record")
