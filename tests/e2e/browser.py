"""Drives Chromium as a reader would: with clicks and keys, seeing only what is shown."""

import base64
import os
import re
import shutil

from conftest import run
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--disable-smooth-scrolling",
]

# Whether a click near the element's top left corner would land on it.
IN_VIEW = """
  const box = arguments[0].getBoundingClientRect();
  return arguments[0].contains(document.elementFromPoint(box.left + 6, box.top + 6));"""

# Each piece of text that is shown: its size on the screen, its extent, and its contrast.
TEXTS = """
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => part <= 0.03928 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const texts = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const range = document.createRange();
    range.selectNode(walker.currentNode);
    const {left, right, width} = range.getBoundingClientRect();
    if (width === 0) continue;
    const parent = walker.currentNode.parentElement;
    const style = getComputedStyle(parent);
    const scale = parent.getScreenCTM?.().a;
    const ratio = light(scale ? style.fill : style.color) / light(behind(parent));
    const size = parseFloat(style.fontSize) * (scale ?? 1);
    texts.push({text: `${range}`, left, right, size, contrast: Math.max(ratio, 1 / ratio)});
  }
  return texts;"""

# Lines of text outside the findings, each with the element that holds it. Some are folded away.
LINES = """
  const places = "main :is(td, th, dd, li, p, h2, .bar, .key, svg text)";
  return [...document.querySelectorAll(`${places}:not(#shown, article *)`)]
    .filter((each) => each.checkVisibility() || each.matches(".off"))
    .map((each) => [each, (each.innerText ?? each.textContent).split("\\n")[0]])
    .filter(([each, text]) => /\\w/.test(text) && !each.querySelector(".on-paper"));"""
NOT_FOUND = """
  const box = document.querySelector("input");
  return arguments[0].filter(([element, text]) => {
    box.value = text;
    box.dispatchEvent(new Event("input"));
    const marked = element.closest(".hit") ?? element.querySelector(".hit");
    return !marked?.checkVisibility() || !/place/.test(document.querySelector("#found").innerText);
  }).map(([, text]) => text);"""


class Browser:
    def __init__(self):
        program, driver = shutil.which("chromium"), shutil.which("chromedriver")
        assert program and driver, "install chromium and chromium-driver"
        options = webdriver.ChromeOptions()
        options.binary_location = program
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        self.driver = webdriver.Chrome(service=Service(driver), options=options)

    def open(self, page, address="", width=1280, script=True, scheme="light"):
        """Loads a file afresh. `address` is what follows its name."""
        command = self.driver.execute_cdp_cmd
        self.driver.get("about:blank")
        screen = {"width": width, "height": 844, "deviceScaleFactor": 1, "mobile": False}
        command("Emulation.setDeviceMetricsOverride", screen)
        command("Emulation.setScriptExecutionDisabled", {"value": not script})
        colours = {"name": "prefers-color-scheme", "value": scheme}
        command("Emulation.setEmulatedMedia", {"features": [colours]})
        self.driver.get(page.as_uri() + address)

    @property
    def address(self):
        return "#" + self.driver.current_url.partition("#")[2]

    @property
    def focused(self):
        return self.driver.switch_to.active_element

    def ask(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def all(self, selector):
        """The elements that are shown."""
        shown = "(each) => each.checkVisibility()"
        script = f"return [...document.querySelectorAll(arguments[0])].filter({shown})"
        return self.ask(script, selector)

    def one(self, selector, text=""):
        return next(each for each in self.all(selector) if text in each.text)

    def texts(self, selector):
        return self.ask("return arguments[0].map((each) => each.innerText)", self.all(selector))

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def in_view(self, element):
        return self.ask(IN_VIEW, element)

    def click(self, selector, text=""):
        element = self.one(selector, text)
        self.ask("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()
        self._settle()

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()
        self._settle()

    def search(self, text):
        """Pastes over what the search box holds."""
        self.ask("document.querySelector('input').select()")
        self.driver.execute_cdp_cmd("Input.insertText", {"text": text})

    def lines_that_no_search_finds(self):
        lines = self.ask(LINES)
        assert len(lines) > 20
        return self.ask(NOT_FOUND, lines)

    def back(self):
        self.driver.back()
        self._settle()

    def _settle(self):
        """A change of address reaches the page's script as an event, a moment later."""
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def every_text(self):
        return self.ask(TEXTS)

    def print(self, path):
        """Prints as a browser does by default, without backgrounds. Returns the text."""
        printed = self.driver.execute_cdp_cmd("Page.printToPDF", {"printBackground": False})
        path.write_bytes(base64.b64decode(printed["data"]))
        text = run("pdftotext", "-raw", path, "-", check=True).stdout
        return " ".join(re.sub(r"Page \d+ of \d+", "", text).split())

    def complaints(self):
        """Errors of the script, and whatever the page tried to fetch, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
