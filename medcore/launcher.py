"""Entry point of the `medcore` command."""

import importlib
import sys
from pathlib import Path


def main() -> None:
    """Put the application's folders on the import path, then run the command."""
    package = Path(__file__).parent
    installed = package / "app-files"
    sys.path.insert(0, str(installed if installed.is_dir() else package.parent))
    importlib.import_module("cli.main").main()
