"""How MLflow's UI opens an experiment: on its runs, sorted by test accuracy, with the columns and plot that matter."""

import json

_NAME = "accuracy"
_VIEW_TAG = f"mlflow.sharedViewState.{_NAME}"
_METRICS = ("test_accuracy", "valid_accuracy", "seconds")
_SECTION = "comparison"


def experiment_tags() -> dict[str, str]:
    plot = {
        "uuid": "accuracy-by-similarity",
        "type": "SCATTER",
        "metricSectionId": _SECTION,
        "xaxis": {"key": "symbolic.sim", "type": "PARAM"},
        "yaxis": {"key": "test_accuracy", "type": "METRIC"},
        "runsCountToCompare": 100,
    }
    state = {
        "orderByKey": "metrics.`test_accuracy`",
        "orderByAsc": False,
        "selectedColumns": [*(f"metrics.`{name}`" for name in _METRICS), "params.`symbolic.sim`", "params.`data`"],
        "runsHiddenMode": "SHOW_ALL",
        "compareRunCharts": [plot],
        "compareRunSections": [{"uuid": _SECTION, "name": "Accuracy by similarity", "display": True, "columns": 1}],
    }
    return {
        "mlflow.experimentKind": "custom_model_development",
        _VIEW_TAG: json.dumps({"name": _NAME, "createdAt": 0, "state": json.dumps(state)}),
    }


def view_address(server: str, experiment: str, tags: dict[str, str]) -> str:
    """Without `workflowType`, a new browser is shown traces instead of runs."""
    view = f"&viewStateShareKey={_NAME}" if _VIEW_TAG in tags else ""
    return f"{server.rstrip('/')}/#/experiments/{experiment}/runs?workflowType=machine_learning{view}"
