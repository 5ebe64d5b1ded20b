"""The opponents without hidden layers. None draws anything at random."""

from harness.methods.content import linear_content
from harness.methods.contract import Method
from harness.methods.inputs import Inputs
from harness.methods.registry import register
from neural.baselines.runner import Baselines
from symbolic.method import Labels, Prediction


class Shallow(Method):
    chooses = True

    def fit(self, baselines: Baselines, inputs: Inputs) -> Prediction:
        raise NotImplementedError

    def predict(self, inputs: Inputs, labels: Labels, seed: int) -> Prediction:
        baselines = Baselines(inputs.edge_index, labels, inputs.cache_dir)
        prediction = self.fit(baselines, inputs)
        inputs.seconds["features"] += baselines.feature_seconds
        return prediction


@register
class Linear(Shallow):
    name, summary = "linear", "logistic regression on TF-IDF, which ignores the graph"
    content = "as TF-IDF, or as features"

    def fit(self, baselines: Baselines, inputs: Inputs) -> Prediction:
        return baselines.linear(linear_content(inputs), inputs.encoded_columns)


@register
class LabelPropagation(Shallow):
    name, summary = "label_prop", "label propagation, which ignores the content"
    edges = "all, both ways"

    def fit(self, baselines: Baselines, inputs: Inputs) -> Prediction:
        return baselines.label_prop()


@register
class CorrectAndSmooth(Shallow):
    name, summary = "correct_smooth", "Correct & Smooth, on the scores of linear"
    content, edges = Linear.content, LabelPropagation.edges

    def fit(self, baselines: Baselines, inputs: Inputs) -> Prediction:
        return baselines.correct_smooth(linear_content(inputs), inputs.encoded_columns)
