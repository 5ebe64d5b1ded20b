"""The settings of a neural run. The defaults are those of OGB's baselines, but for the shorter schedule."""

from dataclasses import dataclass

from symbolic.core.errors import InputError, require_at_least, require_choice

KINDS = ("gcn", "sage", "mlp")


@dataclass(frozen=True)
class Architecture:
    """Layers of one kind, with batch norm, ReLU and dropout after each but the last."""

    kind: str = "gcn"
    layers: int = 3
    hidden: int = 256
    dropout: float = 0.5

    def __post_init__(self) -> None:
        require_choice("model", self.kind, KINDS)
        require_at_least(2, layers=self.layers)
        require_at_least(1, hidden=self.hidden)
        if not 0 <= self.dropout < 1:
            raise InputError(f"dropout must be at least 0 and below 1, not {self.dropout}")

    def widths(self, features: int, classes: int) -> list[int]:
        return [features, *[self.hidden] * (self.layers - 1), classes]


@dataclass(frozen=True)
class Schedule:
    """Full-batch Adam, which stops after `patience` epochs without a better validation score (0 never stops)."""

    epochs: int = 200
    patience: int = 50
    lr: float = 0.01

    def __post_init__(self) -> None:
        require_at_least(1, epochs=self.epochs)
        require_at_least(0, patience=self.patience)
        if not 0 < self.lr < float("inf"):
            raise InputError(f"lr must be a number above 0, not {self.lr}")
