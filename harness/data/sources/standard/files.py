"""A standard graph's raw files: found in the user's copy, or else downloaded into the cache."""

from collections.abc import Iterator
from pathlib import Path

from harness.data.sources.standard.catalogue import STANDARD_GRAPHS
from symbolic.core.errors import InputError

_DEEPEST = 3  # as in Planetoid/Cora/raw
_OPENING_BYTES = 1_000  # enough to get past a page's blank lines


def find_copy(name: str, path: Path) -> list[Path]:
    """`path` is PyG's root, the graph's folder, its raw folder, or a raw file. It is only read."""
    graph = STANDARD_GRAPHS[name]
    if not path.exists():
        raise InputError(f"data.path names a copy of {name}, and {path} does not exist. Leave it out to download one")
    if path.is_file() and len(graph.files) == 1:
        return [path]

    top = path.parent if path.is_file() else path
    folder_names = {_plain(word) for word in (name, graph.name, graph.loader, "raw", "data")}
    try:
        folders = list(_folders(top, folder_names, _DEEPEST))
        fullest = max(folders, key=lambda folder: sum((folder / file).is_file() for file in graph.files))
        missing = [file for file in graph.files if not (fullest / file).is_file()]
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    if missing:
        raise InputError(
            f"found no {', '.join(missing)} in {fullest} or its folders for {name}. Set data.path to the folder with "
            "the raw files, or leave it out to download them"
        )
    return [fullest / file for file in graph.files]


def _folders(top: Path, names: set[str], depth: int) -> Iterator[Path]:
    yield top
    for child in sorted(top.iterdir()) if depth else ():
        if _plain(child.name) in names and child.is_dir():
            yield from _folders(child, names, depth - 1)


def _plain(folder_name: str) -> str:
    return folder_name.lower().replace("-", "_")


def fetch(name: str, cache_dir: Path) -> list[Path]:
    """PyG's own download leaves half a file behind when it fails, and then takes that for the whole."""
    graph, folder = STANDARD_GRAPHS[name], cache_dir / "graphs" / name
    missing = [file for file in graph.files if not (folder / file).exists()]
    if missing:
        _download(graph.loader, missing, folder)
    return [folder / file for file in graph.files]


def _download(loader: str, files: list[str], folder: Path) -> None:
    from torch_geometric import datasets

    from harness.data.sources.download import download, is_whole_zip

    site = getattr(datasets, loader).url.rstrip("/")
    for done, file in enumerate(files):
        try:
            download(f"{site}/{file}", folder / file, is_whole_zip if file.endswith(".npz") else _is_not_a_web_page)
        except OSError as error:
            wanted = "".join(f"\n  {site}/{lacking}" for lacking in files[done:])
            raise InputError(
                f"could not download {file}: {error}. Set data.path to a copy, or put into {folder}:{wanted}"
            ) from None


def _is_not_a_web_page(path: Path) -> bool:
    """A proxy's login page arrives as a success. These formats have no checksum to tell it by."""
    with path.open("rb") as file:
        return file.read(_OPENING_BYTES).strip()[:1] not in (b"", b"<")
