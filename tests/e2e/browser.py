"""Chromium, with no host in reach, and a page in it."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys


def start_chromium(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for option in ("headless", "disable-gpu", "disable-quic", "no-first-run", "no-proxy-server",
                   "disable-background-networking", "disable-component-update", "disable-sync",
                   "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "window-size=1280,900",
                   f"user-data-dir={folder}",
                   *["no-sandbox"] * (os.geteuid() == 0)):  # as root it cannot start with one
        options.add_argument(f"--{option}")
    options.ignore_local_proxy_environment_variables()
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, driver, path):
        self.driver = driver
        driver.get(path.as_uri())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)",
            selector)

    def press(self, *keys):
        for key in keys:
            self.driver.switch_to.active_element.send_keys(key)

    @property
    def focus(self):
        return self.driver.switch_to.active_element

    def tab_to(self, text):
        for _ in range(80):
            self.press(Keys.TAB)
            if self.focus.text == text:
                return
        raise AssertionError(f"the Tab key never reaches {text!r}")
