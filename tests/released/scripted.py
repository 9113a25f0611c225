"""The scripted models that answered when the stored files were made."""

import json
import shutil
from pathlib import Path

from tests.endpoints import Answer

HERE = Path(__file__).parent
STORED_URL = "http://127.0.0.1:8000/v1"


def scripted_model(request):
    """Plays the agent, the judge, the curator and the teacher of the stored settings."""
    if request.body["model"] == "scripted-agent":
        return "It is 42." if request.turn else Answer(calls=[("math__calculate", {"expression": "6 * 7"})])
    if request.body["model"] == "scripted-judge":
        if "\\boxed{1}" in request.text:
            return "Both mails say the same. \\boxed{1}"
        grounding = "information grounding" in request.messages[0]["content"]
        return f"Scripted reasoning. \\boxed{{{0.6 if grounding else 8}}}"
    if request.body["model"] == "scripted-curator":
        return json.dumps({"solved": True, "reason": "Right.", "drop": [{"call": "4", "reason": "Unused."}]})
    guidelines = {"visual": "Check that a crop covers the whole object.", "logical": "Use every result."}
    return json.dumps({stream: {"guideline": text} for stream, text in guidelines.items()})


def copy_stored(name, folder, url):
    """Copies a folder of stored files, and points its settings at an endpoint."""
    shutil.copytree(HERE / name, folder)
    settings = folder / "m3inspect.toml"
    settings.write_text(settings.read_text().replace(STORED_URL, url))
    return folder
