"""A real JupyterLab on loopback, for the tests that drive it in a browser."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, what
        time.sleep(0.3)


@contextmanager
def jupyterlab(home, settings=None):
    """Serve the folder `home`, with these settings by plugin. Gives the server's address and its token."""
    quiet = {"apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False}}
    for name, values in (quiet | (settings or {})).items():
        file = home / "lab" / "user-settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    token = secrets.token_hex()
    folders = dict.fromkeys(["JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"], str(home))
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--LabApp.extension_manager=readonly"]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=home, env=os.environ | folders | {"JUPYTER_TOKEN": token}) as server:
        try:
            wait_until(lambda: list(home.glob("jpserver-*-open.html")), "JupyterLab did not start")
            port = json.loads(next(home.glob("jpserver-*.json")).read_text())["port"]
            yield f"http://127.0.0.1:{port}", token
        finally:
            server.terminate()
