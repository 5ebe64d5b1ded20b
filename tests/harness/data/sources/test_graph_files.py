"""GraphML and GML, as the programs that write them do."""

import gzip

import networkx as nx
import pytest

from harness.data.sources.config import Columns, DataConfig
from harness.data.sources.load import load_graph
from symbolic.core.errors import InputError
from tests.shared import shared_path


@pytest.fixture
def read(tmp_path):
    def read_file(name, content, **columns):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_graph(DataConfig("files", str(tmp_path / name), columns=Columns(**columns)), tmp_path)

    return read_file


def edges(graph):
    return [f"{graph.ids[source]}>{graph.ids[target]}" for source, target in graph.edge_index.T.tolist()]


def labels(graph):
    return [[*graph.label_names, ""][label] for label in graph.labels]


def graphml(body, keys='<key id="c" for="node" attr.name="label"><default>x</default></key>', default="directed"):
    return f'<graphml>{keys}<graph edgedefault="{default}">{body}</graph></graphml>'


def test_the_shared_case(read):
    graph = read("graph.gml", shared_path("cases", "files", "graph.gml").read_bytes())
    assert (len(graph.ids), len(edges(graph)), graph.label_names) == (10, 2 * 8, ["a", "b"])
    assert "`value`" in graph.account[-1]


