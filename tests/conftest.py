import os

from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
# `pytest --hypothesis-profile=deep`: more examples, new ones in each run, and all of test_substitution.py.
settings.register_profile("deep", settings.get_profile("quick"), derandomize=False, max_examples=1000, print_blob=True)
settings.load_profile("quick")

os.environ.setdefault("MPLBACKEND", "Agg")


def pytest_configure(config):
    """A proof that exact values contradict fails whichever test meets it, though the verdict comes out right."""
    config.addinivalue_line("filterwarnings", "error:a proof was discarded:RuntimeWarning")
