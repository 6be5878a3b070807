"""The process of one measurement: `python -m benchmarks.worker MODULE.FUNCTION FOLDER JSON_ARGUMENTS`."""

import json
import sys
from importlib import import_module
from pathlib import Path

from topicweft.runtime.files import write_json

if __name__ == "__main__":
    module, _, name = sys.argv[1].rpartition(".")
    function, folder = getattr(import_module(f"benchmarks.measure.{module}"), name), Path(sys.argv[2])
    write_json(folder / "returned.json", function(folder, **json.loads(sys.argv[3])))
