"""Headless Chromium, and a page in it that may raise no error."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No chromium is on PATH.")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@contextmanager
def watched(browser):
    page, complaints = browser.new_page(reduced_motion="reduce"), []
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("console", lambda said: "Security Policy" in said.text and complaints.append(said.text))
    yield page
    page.close()
    assert not complaints
