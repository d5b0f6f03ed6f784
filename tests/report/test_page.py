"""The report of real searches, used as a person would use it."""

import itertools
import json
import math
import time

import pytest
from selenium.webdriver.common.action_chains import ScrollOrigin
from selenium.webdriver.common.keys import Keys


@pytest.fixture(scope="module")
def silicon(search):
    return search("Si8 --engine Si.tersoff --max-relaxations 600 --phonons 2")


@pytest.fixture(scope="module")
def alloy(search):
    return search("Ni-Al --max-atoms 8 --engine NiAlH_jea.eam.alloy --max-relaxations 1500")


@pytest.fixture(scope="module")
def pressures(search):
    return search("Si4 --engine Si.tersoff --pressure 0,20,40 --max-relaxations 300")


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def ranked_ids(page):
    return page.evaluate("[...document.querySelectorAll('#ranking tbody tr')].map((row) => Number(row.dataset.id))")


def chosen_id(page):
    return int(page.find("#ranking [aria-current=true]").get_attribute("data-id"))


def with_data(report, data, path):
    """A copy of a report with other data, for states that a short search does not reach."""
    head, marker, rest = report.read_text().rpartition('type="application/json">')
    path.write_text(head + marker + json.dumps(data) + rest[rest.index("</script>") :])
    return path


def test_the_ranking_is_that_of_the_list_command(page, silicon, druse):
    page.open(silicon / "report.html")
    listed = [structure["id"] for structure in json.loads(druse("list", silicon, "--json"))["structures"]]
    assert len(listed) > 3
    assert ranked_ids(page)[: len(listed)] == listed
    assert page.text("#structure-name") == "Si Fd-3m"


def test_the_ranking_sorts_and_filters(page, silicon):
    page.open(silicon / "report.html")
    structures = {structure["id"]: structure for structure in page.data["structures"]}
    volumes = sorted(structure["volume_a3_per_atom"] for structure in structures.values())
    for expected in (volumes, volumes[::-1]):
        page.press("#ranking thead", "Volume")
        assert [structures[id]["volume_a3_per_atom"] for id in ranked_ids(page)] == expected

    page.find("#filter").send_keys("fd-3m")
    assert set(ranked_ids(page)) == {id for id, structure in structures.items() if structure["space_group"] == 227}


def test_choosing_a_structure_changes_its_panels(page, silicon):
    page.open(silicon / "report.html")
    crystal, powder = page.picture("#crystal"), page.picture("#powder canvas")
    _, _, third, fourth, *_ = page.data["structures"]
    page.find(f"#ranking [data-id='{third['id']}']").click()
    assert page.text("#structure-name") == f"Si {third['space_group_symbol']}"
    lengths = [number(text.split()[0]) for text in page.texts("#cell dd")[:3]]
    assert lengths == pytest.approx([math.hypot(*vector) for vector in third["cell"]["lattice"]], abs=1e-4)
    assert page.picture("#crystal") != crystal
    assert page.picture("#powder canvas") != powder

    page.find("#ranking-table").send_keys(Keys.ARROW_DOWN)
    assert chosen_id(page) == fourth["id"]


def test_the_crystal_turns_zooms_and_resets(page, silicon):
    page.open(silicon / "report.html")
    first = page.picture("#crystal")
    page.drag("#crystal", 60, 25)
    turned = page.picture("#crystal")
    page.actions().scroll_from_origin(ScrollOrigin.from_element(page.find("#crystal")), 0, -200).perform()
    assert len({first, turned, page.picture("#crystal")}) == 3
    page.press("#viewer-tools", "Reset")
    assert page.picture("#crystal") == first


def test_diamond_is_drawn_with_its_faces_and_bonds(page, silicon):
    page.open(silicon / "report.html")
    model = page.evaluate("ballsAndSticks(shown.chosen.cell, shown.run.elements, 1)")
    inside = [atom for atom in model["atoms"] if all(0.01 < x < 0.99 for x in atom["fractional"])]
    assert (len(model["atoms"]), len(inside)) == (18, 4)
    assert len(model["bonds"]) == 2 * 16
    assert all(math.dist(b["from"]["at"], b["to"]["at"]) == pytest.approx(2.352, abs=0.002) for b in model["bonds"])


def test_silicon_has_its_known_powder_lines(page, silicon):
    """From pymatgen's XRDCalculator for a = 5.431 Å and 1.5406 Å. Tersoff's silicon has a = 5.432 Å."""
    page.open(silicon / "report.html")
    lines = sorted(page.series("powder", "Lines"), key=lambda line: line["x"])
    assert [line["text"] for line in lines] == ["111", "220", "311", "400", "331", "422"]
    assert [line["x"] for line in lines] == pytest.approx([28.44, 47.30, 56.12, 69.13, 76.38, 88.03], abs=0.03)
    assert [line["intensity"] for line in lines] == pytest.approx([100, 66.7, 39.6, 10.7, 16.3, 23.5], abs=1)


