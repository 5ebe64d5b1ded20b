"""Which of Stanza's models a pipeline needs, and getting them onto the disk whole."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from stanza.models.common.bert_embedding import load_bert
from stanza.pipeline.core import build_default_config_option, filter_variants
from stanza.resources import common

from symbolic.core.errors import InputError, first_line
from symbolic.text.checkpoints import damaged, transformer_of
from symbolic.text.transformer_files import require_tokenizer_settings, require_vocabulary

PROCESSORS = ("tokenize", "pos", "lemma", "depparse")  # Stanza adds mwt where the tokeniser needs it
_WITH_TRANSFORMER = ("pos", "depparse")


class StanzaModels:
    """A package's models in Stanza's own folder, or those of a user's folder, which is never written to."""

    def __init__(self, language: str, package: str, folder: Path | None) -> None:
        self.is_download = folder is None
        self.folder = folder or Path(common.DEFAULT_MODEL_DIR)
        self.listing = self._read_listing()
        language = language.strip().lower()
        self.language = self.listing.get(language, {}).get("alias", language)
        self.packages = dict.fromkeys(PROCESSORS, package)
        self.unlisted: dict[str, Path] = {}
        if folder:
            self._choose_sole_files()
        self._require_every_processor()

    @property
    def pipeline_options(self) -> dict[str, Any]:
        paths = {f"{processor}_model_path": str(path) for processor, path in self.unlisted.items()}
        return {"lang": self.language, "dir": str(self.folder), "package": None, "processors": self.packages, **paths}

    def fetch(self) -> None:
        """Download what is missing or damaged. If nothing is, nothing touches the network."""
        for kind, name in self._listed() if self.is_download else []:
            if not self._is_whole(kind, name):
                with _downloading(self._path(kind, name)):
                    common.download_models([[kind, name]], self.listing, self.language, str(self.folder))
        paths = {kind: self._path(kind, name) for kind, name in self._listed()} | self.unlisted
        names = {transformer_of(paths[kind]) for kind in _WITH_TRANSFORMER if kind in paths}
        for name in filter(None, names):
            _fetch_transformer(name)

    def _read_listing(self) -> dict[str, Any]:
        path = self.folder / "resources.json"
        if self.is_download:
            with suppress(FileNotFoundError, ValueError):  # Stanza keeps a listing that was cut short
                return json.loads(path.read_bytes())
            with _downloading(path):
                common.download_resources_json(str(self.folder))
        try:
            return json.loads(path.read_bytes())
        except ValueError:
            raise damaged(path) from None

    def _choose_sole_files(self) -> None:
        """A listed model goes by its name, so that it gets its own word vectors and not the default model's."""
        for processor in ("mwt", *PROCESSORS):
            if len(paths := list(self.folder.glob(f"{self.language}/{processor}/*.pt"))) != 1:
                continue
            if paths[0].stem in self.listing.get(self.language, {}).get(processor, {}):
                self.packages[processor] = paths[0].stem
            else:
                self.unlisted[processor] = paths[0]

    def _require_every_processor(self) -> None:
        """Stanza passes over a processor that a package lacks."""
        present = {*self.unlisted, *(kind for kind, _ in self._listed())}
        present.update(kind for kind, models in self._chosen() if build_default_config_option(models))  # need no file
        if lacking := [processor for processor in PROCESSORS if processor not in present]:
            source = f"Stanza's package {self.packages[lacking[0]]!r}" if self.is_download else self.folder
            raise InputError(
                f"{source} has no {', '.join(lacking)} model for {self.language!r}; "
                "check parser.language and parser.model, or use parser=phrases"
            )

    def _chosen(self) -> list[Any]:
        """Return each processor with its models, as Stanza's pipeline would choose them."""
        if self.language not in self.listing:
            return []
        chosen = common.maintain_processor_list(self.listing, self.language, None, dict(self.packages))
        return common.add_dependencies(self.listing, self.language, chosen)

    def _listed(self) -> list[list[str]]:
        """Return each file's kind and name. `stanza.download` would also ask for the identity lemmatiser's, in vain."""
        models = common.flatten_processor_list(filter_variants(self._chosen()))
        return [[kind, name] for kind, name in models if kind in self.listing[self.language]]

    def _path(self, kind: str, name: str) -> Path:
        return self.folder / self.language / kind / f"{name}.pt"

    def _is_whole(self, kind: str, name: str) -> bool:
        path, entry = self._path(kind, name), self.listing[self.language][kind][name]
        return path.is_file() and common.get_md5(path) in (entry["md5"], entry.get("alternate_md5"))


def _fetch_transformer(name: str) -> None:
    """`default_accurate` and its like rest on a model from Hugging Face, which Stanza's listing doesn't name."""

    def load_whole(local_files_only: bool) -> None:
        _, tokenizer = load_bert(name, local_files_only=local_files_only)
        require_vocabulary(tokenizer)
        require_tokenizer_settings(name)

    with suppress(OSError, ValueError, TypeError):  # how it fails without weights, settings or words
        return load_whole(local_files_only=True)
    try:
        load_whole(local_files_only=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"these Stanza models need the transformer {name!r}, which is not whole on disk and could not be "
            f"downloaded ({first_line(error)}). Copy it into Hugging Face's cache, or use the package `default`."
        ) from None


@contextmanager
def _downloading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a wrong checksum, or an error of either HTTP library that Stanza uses
        raise InputError(
            f"Stanza's {path} could not be downloaded ({type(error).__name__}: {first_line(error)}). Run again, or "
            "fetch the models on another machine with stanza.download(LANGUAGE, model_dir=FOLDER) and give that "
            "folder as parser.model, or use parser=phrases, which needs no model."
        ) from None
