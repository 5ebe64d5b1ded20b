"""How MLflow's UI opens an experiment: on its runs, sorted by the metric, with the columns and plot that matter."""

import json

from symbolic.metrics import METRICS

EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}
_SECTION = "comparison"


def view_tag(metric: str) -> str:
    """Each metric has a view under its own name."""
    return f"mlflow.sharedViewState.{metric}"


def view(metric: str) -> str:
    plot = {
        "uuid": f"{metric}-by-similarity",
        "type": "SCATTER",
        "metricSectionId": _SECTION,
        "xaxis": {"key": "symbolic.sim", "type": "PARAM"},
        "yaxis": {"key": f"test_{metric}", "type": "METRIC"},
        "runsCountToCompare": 100,
    }
    figures = [f"metrics.`{name}`" for name in (f"test_{metric}", f"valid_{metric}", "seconds")]
    section = {"uuid": _SECTION, "name": f"Test {METRICS[metric].title} by similarity", "display": True, "columns": 1}
    state = {
        "orderByKey": figures[0],
        "orderByAsc": False,
        "selectedColumns": [*figures, "params.`symbolic.sim`", "params.`data`"],
        "runsHiddenMode": "SHOW_ALL",
        "compareRunCharts": [plot],
        "compareRunSections": [section],
    }
    return json.dumps({"name": metric, "createdAt": 0, "state": json.dumps(state)})


def view_address(server: str, experiment: str, metric: str | None) -> str:
    """Without `workflowType`, a new browser is shown traces instead of runs."""
    shared_view = f"&viewStateShareKey={metric}" if metric else ""
    return f"{server.rstrip('/')}/#/experiments/{experiment}/runs?workflowType=machine_learning{shared_view}"