def test_the_downloaded_cif_is_the_chosen_structure(page, silicon, druse, tmp_path):
    page.open(silicon / "report.html")
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    second = page.data["structures"][1]
    page.find(f"#ranking [data-id='{second['id']}']").click()
    page.find("#download").click()
    deadline = time.monotonic() + 10
    while not any(file.stat().st_size for file in tmp_path.glob("*.cif")) and time.monotonic() < deadline:
        time.sleep(0.05)
    (file,) = tmp_path.glob("*.cif")
    info = json.loads(druse("info", file, "--json"))
    assert info["space_group"] == second["space_group"]
    assert info["volume_a3"] / info["counts"]["Si"] == pytest.approx(second["volume_a3_per_atom"], abs=1e-3)


def test_the_history_of_the_search(page, silicon):
    page.open(silicon / "report.html")
    data, candidates = page.data, page.data["candidates"]
    record = [point["y"] for point in page.series("progress-plot", "Lowest so far")]
    assert record == sorted(record, reverse=True)
    assert record[-1] == pytest.approx(data["structures"][0]["enthalpy_ev_per_atom"], abs=1e-4)
    lowest = min(page.series("landscape-plot", "Listed"), key=lambda point: point["y"])
    assert (lowest["x"], lowest["y"]) == pytest.approx((20.04, 0), abs=0.05)
    assert sum(map(number, page.texts("#operators td:nth-child(2)"))) == len(candidates["stage"])

    line = [next(structure["id"] for structure in data["structures"] if structure["parents"])]
    while parent := candidates["parent"][line[-1] - 1]:
        line.append(parent)
    page.reveal(page.find(f"#ranking [data-id='{line[0]}']")).click()
    assert page.texts("#ancestry td:first-child") == [str(id) for id in line]


def test_the_run_can_be_repeated_from_the_page(page, silicon):
    page.open(silicon / "report.html")
    assert page.text("#version") == f"Druse {page.data['version']}"
    assert "Si.tersoff" in page.text("#command")
    assert dict(zip(page.texts("#settings dt"), page.texts("#settings dd"), strict=True))["seed"] == "1"


def test_phonons_follow_the_chosen_structure(page, silicon):
    page.open(silicon / "report.html")
    assert not page.find("#hull").is_displayed()
    assert not page.find("#pressure").is_displayed()
    assert page.text("#verdict") == "Dynamically stable"
    assert number(page.texts("#phonon-facts dd")[1].split()[0]) == pytest.approx(16.1, abs=0.7)
    assert "Γ" in page.evaluate("livePlots.get('dispersion').scales.x.ticks.map((tick) => tick.label)")
    assert max(point["x"] for point in page.series("dos", "States")) > 0

    diamond = page.picture("#dispersion canvas")
    page.reveal(page.find("#phonon-choices button:nth-child(2)")).click()
    assert page.picture("#dispersion canvas") != diamond
    page.reveal(page.find("#ranking tbody tr:last-child")).click()
    assert page.find("#no-phonons").is_displayed()
    assert not page.find("#dispersion").is_displayed()


def test_the_hull_of_two_elements(page, alloy):
    page.open(alloy / "report.html")
    assert {"Ni Fm-3m", "AlNi3 Pm-3m", "AlNi Pm-3m"} <= set(page.texts("#stable button"))
    corners = page.series("hull-plot", "Stable")
    assert [(point["x"], point["y"]) for point in (corners[0], corners[-1])] == [(0, 0), (1, 0)]
    slopes = [(b["y"] - a["y"]) / (b["x"] - a["x"]) for a, b in itertools.pairwise(corners)]
    assert slopes == sorted(slopes)

    page.click_point("hull-plot", next(point for point in corners if point["x"] == pytest.approx(0.25)))
    assert page.text("#structure-name") == "AlNi3 Pm-3m"
    assert "On the hull" in page.text("#tooltip")
    assert sorted(page.texts("#atom-legend > span")) == ["Al", "Ni"]


