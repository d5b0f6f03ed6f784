"""Real searches, and headless Chromium to open their reports in.

scripts/test --report installs what they need, and runs them. DRUSE may name another program.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

DRUSE = Path(os.environ.get("DRUSE", Path(__file__).parents[2] / "build" / "druse")).absolute()


class Page:
    """One browser tab, with the few things that the tests do to it."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, path):
        self.driver.get(path.as_uri())
        assert self.evaluate("document.body.dataset.ready"), self.driver.get_log("browser")
        self.data = json.loads(path.read_text().split('type="application/json">')[-1].split("</script>")[0])

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map((node) => node.textContent)", selector)

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def reveal(self, element):
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", element)
        self.wait_for_frame()
        return element

    def press(self, within, label):
        buttons = self.find(within).find_elements(By.TAG_NAME, "button")
        button = next(button for button in buttons if button.get_attribute("textContent").startswith(label))
        self.reveal(button).click()

    def actions(self):
        return ActionChains(self.driver, duration=0)

    def drag(self, selector, right, down):
        self.actions().click_and_hold(self.reveal(self.find(selector))).move_by_offset(right, down).release().perform()

    def wait_for_frame(self):
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def picture(self, selector):
        self.wait_for_frame()
        return self.evaluate("arguments[0].toDataURL()", self.find(selector))

    def series(self, plot, label):
        """The points that Chart.js was given."""
        return self.evaluate(
            "Chart.getChart(arguments[0]).data.datasets.find((series) => series.label === arguments[1])"
            ".data.map(({info, run, ...point}) => point)",
            self.find(f"#{plot} canvas"),
            label,
        )

    def click_point(self, plot, point):
        canvas = self.reveal(self.find(f"#{plot} canvas"))
        pixel = self.evaluate("pixelOf(Chart.getChart(arguments[0]), arguments[1])", canvas, point)
        offset = round(pixel["x"] - canvas.size["width"] / 2), round(pixel["y"] - canvas.size["height"] / 2)
        self.actions().move_to_element_with_offset(canvas, *offset).click().perform()

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def requests(self):
        events = (json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance"))
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]


@pytest.fixture(scope="session")
def druse():
    def run(*arguments):
        done = subprocess.run([DRUSE, *map(str, arguments)], capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def search(druse, tmp_path_factory):
    """Runs a short search, and returns its folder."""

    def run(arguments, name="run"):
        folder = tmp_path_factory.mktemp("search") / name
        folder.parent.mkdir(exist_ok=True)
        druse("search", *arguments.split(), "--seed", 1, "--threads", 2, "--out", folder)
        return folder

    return run


@pytest.fixture(scope="session")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "--headless=new",
        "--no-sandbox",  # Chromium's sandbox does not start as root, as in a container
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--enable-unsafe-swiftshader",  # WebGL without a GPU
        "--window-size=1400,1000",
    ):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        driver.get("about:blank")
        yield driver


@pytest.fixture
def page(browser):
    """Every test also fails on an error in the console, or on a request for anything but the page itself."""
    page = Page(browser)
    page.errors()
    page.requests()
    yield page
    assert page.errors() == []
    assert {url for url in page.requests() if not url.startswith(("data:", "blob:"))} == {browser.current_url}
