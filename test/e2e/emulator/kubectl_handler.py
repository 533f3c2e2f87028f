"""Runs CDK's own kubectl handler outside Lambda. Usage: kubectl_handler.py ASSET_FOLDER.

Reads one custom resource event from each line of standard input, and answers each with a line that holds a JSON
string: the error, or "". PATH must lead to kubectl and to the stand-ins for aws and helm, and TEST_OUTDIR, which
the handler reads, to a scratch folder.
"""

import contextlib
import importlib
import json
import os
import sys
from collections.abc import Callable

Handler = Callable[[dict, None], object]


def load(asset_folder: str) -> Handler:
    path = os.environ["PATH"]
    os.environ["HOME"] = os.environ["TEST_OUTDIR"]  # Python has found its packages; the programs get no user settings
    sys.path.insert(0, asset_folder)
    handler = importlib.import_module("index").handler
    os.environ["PATH"] = path  # the handler puts folders under /opt first, where a real AWS CLI could be
    return handler


def failure_of(handler: Handler, event: dict) -> str:
    try:
        with contextlib.redirect_stdout(sys.stderr):
            handler(event, None)
    except Exception as cause:
        return repr(cause)
    return ""


if __name__ == "__main__":
    loaded = load(sys.argv[1])
    for line in sys.stdin:
        print(json.dumps(failure_of(loaded, json.loads(line))), flush=True)