@pytest.mark.parametrize("formula", ["Ni-Al-Cu", "Ni-Al-Cu-Fe"])
def test_the_hull_of_three_and_four_elements(page, search, formula, tmp_path):
    # A toy potential in which unlike atoms attract more, so that there are compounds.
    pairs = itertools.combinations_with_replacement(formula.split("-"), 2)
    terms = "".join(f'"{a}-{b}" = {{ D = {0.3 if a == b else 0.4}, a = 1.6, r0 = 2.7 }}\n' for a, b in pairs)
    engine = tmp_path / "morse.toml"
    engine.write_text(f'[engine]\nkind = "pair"\ncutoff = 6\nshift = true\n[engine.morse]\n{terms}')
    page.open(search(f"{formula} --max-atoms 4 --engine {engine} --max-relaxations 400") / "report.html")
    assert page.texts("#hull-plot .corner") == formula.split("-")
    structures = {structure["id"]: structure for structure in page.data["structures"]}
    assert all(page.find(f"#hull-plot [data-id='{id}']") for facet in page.data["hull"]["facets"] for id in facet)

    # What a structure decomposes into must lie as far below it as the program's own hull says.
    for structure in list(structures.values())[::10]:
        products = page.evaluate("decompositionOf(shown.run.hull, arguments[0])", structure["fractions"])
        mixture = sum(product["share"] * structures[product["id"]]["formation_ev_per_atom"] for product in products)
        height = structure["formation_ev_per_atom"] - mixture
        assert height == pytest.approx(structure["above_hull_ev_per_atom"], abs=1e-4)

    before = page.find("#hull-plot .corner").get_attribute("x")
    page.drag("#hull-plot svg", 40, 0)
    assert (page.find("#hull-plot .corner").get_attribute("x") != before) == (formula.count("-") == 3)


def test_several_pressures(page, pressures):
    page.open(pressures / "report.html")
    series, runs = page.data["series"], page.data["runs"]
    assert page.texts("#pressures button") == ["0 GPa", "20 GPa", "40 GPa"]
    assert page.texts("#phases button")[0] == "Si Fd-3m"
    assert len(page.texts("#transitions li")) == len(series["transitions"]) > 0
    assert page.texts("#transitions li")[0].startswith(f"{series['transitions'][0]['pressure_gpa']:.1f} GPaSi Fd-3m →")

    page.press("#pressures", "40 GPa")
    assert ranked_ids(page) == [structure["id"] for structure in runs[2]["structures"]]
    assert page.text("#structure-name") != "Si Fd-3m"
    page.click_point("pressure-plot", {"x": 0, "y": 0})
    assert page.text("#pressures [aria-pressed=true]") == "0 GPa"
    assert page.text("#structure-name") == "Si Fd-3m"


def test_titles_and_folder_names_stay_text(page, search, druse, tmp_path):
    """The folder's path holds </script>, whose slash separates two names."""
    title = "</script><img src=x onerror=\"document.title='broken'\"><!-- {{data}} {{scripts}} & Å"
    name = "<b>run</script><img src=y>"
    folder = search("Si2 --engine Si.tersoff --max-relaxations 20", name)
    druse("report", folder, "--title", title, "--out", tmp_path / "page.html")
    page.open(tmp_path / "page.html")
    assert page.text("#title") == title
    assert page.driver.title.startswith(title)
    assert page.text("#subtitle").endswith(name)
    assert page.texts("img, #subtitle b") == []


def test_both_themes(page, silicon):
    page.open(silicon / "report.html")

    def look():
        return page.find("body").value_of_css_property("background-color"), page.picture("#powder canvas")

    before = look()
    page.find("#theme").click()
    assert all(new != old for new, old in zip(look(), before, strict=True))


def test_without_webgl_the_rest_works(page, silicon):
    source = """const original = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind) {
          return kind === "2d" ? original.call(this, kind) : null;
        };"""
    script = page.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": source})
    try:
        page.open(silicon / "report.html")
    finally:
        page.driver.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", script)
    assert page.find("#no-webgl").is_displayed()
    assert len(page.series("powder", "Lines")) == 6


def test_a_search_that_has_only_begun(page, silicon, tmp_path):
    page.open(silicon / "report.html")
    empty = {"structures": [], "generations": [], "candidates": {column: [] for column in page.data["candidates"]}}
    page.requests()
    page.open(with_data(silicon / "report.html", page.data | empty | {"is_running": True}, tmp_path / "page.html"))
    assert page.find("#running").is_displayed()
    assert page.text("#ranking-table") == "No structure has been ranked yet."
    assert not page.find("#download").is_displayed()


def test_many_candidates_are_thinned(page, silicon, tmp_path):
    page.open(silicon / "report.html")
    copies = 100_000 // len(page.data["candidates"]["stage"]) + 1
    many = {name: column * copies for name, column in page.data["candidates"].items()}
    page.requests()
    page.open(with_data(silicon / "report.html", page.data | {"candidates": many}, tmp_path / "page.html"))
    assert sum(map(number, page.texts("#operators td:nth-child(2)"))) > 100_000
    assert 0 < len(page.series("landscape-plot", "Others")) <= 5400
    assert page.evaluate("performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd") < 5000
