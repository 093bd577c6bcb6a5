# SPDX-License-Identifier: GPL-2.0
"""Headless Chromium, kept off the network."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --no-proxy-server --window-size=1400,1000""".split()


def find(program: str) -> str:
    path = shutil.which(program)
    assert path, f"{program} is not installed"
    return path


@contextmanager
def browser(directory: Path, html: bytes) -> Iterator[webdriver.Chrome]:
    """Opens the page, and fails afterwards if its console has an error."""
    (directory / "page.html").write_bytes(html)
    options = webdriver.ChromeOptions()
    options.binary_location = find("chromium")
    flags = [*FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={directory}/user"]
    for flag in flags + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)  # type: ignore[no-untyped-call]
    with webdriver.Chrome(service=Service(find("chromedriver")), options=options) as page:
        page.get((directory / "page.html").as_uri())
        yield page
        assert not [entry for entry in page.get_log("browser") if entry["level"] == "SEVERE"]
