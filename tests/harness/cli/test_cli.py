"""The command as a user meets it: its files, its table, its settings and its refusals."""

import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from harness.api import compare, configure
from harness.config import Config, flatten
from harness.data.sources.ogb_tools import import_ogb_offline
from harness.outputs.files import spreadsheet_text
from tests.harness.support import QUICK_GNN, write_graph
from tests.shared import REPOSITORY, shared_path

EVERY_METHOD = "methods=[voter,diffusion_voter,gcn,sage,mlp,linear,label_prop,correct_smooth]"


def share_right(rows, method, split):
    return np.mean([row[method] == row["label"] for row in rows if row["split"] == split])


def share_linked_to_own_label(rows, graph):
    """Count the network limit from the graph's own file."""
    edges = Path(graph[-1].removeprefix("data.path="), "edges.csv").read_text().split()
    train, test = ([row for row in rows if row["split"] == split] for split in ("train", "test"))
    return np.mean([any(a["label"] == b["label"] and f"{a['id']},{b['id']}" in edges for b in train) for a in test])


def test_the_files_and_the_table_agree(cli, small_graph):
    run = cli(*small_graph, *QUICK_GNN)
    results, rows = run.results, run.predictions
    assert run.status == 0
    assert (results["format"], results["known_labels"], results["complete"]) == (1, "train", True)
    assert (results["data"]["nodes"], results["data"]["classes"]) == (150, 3)
    assert all(results["seconds"][stage] > 0 for stage in ("load", "parse", "features"))
    assert 0 < results["limits"]["network"] < results["limits"]["content"] <= 1
    assert results["limits"]["network"] == share_linked_to_own_label(rows, small_graph)
    assert list(rows[0])[:6] == ["id", "split", "label", "voter", "diffusion_voter", "gcn"]
    for method, scores in results["methods"].items():
        assert share_right(rows, method, "test") == pytest.approx(scores["seeds"][0]["test_accuracy"])
        assert share_right(rows, method, "valid") == pytest.approx(scores["seeds"][0]["valid_accuracy"])
        assert all((row[method] == "") == (row["split"] == "train") for row in rows)
        assert all(0 < float(row[f"{method}_confidence"]) <= 1 for row in rows if row[method])
        assert f"{scores['test_accuracy']:.1%}" in run.out
    gcn = results["methods"]["gcn"]
    seeds = [seed["test_accuracy"] for seed in gcn["seeds"]]
    assert (gcn["test_accuracy"], gcn["test_accuracy_std"]) == pytest.approx((np.mean(seeds), np.std(seeds, ddof=1)))


def test_the_voter_gives_the_originals_answers_through_the_command(cli):
    facts = shared_path("reference", "cora.pro.gz")
    run = cli("data=facts", f"data.path={facts}", "methods=[voter]", "known_labels=train_valid")
    assert run.results["limits"] == {"network": 442 / 599, "content": 1.0}
    assert run.results["methods"]["voter"]["valid_accuracy"] is None
    assert {row["split"] for row in run.predictions if row["voter"]} == {"test"}


def test_ogbs_evaluator_agrees_on_arxiv_and_mock_needs_no_text(cli):
    data = ["data=arxiv", f"data.path={shared_path('data', 'ogbn_arxiv')}"]
    run = cli(*data, "methods=[voter]", "symbolic.sim=mock", "known_labels=train_valid", "report=true")
    tested = [row for row in run.predictions if row["split"] == "test"]
    names = sorted({row["label"] for row in run.predictions})
    truth, predicted = (np.searchsorted(names, [[row[column]] for row in tested]) for column in ("label", "voter"))
    import_ogb_offline()
    from ogb.nodeproppred import Evaluator

    official = Evaluator("ogbn-arxiv").eval({"y_true": truth, "y_pred": predicted})["acc"]
    assert run.results["methods"]["voter"]["test_accuracy"] == pytest.approx(official)
    assert run.results["limits"]["network"] == 41_028 / 48_603
    assert run.results["methods"]["voter"]["test_accuracy"] == pytest.approx(32_669 / 48_603)
    assert (run.folder / "report.html").stat().st_size < 3e6


