"""The typed settings of a run, and the checks that can be made before any work."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, cast

from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from harness.data.parsing import ParserConfig
from harness.data.sources.config import DataConfig
from harness.data.split import SplitConfig
from harness.methods.opponents import NeuralConfig, check_neural, gnn_names, neural_names
from symbolic.core.errors import InputError, require_at_least, require_choice
from symbolic.core.storage import default_cache_dir
from symbolic.paper.settings import VoterSettings
from symbolic.similarities.names import CONTENT_NAMES, DEFAULT_FOR_EDGES

VOTERS = ("voter", "diffusion_voter")
AUGMENTED = "_augmented"
SymbolicConfig = VoterSettings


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
    methods: list[str] = field(default_factory=lambda: [*VOTERS, "gcn"])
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

    @property
    def method_names(self) -> list[str]:
        """The methods in the order they run, each GNN followed by its augmented twin if there is one."""
        gnns = gnn_names(self.neural) if self.augment.kind != "none" else []
        return [name + suffix for name in self.methods for suffix in ["", AUGMENTED][: 1 + (name in gnns)]]


ConfigStore.instance().store(name="schema", node=Config)


def checked(composed: DictConfig) -> Config:
    """Turn Hydra's config into plain dataclasses, refusing the values that its types let through."""
    config = cast(Config, OmegaConf.to_object(composed))
    given = flatten(cast(dict[str, Any], OmegaConf.to_container(composed)))
    if unknown := given.keys() - flatten(asdict(config)).keys():  # Hydra lets `+key=value` add anything
        raise InputError(f"there is no setting {min(unknown)!r}; --help lists them")
    require_choice("known_labels", config.known_labels, ("train", "train_valid"))
    require_choice("summary", config.summary, ("table", "paper", "diversity"))
    _check_voter(config.symbolic)
    require_choice("augment", config.augment.kind, ("none", "similarity", "label_free", "peers", "random", "knn"))
    require_choice("augment.sim", config.augment.sim, CONTENT_NAMES)
    if config.augment.k is not None:
        require_at_least(1, **{"augment.k": config.augment.k})
    _check_methods(config)
    return config


def flatten(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def _check_voter(config: VoterSettings) -> None:
    from symbolic import Voter

    try:
        Voter(**asdict(config))
    except InputError as error:
        raise InputError(f"symbolic: {error}") from None


def _check_methods(config: Config) -> None:
    for name in config.neural.models:
        if name in (*VOTERS, "id", "split", "label") or name.endswith((AUGMENTED, "_confidence")):
            raise InputError(f"neural.models: the name {name!r} would clash with a column of predictions.csv")
    for name in config.methods:
        require_choice("method", name, [*VOTERS, *neural_names(config.neural)])
        if config.methods.count(name) > 1:
            raise InputError(f"methods names {name} twice")
    if not config.methods and not config.export:
        raise InputError("methods is empty, so there is nothing to run")
    if config.explain and not set(config.methods) & set(VOTERS):
        raise InputError("explain needs voter or diffusion_voter among the methods")
    if config.augment.kind != "none" and config.method_names == config.methods:
        raise InputError(f"augment needs a GNN among the methods: {', '.join(gnn_names(config.neural))}")
    if set(config.methods) - set(VOTERS):
        check_neural(config.neural, config.methods)
