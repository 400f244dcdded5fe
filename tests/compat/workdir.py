"""Shared by the comparisons that run both tools: a working directory, and an environment without either's settings."""
import os
import re
import sys
from pathlib import Path

WORK_DIRECTORY = Path(sys.argv[1]).resolve()
UPSTREAM_EASYCONFIGS = Path(os.environ['EB_EASYCONFIGS'], 'easybuild/easyconfigs')
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not re.match('EBLITE_|MODULEPATH|EASYBUILD_(?!ALLOW)', name)
}
ENVIRONMENT.update(dict.fromkeys(['HOME', 'XDG_CONFIG_HOME', 'XDG_CONFIG_DIRS'], str(WORK_DIRECTORY / 'home')))


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
