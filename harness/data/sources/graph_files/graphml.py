"""GraphML, through expat. NetworkX's reader would reorder the edges, merge repeated ids and invent missing nodes."""

from pathlib import Path
from xml.parsers import expat

from harness.data.sources.graph_files.records import Elements, GraphFile, Record
from harness.data.sources.tables import plain_name
from harness.data.sources.unpack import read_bytes
from symbolic.core.errors import InputError

_MAX_DEPTH = 1000  # yEd's groups take two levels each, and its drawings about ten
_YED_LABELS = ("NodeLabel", "EdgeLabel")


def read_graphml(path: Path, encoding: str | None) -> GraphFile:
    reader = _Reader(path)
    try:
        reader.parse(read_bytes(path), encoding)
    except InputError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:  # the last two come from the encoding
        hint = "If it is in another encoding than it declares, data.encoding names that"
        raise InputError(f"cannot read {path} as XML: {error}. {hint}") from None
    if reader.graphs != 1:
        raise InputError(f"{path} must hold one <graph>, and holds {reader.graphs}")
    return reader.found


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path, self.found, self.graphs = path, GraphFile(), 0
        self.parser = expat.ParserCreate()
        self.keys: dict[str, str | None] = {}  # each key's name, or None if it is for yEd's drawing
        self.open: list[tuple[str, dict[str, str]]] = []  # the tag and attributes of each element that we are inside
        self.texts: list[list[str]] = []  # and each one's own text, if it is in a value
        self.owners: list[tuple[Record, Elements]] = []  # likewise, for the nodes and edges
        self.directed: list[bool] = []  # and for the graphs
        self.drawn_label = "label"  # the column for the text that yEd shows, unless a key has that name
        self.value_depth = 0  # of the <data> or <default> that we are inside

    def parse(self, content: bytes, encoding: str | None) -> None:
        parser = self.parser
        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._add_text
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        parser.Parse(content.decode(encoding) if encoding else content, True)

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self._problem(f"XML entities, such as {name[:40]!r}, are never expanded; write their text in their place")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if not self.open and tag != "graphml":
            raise self._problem(f"a GraphML file starts with <graphml>, not <{tag[:40]}>")
        if len(self.open) == _MAX_DEPTH:
            raise self._problem(f"elements are nested more than {_MAX_DEPTH:,} deep, which is the limit")
        self.open.append((tag, attributes))
        self.texts.append([])
        if self.value_depth:
            self._note_part()
        elif tag in ("data", "default"):
            self.value_depth = len(self.open)
        elif tag == "key":
            key = self._required("id")
            is_drawing = "yfiles.type" in attributes
            self.keys[key] = None if is_drawing else attributes.get("attr.name", key)
            if plain_name(self.keys[key] or "") == "label":
                self.drawn_label = "drawn_label"
        elif tag == "graph":
            self.graphs += not self.directed  # one inside a node holds the members of a group
            self.directed.append(attributes.get("edgedefault", "directed").lower() != "undirected")
        elif tag in ("node", "edge") and self.directed:
            self._add(tag, attributes)
        elif tag in ("hyperedge", "locator"):
            raise self._problem(f"a <{tag}> can't be read; give the graph as plain nodes and edges")

    def _add(self, tag: str, attributes: dict[str, str]) -> None:
        found = self.found
        if tag == "node":
            found.ids.append(self._required("id"))
        else:
            found.sources.append(self._required("source"))
            found.targets.append(self._required("target"))
            found.directed.append(attributes.get("directed", str(self.directed[-1])).lower() in ("true", "1"))
        elements = found.nodes if tag == "node" else found.edges
        elements.records.append({})
        self.owners.append((elements.records[-1], elements))

    def _add_text(self, text: str) -> None:
        if self.value_depth:
            self.texts[-1].append(text)

    def _end(self, _: str) -> None:
        depth, text = len(self.open), "".join(self.texts.pop())
        tag, attributes = self.open.pop()
        if depth == self.value_depth:
            self.value_depth = 0
            self._set_value(tag, attributes, text)
        elif self.value_depth:
            if tag in _YED_LABELS and self.owners and text.strip():
                self.owners[-1][0].setdefault(self.drawn_label, text)
        elif tag in ("node", "edge") and self.directed:
            self.owners.pop()
        elif tag == "graph":
            self.directed.pop()

    def _set_value(self, tag: str, attributes: dict[str, str], text: str) -> None:
        parent, declared = self.open[-1]
        if tag == "default" and parent == "key" and (name := self.keys[declared["id"].strip()]):
            for kind, elements in (("node", self.found.nodes), ("edge", self.found.edges)):
                if declared.get("for", "all") in (kind, "all"):
                    elements.defaults[name] = text
        elif parent in ("node", "edge") and self.owners and (name := self._key_name(attributes)):
            record, elements = self.owners[-1]
            if record.setdefault(name, text) != text:
                elements.nested.add(name)

    def _note_part(self) -> None:
        """A value with elements inside it is no text."""
        (parent, _), (_, attributes) = self.open[self.value_depth - 2 : self.value_depth]
        if parent in ("node", "edge") and self.owners and (name := self._key_name(attributes)):
            self.owners[-1][1].nested.add(name)

    def _key_name(self, attributes: dict[str, str]) -> str | None:
        key = attributes.get("key", "")
        return self.keys.get(key, key)  # Neo4j's exports may declare none

    def _required(self, name: str) -> str:
        tag, attributes = self.open[-1]
        if name not in attributes:
            raise self._problem(f"this <{tag}> has no {name}")
        return attributes[name].strip()

    def _problem(self, reason: str) -> InputError:
        return InputError(f"{self.path}, line {self.parser.CurrentLineNumber}: {reason}")