SAVED = {
    "": str.encode,
    ".GZ": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(("suffix", "write"), [("gml", nx.generate_gml), ("graphml", nx.generate_graphml)])
def test_all_that_networkx_writes_is_used(read, suffix, write, saved):
    given = nx.MultiDiGraph()
    given.add_node("007", party="x", text='a "b" & <é> #1\nend', age=1e-05, type="user", split="train")
    given.add_node("b", party="y", text="c", age=3, type="page", split="train")
    given.add_node("c", party="y", text="d", type="page", split="test")
    given.add_edge("007", "b", type="likes", weight=0.5)
    given.add_edge("007", "b", type="owns", weight=2.0)
    name = f"g.{suffix}{saved if saved.startswith('.') else ''}"
    content = SAVED[saved]("\n".join(write(given)))
    graph = read(name, content, label="party", features=["age"], id="label" if suffix == "gml" else "id")
    assert (graph.name, graph.ids, labels(graph), edges(graph)) == ("g", [*given], [*"xyy"], ["007>b"] * 2)
    assert graph.load_texts()[0] == given.nodes["007"]["text"]
    assert graph.feature_columns["age"].values[:2].tolist() == [1e-05, 3]
    assert (graph.node_types.names, graph.split.tolist()) == (["page", "user"], [0, 0, 2])
    assert (graph.edge_types.names, graph.edge_weights.tolist()) == (["likes", "owns"], [0.5, 2])


def test_gml_from_igraph_gephi_and_newman(read):
    graph = read(
        "g.gml",
        """Creator "igraph" # a "remark
        graph
        [
          directed 1
          node [ id a label "x" value 0 Modularity-Class 1 note "two
            lines" graphics [ x 1.0 ] tags "p" tags "q" ]
          node [ id "b" label "y" value 1 Modularity-Class NaN ]
          node [ id 3 label "z" value 1 ]
          edge [ id 0 source a target 3 value 1e-05 ]
          edge [ source a target b value 1 ]
          edge [ source a target b value 2 ]
          edge [ source b target 3 value 4 directed 0 ]
          edge [ source b target 9 value 4 ]
        ]""",
        features=["Modularity-Class"],
        text="note",
    )
    assert (labels(graph), edges(graph)) == ([*"011"], ["a>3", "a>b", "b>3", "3>b"])
    assert graph.edge_weights.tolist() == [1e-05, 3, 4, 4]
    assert graph.dropped == {"repeated": 1, "self_loops": 0, "unknown": 1}
    assert graph.load_texts()[0].split() == ["two", "lines"]
    assert any("tags" in sentence for sentence in graph.account)


def test_a_gml_label_of_prose_is_the_text(read):
    graph = read("g.gml", 'graph [ node [ id 1 label "A National Party No More" value "c" ] ]')
    assert (labels(graph), graph.load_texts()) == (["c"], ["A National Party No More"])


def test_a_gml_label_that_repeats_is_the_class(read):
    nodes = "".join(f'node [ id {node} label "c{node % 2}" value {node} ]' for node in range(4))
    assert labels(read("g.gml", f"graph [ {nodes} ]")) == ["c0", "c1"] * 2


def test_graphml_defaults_directions_and_yeds_groups(read):
    drawn = (
        '<data key="g"><y:ShapeNode><y:NodeLabel>{}<y:LabelModel> </y:LabelModel></y:NodeLabel></y:ShapeNode></data>'
    )
    graph = read(
        "g.graphml",
        '<!DOCTYPE graphml SYSTEM "graphml.dtd">'
        + graphml(
            f"""<edge source="a" target="a::b" directed="true"/>
            <node id="a">{drawn.format("Ann")}<graph edgedefault="undirected">
              <node id="a::b"><data key="c"><![CDATA[y]]></data>{drawn.format("Bob")}</node>
            </graph></node>
            <node id="c"><data key="c"/>{drawn.format("Cy")}</node>
            <edge source="c" target="a"><data key="w">3</data></edge>""",
            """<key id="c" for="node" attr.name="class"><default>x</default></key>
            <key id="w" for="edge" attr.name="Weight"><default>2</default></key>
            <key id="g" for="node" yfiles.type="nodegraphics"/>""",
            "undirected",
        ),
        label="class",
        id="label",
    )
    assert (labels(graph), edges(graph)) == (["x", "y", ""], ["Ann>Bob", "Cy>Ann", "Ann>Cy"])
    assert graph.edge_weights.tolist() == [2, 3, 3]


LAUGHS = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 12))
MANY_NODES = "".join(f'<node id="{node}"/>' for node in range(1000))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.graphml", f'<!DOCTYPE g [<!ENTITY e0 "ha">{LAUGHS}]>' + graphml('<node id="&e11;"/>'), "never expanded"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY e SYSTEM "other.txt">]>' + graphml("&e;"), "never expanded"),
        ("g.graphml", '<!DOCTYPE g SYSTEM "other.dtd">' + graphml("&e;"), "never expanded"),
        ("g.graphml", graphml(MANY_NODES, f'<key id="k"><default>{"x" * 300_000}</default></key>'), "the limit"),
        ("g.graphml", graphml("<a>" * 2000), "nested"),
        ("g.graphml", graphml('<node id="a"/><node id="a"/>'), "'a' is repeated"),
        ("g.graphml", graphml('<node id="a"/>\n<edge source="a"/>'), "line 2: this <edge> has no target"),
        ("g.graphml", graphml("<hyperedge/>"), "hyperedge"),
        ("g.graphml", graphml("</graph><graph>"), "holds 2"),
        ("g.graphml", graphml(""), "no nodes"),
        ("g.graphml", graphml('<node id="a">'), "as XML.*line 1"),
        ("g.graphml", "<gexf/>", "not <gexf>"),
        ("g.gml", "", "holds 0"),
        ("g.gml", "graph [\nnode [ id 1 ]\n", "line .*bracket"),
        ("g.gml", "graph [ ] ] ]", "bracket"),
        ("g.gml", "graph [ " + "a [ " * 2000, "nested"),
        ("g.gml", 'graph [ node [ label "a" ] ]', "node 1 needs one id"),
        ("g.gml", 'graph [ node [ id 1 label "&#55357;" ] ]', "no character"),
        ("g.gml", 'graph [ node [ id 1 party "a" ] ]', "no column 'label'.*party"),
        ("g.gml.gz", "graph [ ]", "cannot read"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)
