"""The page in a real browser. The `opened` fixture fails a test on any console error or request."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

import splicewire
from benchmarks.report import filled_network, save
from splicewire.formats.folder import Folder
from splicewire.formats.output import Output
from splicewire.model.network import Network
from splicewire.model.validation import Validation
from splicewire.simulate.influence import simulate_noise
from splicewire.simulate.targets import simulate_targets

MARKUP = "<b>A&amp;</b></script><img src=x onerror=alert(1)>%{x}"


def draw_all(page):
    page.set_viewport_size({"width": 1366, "height": 10_000})
    page.wait_for_function("() => [...document.querySelectorAll('.figure')].every((plot) => plot.layout)")
    return page.locator(".card h3").all_inner_texts()


def search(page, text):
    page.fill("#search", text)
    page.keyboard.press("Enter")


def open_edge(page, filter_text=""):
    page.fill("#details input", filter_text)
    page.click("#details tbody button")
    page.wait_for_selector("#evidence .point")
    return page.locator("#evidence .figure").first.evaluate("(plot) => plot.data")


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def test_the_demo_gives_its_verdict_and_draws_every_figure(cli, opened, tmp_path):
    assert cli("demo", "-o", tmp_path) == 0
    page, summary = opened(tmp_path), json.loads((tmp_path / "summary.json").read_text())
    verdict, chance = page.inner_text("#verdict"), summary["network"]["chance"][0]
    assert f"{summary['network']['edges']:,} edges" in verdict
    assert f"about {chance['expected']:,.0f} of those would be expected by chance" in verdict
    assert "Binding and knock-downs are what make it a finding" in verdict
    wanted = ["The leading regulators", "The network", "Links between modules", "The core", "Enriched terms"]
    wanted += ["Module 1: signed profile", "Module 1: absolute profile", "Response to each knock-down"]
    assert set(wanted) <= set(draw_all(page))
    axis = card(page, "Module 1: signed profile").locator(".xtick").first.text_content()
    assert axis == Folder(tmp_path).load("network", Network).profiles.columns[0]
    page.set_viewport_size({"width": 1366, "height": 768})
    search(page, "rbp02")
    assert page.inner_text("#details h3") == "Targets of RBP02"
    assert open_edge(page)


def test_an_edge_shows_the_values_of_the_folder_and_marks_the_imputed(opened, whole):
    network, changes = (
        Folder(whole).load("network", Network),
        Folder(whole).load("validate", Validation).changes,
    )
    gappy = [
        name for name, row in zip(network.imputed.rows, network.imputed.values, strict=True) if row.any()
    ]
    known = network.edges.filter(pl.col("source").is_in(changes.columns), pl.col("target").is_in(gappy))
    edge = known.row(0, named=True)
    event = network.events.filter(event=edge["target"]).row(0, named=True)
    page = opened(whole)
    search(page, edge["source"])
    traces = open_edge(page, f"{event['chrom']}:{event['start']}-{event['end']}")

    profiles = network.profiles.select([edge["source"], edge["target"]])
    drawn = {
        name: point for one in traces for name, *point in zip(one["text"], one["x"], one["y"], strict=True)
    }
    np.testing.assert_allclose([drawn[name] for name in profiles.columns], profiles.values.T, atol=2e-4)
    gaps = network.imputed.select([edge["target"]]).values[0]
    assert [trace["name"] for trace in traces] == ["batch1", "batch2", "imputed"]
    assert traces[-1]["text"] == np.array(profiles.columns)[gaps].tolist()
    facts = page.inner_text("#evidence .facts")
    said = [float(number) for number in re.findall(r"(?:Correlation|PSI by) ([-+]?\d\.\d+)", facts)]
    change = changes.select([edge["target"]], [edge["source"]]).values.item()
    assert said == pytest.approx([edge["correlation"], change], abs=0.006)
    assert {"The event's structure", "PSI against its own gene"} <= set(
        page.locator("#evidence h3").all_inner_texts()
    )


@pytest.mark.parametrize(
    ("kind", "segment", "included", "skipped", "expected"),
    [
        ("cassette", (201, 300), "101-200,301-400", "101-400", ["#---#", "#-O-#"]),
        ("alternative_5", (101, 200), "201-400", "101-400", ["#--#", "#O-#"]),
        ("retained_intron", (101, 200), None, "101-200", ["#-#", "#O#"]),
        ("last_exon", (201, 300), "101-200", "101-400", ["#---#", "#-O--"]),
    ],
)
def test_structures_have_their_exons(opened, whole, kind, segment, included, skipped, expected):
    event = {"type": kind, "start": segment[0], "end": segment[1]}
    event |= {"inclusion_introns": included, "skipping_introns": skipped}
    sketch = opened(whole).evaluate("(event) => structureShapes(event)", event)
    forms = [["-"] * sketch["pieces"] for _ in range(2)]
    for exon in (shape for shape in sketch["shapes"] if shape["type"] == "rect"):
        forms[round(exon["y0"])][exon["x0"]] = "O" if exon["fillcolor"] == "#E69F00" else "#"
    assert ["".join(form) for form in forms] == expected


def test_the_map_zooms_is_clicked_and_saves_as_svg(opened, whole):
    page = opened(whole)
    page.locator("#map").scroll_into_view_if_needed()
    everything = page.wait_for_selector("#map .pages:has-text('In view')").inner_text()
    page.select_option("#map select", "Module 2")
    assert page.inner_text("#map .pages") != everything
    page.click("#map >> text=Reset")
    assert page.inner_text("#map .pages") == everything

    box = page.locator("#map .point").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.wait_for_selector("#map .hovertext:has-text('event, module 1')")
    page.mouse.click(x, y)
    page.wait_for_selector("#details h3:has-text('Partners of')")
    page.mouse.down()
    page.mouse.move(x + 60, y + 60, steps=3)
    page.mouse.up()
    page.wait_for_function(
        "(text) => document.querySelector('#map .pages').innerText !== text", arg=everything
    )

    page.click("#map >> text=Reset")
    with page.expect_download() as download:
        page.click("#map >> text=Save SVG")
    drawing = ElementTree.parse(download.value.path()).getroot()
    assert download.value.suggested_filename == "network.svg"
    assert "Module 1" in "".join(drawing.itertext())
    assert not drawing.findall(".//{*}image")


def test_tables_sort_filter_and_lead_to_modules(opened, whole):
    page, quality = opened(whole), pl.read_csv(whole / "quality.tsv", separator="\t", null_values="NA")
    samples = card(page, "Samples")
    names = samples.locator("tbody td:first-child")
    for descending in (False, True):
        samples.get_by_role("button", name="Junction reads").click()
        assert (
            names.all_inner_texts()
            == quality.sort("junction_reads", descending=descending)["sample"][:10].to_list()
        )
    samples.get_by_label("Filter").fill("s07")
    assert names.all_inner_texts() == ["S07"]
    card(page, "All modules").get_by_role("button", name="2", exact=True).click()
    assert card(page, "Module 2: regulators").is_visible()


def test_names_like_markup_stay_text(cli, opened, tmp_path):
    study = tmp_path / "study"
    assert (
        cli("simulate", "--events", 120, "--regulators", 8, "--modules", 2, "--batches", 2, "-o", study) == 0
    )
    files = ["psi.tsv", "expression.tsv", "regulators.txt", "samples.tsv", "knockdowns.tsv", "gene_sets.gmt"]
    for path in (study / name for name in files):
        names = r"\b(RBP\d|GENE\d|event\d|S\d|batch\d|pathway)"
        path.write_text(re.sub(names, lambda name: MARKUP + name[0], path.read_text()))
    listed = study / "regulators.txt"  # without a tab, the semicolon on every line would be its separator
    listed.write_text(listed.read_text().replace("\n", "\tcandidate\n"))
    words = [f"--{name.split('.')[0].replace('_', '-')}={study / name}" for name in files]
    assert cli("run", *words, "--resamples", 2, "-o", tmp_path / "out") == 0

    page = opened(tmp_path / "out")
    draw_all(page)
    assert MARKUP in page.inner_text("#verdict")
    leaders = card(page, "The leading regulators")
    for labels in (leaders.locator(".ytick"), card(page, "Samples by batch").locator(".legendtext")):
        assert labels.first.text_content().startswith(MARKUP)
    leaders.locator(".point").first.hover(force=True)
    assert leaders.locator(".hovertext").text_content().startswith(MARKUP)
    assert any(MARKUP in label for label in page.locator("#map .annotation").all_text_contents())
    page.set_viewport_size({"width": 1366, "height": 768})
    search(page, MARKUP + "RBP1")
    assert page.inner_text("#details h3") == f"Targets of {MARKUP}RBP1"
    open_edge(page)
    assert page.locator("#evidence .xtitle").first.text_content() == f"{MARKUP}RBP1 expression (log2)"
    assert page.locator("img, b, svg a").count() == 0


def test_an_empty_network_says_why_and_can_still_be_searched(cli, opened, tmp_path):
    assert cli("simulate", "--events", 200, "--regulated", 0, "--series", 0, "-o", tmp_path / "study") == 0
    files = [
        f"--{name}={next((tmp_path / 'study').glob(name + '.*'))}"
        for name in ("psi", "expression", "regulators")
    ]
    assert cli("run", *files, "-o", tmp_path) == 0
    page = opened(tmp_path)
    assert page.inner_text("h1").startswith("No network was found")
    assert "shuffled samples" in page.inner_text(".limits")
    assert "Observed against chance" in draw_all(page)
    search(page, Folder(tmp_path).load("network", Network).regulation["regulator"][0])
    assert "None of these has support" in page.inner_text("#details")
    open_edge(page)
    assert "The network has no edge here" in page.inner_text("#evidence")


@pytest.mark.parametrize(("command", "preset"), [("run", "paper"), ("network", "default")])
def test_the_papers_preset_and_a_network_without_modules(cli, opened, tables, tmp_path, command, preset):
    assert cli(command, *tables, "--preset", preset, "--regulator-penalty", 0.6, "-o", tmp_path) == 0
    assert cli("report", tmp_path) == 0
    page = opened(tmp_path)
    titles, methods = draw_all(page), page.inner_text("#methods")
    assert ("The core" in titles) == (command == "run")
    assert ("Observed against chance" in titles) == ("Wang et al. 2020" in methods) == (preset == "default")
    assert "penalties of 0.6 between regulators and events" in methods
    assert ("batch were regressed out" in methods) == (preset == "default")
    assert open_edge(page)


def test_quantification_alone(cli, opened, study, tmp_path):
    assert (
        cli("quantify", "--samples", study / "samples.csv", "--gtf", study / "annotation.gtf", "-o", tmp_path)
        == 0
    )
    assert cli("report", tmp_path) == 0
    page = opened(tmp_path)
    assert page.inner_text("h1").startswith("150 splicing events")
    assert {"Depth", "Missing values", "Samples"} <= set(draw_all(page))
    assert "Strandedness" in card(page, "Samples").inner_text()


def test_targets_and_influences_join_a_network_and_mark_its_bound_events(cli, opened, whole, tmp_path):
    options = splicewire.TargetsOptions(folds=0, reach=300, regulator="RBP01")
    targets = splicewire.find_targets(simulate_targets(600, types=["cassette"]).evidence(), options)
    # Move one called target to where an event of the network lies.
    event = Folder(whole).load("network", Network).events.filter(type="cassette").row(0, named=True)
    row = (
        targets.targets.select((pl.col("call") != "none") & (pl.col("bound") != "unbound"))
        .to_series()
        .arg_max()
    )
    for column in ("chrom", "start", "end", "strand"):
        targets.targets[row, column] = event[column]
    with Output(tmp_path / "targets") as output:
        output.add("targets", targets, options)
    with Output(tmp_path / "influence") as output:
        settings = splicewire.InfluenceOptions()
        output.add("influence", splicewire.infer_influence(simulate_noise(12, 6, 6), settings), settings)

    assert cli("report", tmp_path / "targets") == 0
    assert "RBP01" in opened(tmp_path / "targets").inner_text("h1")
    assert cli("report", whole, tmp_path / "targets", tmp_path / "influence", "-o", tmp_path / "all") == 0
    assert {"network", "graph", "targets", "influence"} <= Folder(tmp_path / "all").sections.keys()
    page = opened(tmp_path / "all")
    draw_all(page)
    search(page, "RBP01")
    page.fill("#details input", "binding")
    assert page.locator("#details tbody button").all_inner_texts() == [
        "{chrom}:{start}-{end}".format(**event)
    ]


def test_a_large_network_fits_in_15_megabytes_and_opens(cli, opened, tmp_path):
    network = filled_network(5000, 50_000, 500)
    save(network, tmp_path)
    assert cli("report", tmp_path) == 0
    assert (tmp_path / "report.html").stat().st_size < 15e6
    page = opened(tmp_path)
    search(page, "RBP4990")
    traces = open_edge(page)
    drawn = dict(point for trace in traces for point in zip(trace["text"], trace["x"], strict=True))
    profile = network.profiles.select(["RBP4990"])
    np.testing.assert_allclose(
        [drawn[name] for name in profile.columns], profile.values[0], atol=0.5 / 127 + 1e-5
    )


def test_gtex(cli, data, opened, tmp_path):
    cohort = data / "cohorts" / "gtex-tissues"
    files = ["--psi", cohort / "psi.tsv.gz", "--expression", cohort / "expression.tsv.gz"]
    files += ["--regulators", data / "annotation" / "human_splicing_factors.txt"]
    assert cli("run", *files, "--resamples", 0, "--permutations", 20, "-o", tmp_path) == 0
    page = opened(tmp_path)
    search(page, "PTBP1")
    assert sum(len(trace["x"]) for trace in open_edge(page)) == 53
    page.keyboard.press("Escape")
    assert "The core" in draw_all(page)
