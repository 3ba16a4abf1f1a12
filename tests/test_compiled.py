import numba
import pytest

from webclust.compiled import compiled


def double(x):
    return 2 * x


@pytest.mark.parametrize("is_writable", [True, False])
def test_loops_run_where_numba_finds_no_folder_of_its_own(is_writable, tmp_path, monkeypatch):
    # This leaves numba only the folder that it is told of, as in a read-only package under a read-only home.
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "file").touch()
    monkeypatch.setenv("WEBCLUST_CACHE", str(tmp_path / ("cache" if is_writable else "file/cache")))
    assert compiled(double)(21) == 42
    assert any(tmp_path.rglob("*.nbi")) == is_writable
