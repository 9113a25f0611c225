import gc
import os
import shutil
import sys
from pathlib import Path
from uuid import uuid4

import pytest

from tests.support import DATA, ROOT, STARTUP

# The workers fill the cores already, and NumPy's and PyTorch's threads would spin while they wait for one.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# glibc would hand each large array's memory back at once, and fetch it again page by page.
os.environ["GLIBC_TUNABLES"] = "glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=268435456"
# Without bytecode, every worker and every started program would compile its modules again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# With Python's default, the collector walks the libraries' millions of objects again and again.
gc.set_threshold(200_000, 10, 100)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [STARTUP, os.environ.get("PYTHONPATH")]))

pytest_plugins = ["tests.endpoints", "tests.mcp_servers", "tests.real_parts", "tests.states"]

SHARED = ROOT.parent / "shared"


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, because many tests wait for a timer or a server."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    """The imported modules stay to the end, so the collector need not look at them."""
    gc.freeze()


def pytest_sessionfinish():
    """pytest ends with five full collections. One finds the same forgotten files and coroutines."""
    gc.collect()
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """In CI, a skip is a failure: every real part must be there."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """One cache for this test run, shared by its workers, so that the real set is embedded once or twice."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "M3INSPECT_CACHE_DIR",
            str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"),
        )
        patch.setenv("M3INSPECT_STATE_DIR", str(base / "state"))
        patch.setenv("M3INSPECT_ANNOTATOR", "tester")
        # Waiting for the disk matters only in a power cut.
        patch.setattr(os, "fsync", lambda _: None)
        for name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(autouse=True)
def own_state(own_cache):
    """A test may get the `tmp_path` of an earlier one, and must not recover that one's unsaved edits."""
    shared = os.environ["M3INSPECT_STATE_DIR"]
    os.environ["M3INSPECT_STATE_DIR"] = f"{shared}-{uuid4().hex}"
    yield
    os.environ["M3INSPECT_STATE_DIR"] = shared


@pytest.fixture(scope="session")
def m3bench() -> Path:
    folder = SHARED / "data" / "m3bench"
    if not folder.is_dir():
        pytest.skip("the real M³-Bench data is not in ../shared")
    return folder


@pytest.fixture(scope="session")
def shared_data() -> Path:
    folder = SHARED / "data"
    if not (folder / "runs").is_dir():
        pytest.skip("the real runs are not in ../shared")
    return folder


@pytest.fixture(scope="session")
def real_logs() -> Path:
    folder = SHARED / "data" / "formats"
    if not folder.is_dir():
        pytest.skip("the real logs of other formats are not in ../shared")
    return folder


@pytest.fixture
def samples(tmp_path) -> Path:
    """A scratch copy of the fixed samples in tests/data."""
    for folder in ("tasks", "sample_runs"):
        shutil.copytree(DATA / folder, tmp_path / folder)
    return tmp_path


@pytest.fixture
def offline(tmp_path) -> dict[str, str]:
    """The environment of a machine with no model and no network."""
    empty = str(tmp_path / "empty")
    return {"HF_HUB_OFFLINE": "1", "HF_HOME": empty, "HF_HUB_CACHE": empty, "M3INSPECT_CACHE_DIR": empty}


@pytest.fixture(scope="session", autouse=True)
def models_styles_and_templates_loaded_once():
    """Each command would load the encoder's weights again, and each app and page parse the same texts."""
    import jinja2
    import onnxruntime
    from textual.css.stylesheet import Stylesheet

    sessions, load = {}, onnxruntime.InferenceSession
    rules, parse = {}, Stylesheet._parse_rules
    templates, compile_template = {}, jinja2.Environment.compile

    def compiled(self, source, *names):
        # Constants are masked while a template is compiled, and ours hold no secret.
        if (key := (source, *names)) not in templates:
            templates[key] = compile_template(self, source, *names)
        return templates[key]

    def session(weights, *arguments, **options):
        if weights not in sessions:
            sessions[weights] = load(weights, *arguments, **options)
        return sessions[weights]

    def parsed(self, css, **options):
        if (key := (css, *options.items(), *self._variables.values())) not in rules:
            rules[key] = parse(self, css, **options)
        return rules[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(onnxruntime, "InferenceSession", session)
        patch.setattr(Stylesheet, "_parse_rules", parsed)
        patch.setattr(jinja2.Environment, "compile", compiled)
        yield


@pytest.fixture(scope="session", autouse=True)
def image_features_once():
    """The image encoder takes a third of a second for an image, and many commands show it the same few."""
    from inspector.lessons.retrieval.dino import Dino  # Not at the top: NumPy must find its variables set.

    known, compute = {}, Dino.features

    def features(self, image):
        if (key := (image.size, image.mode, hash(image.tobytes()))) not in known:
            known[key] = compute(self, image)
        return known[key].copy()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Dino, "features", features)
        yield
