import io
import tarfile
import zipfile

import pytest


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture
def save(tmp_path):
    """Write one file and give its path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return path

    return save


@pytest.fixture
def pack(tmp_path, save):
    """Write {name: content} as a folder, a zip file or a tar file, as the name's suffix says."""

    def pack(name, files):
        path = tmp_path / name
        if name.endswith(".zip"):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, content in files.items():
                    archive.writestr(member, content)
        elif ".tar" in name:
            with tarfile.open(path, "w:" + name.partition(".tar")[2].lstrip(".")) as archive:
                for member, content in files.items():
                    info = tarfile.TarInfo(member)
                    info.size = len(as_bytes(content))
                    archive.addfile(info, io.BytesIO(as_bytes(content)))
        else:
            for member, content in files.items():
                save(f"{name}/{member}", content)
        return path

    return pack