@pytest.mark.parametrize("known_labels", ["train", "train_valid"])
def test_scrambling_the_test_labels_changes_no_prediction(tmp_path, known_labels):
    def predictions(name, **changes):
        data = write_graph(tmp_path / name, **changes)
        settings = [EVERY_METHOD, f"known_labels={known_labels}", f"cache_dir={tmp_path / name}"]
        comparison = compare([*data, *QUICK_GNN, "neural.runs=1", "augment=similarity", "augment.k=3", *settings])
        return {
            method: ([comparison.graph.label_names[label] for label in seed.labels], seed.confidence.tolist())
            for method, (seed,) in comparison.predictions.items()
        }

    scrambled = predictions("scrambled", relabel_test=lambda node: ["a new label", "topic 2", "topic 0"][node // 7 % 3])
    assert len(scrambled) == 10
    assert scrambled == predictions("plain")


def test_the_same_command_gives_the_same_predictions_and_marks_reuse(cli, small_graph):
    def run(cache):
        outcome = cli(*small_graph, *QUICK_GNN, f"cache_dir={cache}")
        return outcome.predictions, outcome.results["methods"]["gcn"], outcome.out

    (first, trained, _), (second, retrained, fresh), (third, reused, table) = run("a"), run("b"), run("b")
    assert first == second == third
    assert (trained["reused"], retrained["reused"], reused["reused"]) == (False, False, True)
    assert reused["seconds"] == retrained["seconds"]
    assert "(reused)" in table and "(reused)" not in fresh


def test_augmentation_pairs_each_gnn_with_itself(cli, small_graph):
    run = cli(*small_graph, *QUICK_GNN, "methods=[gcn,linear]", "augment=similarity", "augment.k=3", "report=true")
    methods, added = run.results["methods"], run.results["augmentation"]
    assert list(methods) == ["gcn", "gcn_augmented", "linear"]
    gain = added["gains"]["gcn"]
    assert gain["mean"] == pytest.approx(methods["gcn_augmented"]["test_accuracy"] - methods["gcn"]["test_accuracy"])
    assert gain["low"] <= gain["mean"] <= gain["high"]
    assert added["edges_added"] > 0 and added["same_label_share"] > 1 / 3
    assert f"added {added['edges_added']:,} edges" in run.out
    assert "The gain from added edges" in (run.folder / "report.html").read_text()


def test_ids_to_explain_keep_their_spelling(cli, tmp_path):
    ids = ["007", "0704.0001", "1704.1000", "1e5", "null", "true", "é ü", "${x}", "-3"]
    run = cli(*write_graph(tmp_path / "g", ids=[*ids, "a,b"]), "methods=[voter]", f"explain=[{', '.join(ids)},'a,b']")
    assert run.results["settings"]["explain"] == [*ids, "a,b"]
    assert all(f"voter: {name} is topic" in run.out for name in ids)


def test_a_path_may_hold_what_hydras_grammar_does_not(cli, tmp_path):
    assert cli(*write_graph(tmp_path / "données (1)"), "methods=[voter]").results["data"]["name"] == "données (1)"


def test_a_graph_without_test_labels_is_predicted_but_not_scored(cli, tmp_path):
    run = cli(*write_graph(tmp_path / "g", relabel_test=lambda node: ""), *QUICK_GNN, "report=true")
    assert run.status == 0
    assert run.results["methods"]["gcn"]["test_accuracy"] is None
    assert all(row["voter"] and row["gcn"] for row in run.predictions if not row["label"])
    assert "not scored" in (run.folder / "report.html").read_text()


def test_the_fingerprint_follows_the_data_alone(cli, tmp_path, small_graph):
    def fingerprint(*arguments):
        return cli("methods=[voter]", *arguments).results["data"]["fingerprint"]

    assert fingerprint(*small_graph) == fingerprint(*write_graph(tmp_path / "same"), "symbolic.sim=mock")
    assert fingerprint(*small_graph) != fingerprint(*write_graph(tmp_path / "other", text="more"), "symbolic.sim=mock")


def test_export_alone(cli, small_graph, tmp_path):
    assert cli(*small_graph, "methods=[]", "export=graph.pro").status == 0
    assert cli("data=facts", "data.path=graph.pro", "methods=[voter]").predictions == (
        cli(*small_graph, "methods=[voter]").predictions
    )


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("symbolic.sim=termlte", "termlet, shared_path"),
        ("symbolic.simm=termlet", "symbolic.simm"),
        ("symbolic.max_neighbors=many", "many"),
        ("symbolic.peers_per_label=-1", "at least 0"),
        ("methods=[votr]", "diffusion_voter"),
        ("methods=[voter", "[voter"),
        ("methods=[]", "nothing to run"),
        ("methods=[voter,voter]", "twice"),
        ("known_labels=all", "train_valid"),
        ("data=file", "files"),
        ("data=files data.path=nowhere", "nowhere"),
        ("parser=stanzza", "stanza"),
        ("augment=knn methods=[voter]", "needs a GNN"),
        ("augment=similarity augment.k=0", "augment.k"),
        ("explain=[nobody]", "'nobody'"),
        ("symbolic.sim=mock,termlet", "--multirun"),
        ("+experiment=papers", "diversity"),
        ("+symbolic.simm=termlet", "no setting 'symbolic.simm'"),
        ("voter", "voter"),
    ],
)
def test_a_mistake_gets_a_short_message(cli, mistake, message):
    run = cli(*mistake.split())
    assert run.status == 1
    assert message in run.err
    assert "Traceback" not in run.err and len(run.err) < 600


