"""`python -m peers MODULE.FUNCTION FOLDER` calls one function and prints its reply as JSON."""

import importlib
import json
import sys
from pathlib import Path

from .exchange import Exchange

module, function = sys.argv[1].split(".")
work = getattr(importlib.import_module(f".{module}", __package__), function)
print(json.dumps(work(Exchange(Path(sys.argv[2]))), default=vars))
