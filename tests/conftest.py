import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of reference data, which is other people's and so not in the repository."""
    folder = os.environ.get("WEBCLUST_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set WEBCLUST_REFERENCE_DATA to the folder of reference data (see docs/corpora.md)")
    return Path(folder)
