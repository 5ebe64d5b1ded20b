import numpy as np
import pytest

from harness.api import compare
from harness.report import diagnosis
from harness.report.cases import MAX_DRAWN_DEPTH, Branch, tree
from symbolic import parse_term
from tests.harness.support import QUICK_GNN, write_graph

SCRIPT = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def comparison(small_graph):
    return compare([*small_graph, "methods=[voter,diffusion_voter]"])


@pytest.fixture
def open_report(browser):
    page, alerts = browser.new_page(viewport={"width": 1000, "height": 800}), []
    page.on("dialog", lambda dialog: alerts.append(dialog.dismiss()))

    def show(run):
        assert run.status == 0, run.err
        page.goto((run.folder / "report.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        return page

    yield show
    page.close()
    assert not alerts


def test_users_text_stays_text(cli, tmp_path, open_report):
    awkward = [SCRIPT, "[red]", "=1+1", "$a_{b$ {{7*7}}"]
    data = write_graph(tmp_path / "[b]<i>", labels=4, ids=[*awkward, "-5", "\x1b[2J"], label_names=awkward, text=SCRIPT)
    listed = ",".join(f"'{name}'" for name in [*awkward, "\x1b[2J"])
    run = cli(*data, "methods=[voter,diffusion_voter]", f"explain=[{listed}]", "report=true")
    page = open_report(run)
    assert page.locator("script, i").count() == 0
    assert page.locator(".case > summary b").all_inner_texts()[:4] == awkward
    assert set(page.locator(".labels td.name").all_inner_texts()) == set(awkward)
    assert page.locator("blockquote").first.inner_text().startswith(SCRIPT)
    assert all(f"voter: {name} is" in run.out for name in awkward)
    assert "[b]<i>: 150 nodes" in run.out and "\x1b[2J" not in run.out
    assert [row["id"] for row in run.predictions[:5]] == [SCRIPT, "[red]", "'=1+1", awkward[3], "-5"]
    assert not any(cell.startswith("=") for row in run.predictions for cell in row.values())


def test_the_page_gives_the_same_reasons_as_the_terminal(cli, small_graph, open_report):
    run = cli(*small_graph, "methods=[diffusion_voter]", "explain=[n1]", "report=true")
    shown = open_report(run).locator(".case").first.inner_text()
    for title in ("labels around it: ", "links: "):
        heaviest = run.out.split(title)[1].split()[0]
        assert title + heaviest in shown
    assert shown.count("counted in reverse") == run.out.count("counted in reverse")


@pytest.mark.parametrize("labels", [2, 58])
def test_the_page_is_whole_and_fits(cli, tmp_path, open_report, labels):
    data = write_graph(tmp_path / "g", nodes=600, labels=labels, label_names=["a very long name " * 30 + "end"])
    run = cli(*data, *QUICK_GNN, "report=true")
    page = open_report(run)
    assert page.locator("h1").inner_text() in run.out
    assert page.locator(".labels td.name").count() == labels
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5
    assert page.evaluate("document.documentElement.scrollWidth") <= 1000
    assert page.locator(".tree li").count() > 5
    assert run.results["data"]["fingerprint"] in page.inner_text("main")


def test_links_alone_and_content_alone_leave_out_the_fallback_to_the_majority(comparison):
    known, (sources, targets) = comparison.labels.known, comparison.graph.edge_index
    right = []
    for node, truth in zip(comparison.test, comparison.truth, strict=True):
        votes = [label for label in known[targets[sources == node]] if label >= 0]
        right.append(bool(votes) and max(votes, key=lambda label: (votes.count(label), label)) == truth)
    shown = diagnosis.links_against_content(comparison).scores
    assert shown["links and content"] == comparison.test_accuracy("voter")
    assert shown["links alone"] == np.mean(right) <= comparison.limits["voter"]["network"]
    assert 0.4 < shown["content alone"] <= comparison.limits["voter"]["content"]


def test_a_gain_from_added_edges_has_one_verdict(cli, small_graph, open_report):
    run = cli(*small_graph, *QUICK_GNN, "methods=[voter,gcn]", "augment=similarity", "report=true")
    [pair] = [pair for pair in run.results["differences"] if "voter" not in (pair["first"], pair["second"])]
    assert run.results["augmentation"]["gains"]["gcn"]["p_holm"] == pair["p_holm"]
    shown = open_report(run).inner_text("main")
    [gain] = [line for line in run.out.splitlines() if line.startswith("The gain of gcn")]
    [row] = [line for line in shown.splitlines() if line.startswith(f"{pair['first']} − {pair['second']}")]
    assert gain in shown and gain.endswith(row.split("\t")[-1] + ".")


def test_the_groups_match_a_plain_count(comparison):
    known, edges = comparison.labels.known, comparison.graph.edge_index.T.tolist()
    around = [
        [known[other] for other in {b if a == node else a for a, b in edges if node in (a, b)} if known[other] >= 0]
        for node in comparison.test
    ]
    right = comparison.correct("voter")[0]
    by_count, by_agreement = ({g.name: g for g in groups} for groups in diagnosis.by_neighbours(comparison))
    for group, members in [
        (by_count["1"], [len(labels) == 1 for labels in around]),
        (by_agreement["100%"], [len(labels) > 1 and len(set(labels)) == 1 for labels in around]),
    ]:
        assert (group.nodes, group.scores["voter"]) == (sum(members), right[np.array(members)].mean())
    counts = diagnosis.who_is_right(comparison)
    assert sum(counts.values()) == len(right)
    assert counts["only voter"] == np.sum(right & ~comparison.correct("diffusion_voter")[0])
    assert sum(pair.nodes for pair in diagnosis.confusions(comparison, "voter", count=9)) == np.sum(~right)


def test_a_term_is_drawn_as_its_tree_up_to_a_size():
    assert tree(parse_term("f(g(a,b),c)")) == Branch("f", [Branch("g", [Branch("a"), Branch("b")]), Branch("c")])
    assert repr(tree(parse_term("f(" * 10_000 + "a" + ")" * 10_000))).count("Branch") == MAX_DRAWN_DEPTH + 1
