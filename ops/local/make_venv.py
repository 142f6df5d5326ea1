"""Create or update .venv in the current folder, for the Makefile. Needs only Python and pip.

uv installs the dependencies several times faster than pip, but reads none of pip's settings. So it is used
only when each setting in force can be handed over to it, and pip does the work otherwise.
"""

import ast
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

PYTHON = str(Path(".venv/bin/python").absolute())
VERSION = sysconfig.get_python_version()
PROJECT = ["-e", ".[dev]"]

# pip's settings, with the variable that tells uv the same.
UV_VARIABLES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_INDEX",
    "find-links": "UV_FIND_LINKS",
    "cert": "SSL_CERT_FILE",
    "timeout": "UV_HTTP_TIMEOUT",
    "default-timeout": "UV_HTTP_TIMEOUT",
}
# Settings with no bearing on what is installed or where it comes from.
HARMLESS = {"disable-pip-version-check", "root-user-action", "progress-bar", "cache-dir", "no-cache-dir"}


def succeeds(*command: str, env: dict[str, str] | None = None) -> bool:
    return subprocess.run(command, env=env, check=False).returncode == 0


def pip_settings() -> dict[str, str]:
    """Return what `pip install` would take from its files and from PIP_* variables."""
    listing = subprocess.check_output([PYTHON, "-m", "pip", "config", "list"], text=True)
    pairs = [line.split("=", 1) for line in listing.splitlines() if "=" in line]
    return {
        key.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # later ones win
        for key, value in pairs
        if key.startswith(section)
    }


def uv_environment(settings: dict[str, str]) -> dict[str, str] | None:
    """Return an environment in which uv follows these pip settings, or None if it cannot."""
    if settings.keys() - UV_VARIABLES.keys() - HARMLESS:
        return None
    # Like pip: trust the system's certificates, and take the best version from any of the indexes.
    env = {"UV_SYSTEM_CERTS": "true", "UV_INDEX_STRATEGY": "unsafe-best-match", **os.environ}
    for name, value in settings.items():
        if name == "find-links":
            # pip ignores a folder that is not there, and uv does not.
            value = ",".join(link for link in value.split() if "://" in link or Path(link).exists())
        elif name == "extra-index-url":
            value = " ".join(value.split())
        if name in UV_VARIABLES and value:
            env[UV_VARIABLES[name]] = value
    return env


def main() -> None:
    usable = Path(PYTHON).exists() and Path(f".venv/bin/pip{VERSION}").exists()
    if not usable and not succeeds(sys.executable, "-m", "venv", "--clear", ".venv"):
        sys.exit(f"Could not create .venv. On Debian or Ubuntu, install the package python{VERSION}-venv.")
    print("Installing fnd and its dependencies into .venv", flush=True)
    pip_install = [PYTHON, "-m", "pip", "install"]
    env = uv_environment(pip_settings())
    if env is not None and succeeds(*pip_install, "--quiet", "uv"):
        if succeeds(PYTHON, "-m", "uv", "pip", "install", "--python", PYTHON, *PROJECT, env=env):
            return
        print("uv failed; trying pip", file=sys.stderr)
    if not succeeds(*pip_install, *PROJECT):
        sys.exit("Could not install the dependencies: see pip's message above.")


if __name__ == "__main__":
    main()
