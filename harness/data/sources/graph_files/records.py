"""What either format yields: a record of text for each node and each edge."""

from dataclasses import dataclass, field
from pathlib import Path

from harness.data.sources.tables import TableFile, plain_name
from symbolic.core.errors import InputError
from symbolic.core.limits import unpacking_limit

_CELL_BYTES = 8  # what even an empty cell takes on its way into a table

Record = dict[str, str]


@dataclass
class Elements:
    """The nodes, or the edges."""

    records: list[Record] = field(default_factory=list)  # each one's attributes
    defaults: Record = field(default_factory=dict)
    nested: set[str] = field(default_factory=set)  # attributes that are lists, or that have parts

    def table(self, path: Path, structure: dict[str, list[str]]) -> TableFile:
        """`structure` has the columns that aren't attributes. An attribute with such a name gets the prefix `data.`."""
        names = dict.fromkeys([*self.defaults, *(name for record in self.records for name in record)])
        names = {name: None for name in names if name not in self.nested}
        # Gaps and defaults take no room in the file, and so can multiply it as packing can.
        filling = sum(_CELL_BYTES + len(self.defaults.get(name, "")) for name in names) * len(self.records)
        if filling > unpacking_limit(path):
            raise InputError(
                f"{path} has {len(names):,} attributes, whose gaps and defaults would take more than "
                f"{unpacking_limit(path) // 1_000_000:,} MB, the limit for a file of its size"
            )
        columns = [[record.get(name, self.defaults.get(name)) for record in self.records] for name in names]
        headers = [f"data.{name}" if plain_name(name) in structure else name for name in names]
        try:
            table = TableFile.of(path, [*structure, *headers], [*structure.values(), *columns])
        except UnicodeEncodeError as error:
            raise InputError(
                f"{path} has a character reference that is no character, in {error.object[:60]!r}"
            ) from None
        return TableFile(path, table.names, table.cells, nested=sorted(self.nested))


@dataclass
class GraphFile:
    nodes: Elements = field(default_factory=Elements)
    edges: Elements = field(default_factory=Elements)
    ids: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    directed: list[bool] = field(default_factory=list)  # for each edge
    notes: list[str] = field(default_factory=list)  # sentences for the account