def test_arxiv_brings_ogbs_protocol_and_the_user_still_decides():
    config = configure(["data=arxiv"])
    assert (config.parser.name, config.neural.epochs, config.neural.runs) == ("stanza", 500, 10)
    assert not config.neural.patience
    config = configure(["data=arxiv", "parser=phrases", "neural.runs=1"])
    assert (config.parser.name, config.neural.runs) == ("phrases", 1)


def test_one_method_needs_no_brackets():
    assert configure(["methods=voter"]).methods == ["voter"]


def test_the_manual_names_every_key():
    manual = (REPOSITORY / "docs" / "configuration.md").read_text()
    assert [key for key in flatten(asdict(Config())) if f"`{key}`" not in manual] == []


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-", "-1e5*A1"])
def test_a_formula_is_disarmed(formula):
    assert spreadsheet_text(formula) == f"'{formula}"


@pytest.mark.parametrize("ordinary", ["-5", "-0.25", "+3", "-1e5", "007", "a=b", "it's", ""])
def test_other_text_is_left_alone(ordinary):
    assert spreadsheet_text(ordinary) == ordinary


_WATCHED_RUN = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("NETWORK", event, arguments[1:])
        raise OSError("no network")

sys.addaudithook(refuse)
from harness.cli.main import main
try:
    main(sys.argv[1:])
finally:
    print("IMPORTED", *(name for name in sys.modules if "." not in name))
    if "mlflow" in sys.modules:
        from mlflow.environment_variables import MLFLOW_DISABLE_TELEMETRY
        print("TELEMETRY OFF", MLFLOW_DISABLE_TELEMETRY.get())
"""


def watched_run(cwd, *arguments):
    command = [sys.executable, "-c", _WATCHED_RUN, *arguments]
    output = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True).stdout
    return output, set(output.partition("IMPORTED")[2].split())


def test_a_voter_only_run_needs_neither_torch_nor_the_network(store, small_graph, monkeypatch):
    monkeypatch.delenv("MLFLOW_DISABLE_TELEMETRY")
    output, imported = watched_run(store, *small_graph, "methods=[voter]")
    assert "mlflow ui\n" in output
    assert not imported & {"torch", "torch_geometric"}
    assert "NETWORK" not in output and "TELEMETRY OFF True" in output


def test_help_imports_nothing_heavy(tmp_path):
    output, imported = watched_run(tmp_path, "--help")
    assert "sim: node_jaccard" in output and "hydra" in imported
    assert not imported & {"torch", "mlflow", "numba", "scipy", "sklearn", "matplotlib", "pandas", "duckdb"}
