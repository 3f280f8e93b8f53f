import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="package")
def browser(program):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-gpu"]) as browser,
    ):
        yield browser


@pytest.fixture
def opened(browser):
    """`opened(folder)` is its report in a browser with no network. Any complaint or request fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1366, "height": 768}, offline=True) as context:

        def open_report(folder):
            page, address = context.new_page(), (folder / "report.html").as_uri()
            page.on(
                "console",
                lambda message: message.type in ("error", "warning") and faults.append(message.text),
            )
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("request", lambda request: request.url == address or faults.append(request.url))
            page.goto(address)
            return page

        yield open_report
    assert not faults


@pytest.fixture(scope="package")
def study(cli, tmp_path_factory):
    """A small study of junction files, with batches and knock-down samples."""
    folder = tmp_path_factory.mktemp("study")
    size = ["--events", 150, "--regulators", 12, "--modules", 3, "--knockdowns", 3, "--batches", 2]
    assert cli("simulate", "--kind", "junctions", "--knockdown-samples", *size, "-o", folder) == 0
    return folder


@pytest.fixture(scope="package")
def whole(cli, study, tmp_path_factory):
    """The results of every step that `run` chains."""
    folder = tmp_path_factory.mktemp("whole")
    files = ["--samples", study / "samples.csv", "--gtf", study / "annotation.gtf"]
    files += ["--regulators", study / "regulators.txt", "--gene-sets", study / "gene_sets.gmt"]
    assert cli("run", *files, "--resamples", 5, "--permutations", 40, "-o", folder) == 0
    return folder


@pytest.fixture(scope="package")
def tables(study, whole):
    """The arguments that give `network` or `run` that study as tables."""
    files = ["--psi", whole / "psi.tsv", "--expression", whole / "expression.tsv"]
    return [
        *files,
        "--regulators",
        study / "regulators.txt",
        "--samples",
        study / "samples.csv",
        "--resamples",
        0,
    ]
