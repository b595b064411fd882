"""Follow docs/ray.md, then connect in ways that must fail. Run it where there is only loopback.

Two home folders stand in for two machines, and `cp` for `scp`. It prints each command's result as JSON.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from zsvmr.folders import models_folder

OTHER_VERSION = "import ray; ray.__version__ = '2.0.0'; from zsvmr.cli.main import run; run()"


def main(footage, scratch):
    from huggingface_hub.constants import HF_HOME

    page = (Path(__file__).parents[2] / "docs/ray.md").read_text()
    page = page.replace("scp HEAD:", f"cp {scratch}/head/").replace("HEAD:", "127.0.0.1:")
    start, join, index = re.findall(r"```sh\n(.*?)```", page.replace("/mnt/footage", footage), re.DOTALL)
    shared = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")} | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "HF_HOME": HF_HOME,
        "ZSVMR_MODELS": str(models_folder()),
        "RAY_TMPDIR": scratch,
    }

    def run(home, script, **settings):
        (folder := Path(scratch, home)).mkdir(exist_ok=True)
        environment = shared | {"HOME": str(folder), "ZSVMR_CACHE": str(folder / "store"), **settings}
        with (folder / "said").open("w") as said:  # Ray's daemons would hold a pipe open.
            code = subprocess.run(["sh", "-ec", script], env=environment, stdout=said, stderr=said).returncode
        return code, (folder / "said").read_text()

    results = {
        "start": run("head", start),
        "join": run("other", join),
        "no token": run("stranger", index),
        "wrong token": run("stranger", index, RAY_AUTH_TOKEN="wrong"),
        "other version": run("other", index.replace("zsvmr", f'python -c "{OTHER_VERSION}"', 1)),
        "index": run("other", index),
    }
    print(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
