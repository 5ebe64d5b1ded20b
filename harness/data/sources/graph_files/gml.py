"""GML, through NetworkX's parser."""

import io
import re
from pathlib import Path
from typing import Any

from harness.data.sources.formats.encodings import is_code_page, read_utf8
from harness.data.sources.graph_files.records import Elements, GraphFile, Record
from symbolic.core.errors import InputError

_COMMENT_OR_PAIR = re.compile(r'#.*|(?P<key>[^\s\[\]"]++)(?P<gap>\s*+)(?P<value>"[^"]*+"|[^\s\[\]"#][^\s\[\]"]*+)?')
_NO_KEY_CHARACTER = re.compile("[^A-Za-z0-9_]")
_DRAWING = ("graphics", "labelgraphics")  # how yEd and Gephi draw an element
_NO = ("0", "false")


def read_gml(path: Path, encoding: str | None) -> GraphFile:
    content, encoding = read_utf8(path, encoding, None)
    graph, keys = _parse(content.decode(), path)
    found = GraphFile(
        notes=[f"{path.name} was read as {encoding}; data.encoding names another."] * is_code_page(encoding)
    )
    for node in _as_list(graph.get("node", [])):
        record = _record(node, keys, found.nodes, path)
        found.ids.append(_required(record, "id", f"node {len(found.ids) + 1}", path))
    is_directed = graph.get("directed", "0")  # GML's own default
    for edge in _as_list(graph.get("edge", [])):
        record, which = _record(edge, keys, found.edges, path), f"edge {len(found.sources) + 1}"
        found.sources.append(_required(record, "source", which, path))
        found.targets.append(_required(record, "target", which, path))
        found.directed.append(str(record.pop("directed", is_directed)).lower() not in _NO)
        record.pop("id", None)
    return found


def _parse(text: str, path: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the file's graph as nested dictionaries of text, and the spelling of each key that was respelled.

    Given the file as it is, NetworkX would reorder the edges, refuse a repeated one, and read igraph's 1e-05 as 1.
    So it gets every value in quotes, and the whole file as one attribute of an empty graph.
    """
    import networkx as nx  # slow, and only this format needs it

    aliases: dict[str, str] = {}

    def quoted(found: re.Match[str]) -> str:
        key, gap, value = found.group("key", "gap", "value")
        if key is None:
            return ""
        if _NO_KEY_CHARACTER.search(key) or not key[0].isalpha():
            key = aliases.setdefault(key, f"alias__{len(aliases)}")
        if value is None:
            return key + gap
        one_line = value.strip('"').replace("\n", "&#10;")
        return f'{key}{gap} "{one_line}"' + "\n" * value.count("\n")

    lines = io.StringIO(f"graph [ file [ {_COMMENT_OR_PAIR.sub(quoted, text)} ] ]")
    try:
        graphs = _as_list(nx.parse_gml(lines, label=None).graph["file"].get("graph", []))
    except (RecursionError, AttributeError, TypeError):  # the last two where a stray ] has closed our own brackets
        raise InputError(f"cannot read {path} as GML: its brackets don't match, or are nested too deeply") from None
    except nx.NetworkXError as error:
        reason, *line = re.split(r" at \((\d+), \d+\)$", str(error))  # its column counts our own quotes
        place = f"{path}, line {line[0]}" if line else path
        raise InputError(f"{place}: this is not GML, or a bracket or a quote is missing ({reason[:80]})") from None
    if len(graphs) != 1 or not isinstance(graphs[0], dict):
        raise InputError(f"{path} must hold one graph [ … ], and holds {len(graphs)}")
    return graphs[0], {alias: key for key, alias in aliases.items()}


def _record(element: Any, keys: dict[str, str], elements: Elements, path: Path) -> Record:
    if not isinstance(element, dict):
        raise InputError(f"{path} has a node or an edge without [ … ]")
    record: Record = {}
    for key, value in element.items():
        name = keys.get(str(key), str(key))
        if isinstance(value, str) or value in ([], ()):  # NetworkX makes these two of the text "[]" and "()"
            record[name] = str(value)
        elif key.lower() not in _DRAWING:
            elements.nested.add(name)
    elements.records.append(record)
    return record


def _required(record: Record, key: str, which: str, path: Path) -> str:
    if key not in record:
        raise InputError(f"{path}: {which} needs one {key}")
    return record.pop(key).strip()


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
