"""The typed settings of a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.data.parsing import ParserConfig
from harness.data.sources.config import DataConfig
from harness.data.split import SplitConfig
from neural.settings import Architecture, Schedule
from symbolic.core.storage import default_cache_dir
from symbolic.paper.settings import VoterSettings
from symbolic.similarities.names import DEFAULT_FOR_EDGES


@dataclass
class NeuralConfig:
    epochs: int = Schedule.epochs
    patience: int | None = Schedule.patience  # 0 or null never stops early
    runs: int = 3
    seed: int = 0  # of the first run
    device: str = "auto"
    features: str = "auto"  # the data's own, else LSA; or `lsa`; or a sentence-transformer's name or folder
    layers: int = Architecture.layers
    hidden: int = Architecture.hidden
    dropout: float = Architecture.dropout
    lr: float = Schedule.lr
    models: dict[str, Any] = field(default_factory=dict)  # a user's own: name -> `_target_` and its arguments


@dataclass
class AugmentConfig:
    kind: str = "none"
    sim: str = DEFAULT_FOR_EDGES
    k: int | None = None  # null lets the transform choose


@dataclass
class TrackingConfig:
    enabled: bool = True
    uri: str | None = None  # MLFLOW_TRACKING_URI, or else mlflow.db in the working folder
    experiment: str = "termvote"


@dataclass
class Config:
    data: DataConfig = field(default_factory=DataConfig)
    parser: ParserConfig = field(default_factory=ParserConfig)
    split: SplitConfig = field(default_factory=SplitConfig)
    known_labels: str = "train"
    metric: str = "accuracy"
    positive_label: str | None = None  # of two; the rarer among the known nodes by default
    methods: list[str] = field(default_factory=lambda: ["voter", "diffusion_voter", "gcn"])
    symbolic: VoterSettings = field(default_factory=VoterSettings)
    neural: NeuralConfig = field(default_factory=NeuralConfig)
    augment: AugmentConfig = field(default_factory=AugmentConfig)
    explain: list[str] = field(default_factory=list)
    export: str | None = None
    report: bool = True
    summary: str = "table"  # what a sweep ends with
    cache_dir: str | None = None
    tracking: TrackingConfig = field(default_factory=TrackingConfig)

    @property
    def cache(self) -> Path:
        return Path(self.cache_dir).expanduser() if self.cache_dir else default_cache_dir()


def flatten(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat
