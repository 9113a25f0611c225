"""Makes `team/` with release 0.2.0: `python -m tests.released.record PATH/TO/ITS/m3inspect`.

Only the endpoint's port is changed afterwards. The files are the evidence of what users have, so they are
never renewed with later code. A later release gets a folder of its own.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.endpoints import ScriptedEndpoint, model_table
from tests.released.scripted import HERE, STORED_URL, scripted_model
from tests.support import call, record, write

ADDRESS = "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"
MADE_UP_KEY = "sk-" + "madeUp123" * 4

GOLD = [
    record(
        call("math/calculate", "42", expression="6 * 7"),
        call("math/calculate", "142", expression="42 + 100"),
        id="sum",
        final_reply="It is 142.",
    ),
    record(call("trips/book", city="Bergen", seats=2), call("trips/notify", channel="sms"), id="trip"),
    record(call("mail/send", to="ann", body="Your parcel leaves our depot on Monday morning."), id="mail"),
    record(call("chain/balance", token=ADDRESS), call("chain/price", symbol="USDC"), id="balance"),
    record(call("maps/find", place="Oslo", api_key=MADE_UP_KEY), id="map"),
]
RUN = [
    record(call("trips/book", city="Bjørgvin"), call("trips/ponder"), id="trip"),
    record(call("mail/send", to="ann", body="We will be shipping the package early next week."), id="mail"),
]
WORK = """
edit gold.jsonl --task sum --set 1 expression '7 * 6' --carry --yes
edit gold.jsonl --task trip --accept-value 1 city Bjørgvin
edit gold.jsonl --task trip --optional 1/seats
edit gold.jsonl --task trip --optional 2
edit gold.jsonl --reads trips/ponder --run run.jsonl --encoder lexical
edit gold.jsonl --task balance --delete-step 2 --reason 'no price is asked for'
lint gold.jsonl --fix --task map
review gold.jsonl --assign ann,bob,cy --overlap 0.4
review gold.jsonl --unassign cy
review gold.jsonl --task trip --verdict verify --annotator ann
review gold.jsonl --task trip --verdict reject --note 'two seats' --annotator bob
review gold.jsonl --task trip --settle verify --note 'one will do' --annotator cy
judge run.jsonl --unsure --yes
run gold.jsonl --model agent --out agent.jsonl --task sum --yes
review gold.jsonl --run agent.jsonl --task sum --verdict flag --annotator ann
"""


def main(program):
    with tempfile.TemporaryDirectory() as scratch, ScriptedEndpoint(scripted_model) as endpoint:
        folder = Path(scratch, "team")
        write(folder / "gold.jsonl", *GOLD)
        write(folder / "run.jsonl", *RUN)
        settings = 'toolbox = ["math"]\n\n[judge]\nmodels = ["judge"]\n' + "".join(
            "\n" + model_table(name, STORED_URL, model=f"scripted-{name}") for name in ("judge", "agent")
        )
        (folder / "m3inspect.toml").write_text(settings.replace(STORED_URL, endpoint.url))
        own = {"M3INSPECT_STATE_DIR": scratch, "M3INSPECT_CACHE_DIR": scratch, "M3INSPECT_ANNOTATOR": "ann"}
        for line in WORK.strip().splitlines():
            subprocess.run([program, *shlex.split(line)], cwd=folder, env=os.environ | own, check=True)
        (folder / "m3inspect.toml").write_text(settings)
        shutil.copytree(folder, HERE / "team", ignore=shutil.ignore_patterns("*.lock"))


if __name__ == "__main__":
    main(sys.argv[1])
