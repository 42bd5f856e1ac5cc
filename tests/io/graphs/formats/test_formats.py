import pytest

from kerasforecast.errors import InputError
from kerasforecast.io.graphs import files
from tests.io.graphs.helpers import edges_of, pairs_of

ABC = '*Vertices 3\n1 "a"0.1 0.2 box\n2 b\n3 "c" [1-5]\n'
NODES = '<node id="a"/><node id="b"/><node id="c"/>'


def graphml(body, keys="", direction="directed"):
    return f'<?xml version="1.0"?><graphml>{keys}<graph edgedefault="{direction}">{body}</graph></graphml>'


def edge(pair, more="", within=""):
    return f'<edge source="{pair[0]}" target="{pair[1]}" {more}>{within}</edge>'


@pytest.mark.parametrize(
    ("name", "text", "pairs"),
    [
        ("a.net", ABC + "*Arcs\n1 2 1\n2 3 1\n*Edges\n", "ab bc"),
        ("a.net", ABC + "*Arcs\n*Edges\n1 2\n", "ab ba"),
        ("a.net", ABC + '*Arcs :1 "advises"\n1 2 1 l "x y"\n*Edges\n2 3 1\n', "ab bc cb"),
        ("a.net", ABC + "*Arcslist\n1 2 3\n3\n*Edgeslist\n2 3\n", "ab ac bc cb"),
        ("a.net", ABC + "*Matrix\n0 1 0\n0 0\n-1\n0 0 0\n", "ab bc"),
        ("a.net", ABC.replace("3\n", "3 1\n") + "*Matrix\n0 1\n", "ac ca"),
        ("a.net", ABC + "*Arcs\n1: 1 2 1 [3-4]\n2: 3 1 [2]\n", "ab ca"),
        ("a.net", '*vertices 2\r0 "a"\r1 "b"\r*arcs\r1 0\r\x1a', "ba"),
        ("a.txt", "% a remark\n\n" + ABC + "*ARCS\n1\t2\n", "ab"),
        (
            "a.paj",
            f"*Partition p\n*Vertices 2\n1\n1\n*Network n\n{ABC}*Arcs\n3 1\n*Vector v\n*Vertices 1\n.5",
            "ca",
        ),
        ("a.graphml", graphml(NODES + edge("ab") + edge("bc", 'directed="false"')), "ab bc cb"),
        ("a.xml", graphml(NODES + edge("ab") + edge("bc", 'directed="true"'), "", "undirected"), "ab ba bc"),
        (
            "a.graphml",
            graphml(
                f'<node id="g"><graph edgedefault="undirected">{NODES}{edge("ab")}</graph></node>{edge("ca")}'
            ),
            "ab ba ca",
        ),
        ("a.graphml", graphml(edge("ab", "", f'<data key="x">{edge("xy")}</data>')), "ab"),
        (
            "a.txt",
            '<g:graphml xmlns:g="x"><g:graph><g:edge source="a" target="b"/></g:graph></g:graphml>',
            "ab",
        ),
        ("a.gexf", f"<gexf><graph><nodes>{NODES}</nodes><edges>{edge('ab')}</edges></graph></gexf>", "ab ba"),
        (
            "a.xml",
            '<gexf><graph defaultedgetype="directed">'
            + edge("ab")
            + edge("bc", 'type="mutual"')
            + "</graph></gexf>",
            "ab bc cb",
        ),
        ("a.gml", 'graph[edge[source 1 target 2]node[id 1 label"a"]node[id 2 label"b"]directed 1]', "ab"),
        (
            "a.txt",
            '# a "remark\nCreator "x" graph [ edge [ source "a" target "b" g [ h [ ] ] ] ] # end',
            "ab ba",
        ),
        ("a.gml", 'graph [ edge [ source "[" target "#" directed 1 label "two\nlines" ] ]', "[#"),
        ("a.sif", "a pp b c\nd\nc pd a\n", "ab ac ca"),
        ("a.sif", "a\tbinds to\tb\t\nb\t-1\tc\n", "ab bc"),
        ("a.sif", "source\tinteraction\ttarget\tpaper\na\tpp\tb\t123\n", "ab"),
        ("a.adjlist", "# made by networkx\na b c\nb\nc a\n", "ab ac ca"),
        ("a.txt", "a b {}\nb c {'colour': 'dark red'}\n", "ab bc"),
        ("a.csv", "a,b,{'weight': 2, 'n': 1}\nb,c,{'weight': 1}\n", "ab bc"),
        ("a.mtx", "%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1", "12 21"),
    ],
)
def test_files_as_their_programs_save_them(read, name, text, pairs):
    assert pairs_of(read(text, name, weighted=False)) == pairs


def test_pajek_vertices_are_named_by_label_or_else_by_number(read):
    assert read('*Vertices 3\n1 "a"\n2 "a"\n3 "c"\n*Arcs\n1 2\n', "a.net").ids.tolist() == [1, 2, 3]
    assert read('*Vertices 3\n1 "say "x"y"\n*Arcs\n1 2\n', "a.net").ids.tolist() == [2, 3, 'say "x"y']


def test_pajek_counts_a_link_with_no_value_as_one(read):
    assert edges_of(read(ABC + "*Arcs\n1 2 2.5\n2 3 c Blue\n", "a.net")) == {("a", "b"): 2.5, ("b", "c"): 1}


def test_one_of_pajeks_relations_can_be_picked(read):
    text = ABC + '*Arcs :1 "likes"\n1 2\n*Arcs :2 "dislikes"\n2 3\n'
    assert "'likes' and 'dislikes'" in read(text, "a.net").notes.unusual[0]
    assert pairs_of(read(text, "a.net", network="likes")) == "ab"


@pytest.mark.parametrize(
    "label",
    [
        "<y:ShapeNode><y:NodeLabel>{}<y:LabelModel> </y:LabelModel></y:NodeLabel><y:NodeLabel>2</y:NodeLabel>"
        "</y:ShapeNode>",
        "<x:List><y:Label><y:Label.Text><![CDATA[{}]]></y:Label.Text></y:Label></x:List>",
        '<x:List><y:Label Text="{}"/></x:List>',
    ],
)
def test_yed_nodes_are_named_by_their_labels(read, label):
    nodes = [
        f'<node id="{n}"><data key="d6">{label.format(name)}</data></node>' for n, name in enumerate("ab")
    ]
    assert (
        pairs_of(read(graphml("".join(nodes) + '<node id="2"/>' + edge("01") + edge("12")), "a.xml"))
        == "ab b2"
    )


def test_missing_weights_take_the_files_default(read):
    keys = '<key id="d" for="edge" attr.name="Weight"><default>7</default></key>'
    expected = {("a", "b"): 2, ("b", "c"): 7}
    assert (
        edges_of(read(graphml(edge("ab", "", '<desc/><data key="d">2</data>') + edge("bc"), keys), "a.xml"))
        == expected
    )
    gexf = '<gexf><graph defaultedgetype="directed">{}</graph></gexf>'
    assert read(gexf.format(edge("ab", 'weight="2"') + edge("bc")), "a.gexf").weights.tolist() == [2, 1]
    declared = (
        '<attributes class="edge"><attribute id="0" title="n"><default>7</default></attribute></attributes>'
    )
    text = gexf.format(declared + edge("ab", "", '<attvalue for="0" value="2"/>') + edge("bc"))
    assert edges_of(read(text, "a.gexf", weight="n")) == expected


@pytest.mark.parametrize(
    ("typed", "encoding", "name"),
    [
        ("André", "latin-1", "André"),
        ("André", "utf-8-sig", "André"),
        ("André", "utf-16", "André"),
        ("Андрей Петрович", "cp1251", "Андрей Петрович"),
        ("Andr&#233; &#x5317;", "ascii", "André 北"),
        ("Andr&eacute; &amp;lt; a?b&copy=1 &#55296;", "ascii", "André &lt; a?b&copy=1 &#55296;"),
    ],
)
def test_gml_names(read, typed, encoding, name):
    text = f'graph [ node [ id 1 label "{typed}" ] node [ id 2 label "0" ] edge [ source 1 target 2 ] ]'
    assert read(text.encode(encoding), "a.gml").names.tolist() == ["0", name]


@pytest.mark.parametrize(("said", "saved"), [("GBK", "gbk"), ("UTF-16", "utf-16"), ("ISO-8859-1", "utf-8")])
def test_xml_encodings(read, said, saved):
    text = graphml(edge("北京")).replace("?>", f' encoding="{said}"?>')
    assert pairs_of(read(text.encode(saved), "a.graphml")) == "北京"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.paj", f"*Network one\n{ABC}*Arcs\n1 2\n*Network year two\n{ABC}*Arcs\n2 3\n"),
        (
            "a.xml",
            f'<graphml><graph id="one">{edge("ab")}</graph><graph id="two">{edge("bc")}</graph></graphml>',
        ),
        (
            "a.gml",
            'graph [ edge [ source 1 target 2 ] ] graph [ name "two" directed 1 edge [ source b target c ] ]',
        ),
    ],
)
def test_a_file_with_several_networks_asks_which(read, name, text):
    for wanted in (None, "three"):
        with pytest.raises(InputError, match="holds 2 networks.*two.*`network`"):
            read(text, name, network=wanted)
    assert pairs_of(read(text, name, network="Two")) == pairs_of(read(text, name, network=2)) == "bc"


def test_tuples_are_ids(read):
    text = "(0, 1) ((2, 'x'), 1) {'weight': np.float64(2.5)}\n7 (0, 1) {'n': 1, 'weight': -1e2}\n"
    assert edges_of(read(text)) == {("(0, 1)", "((2, 'x'), 1)"): 2.5, ("7", "(0, 1)"): -100}
    assert edges_of(read("(0, 1) (2, 1) 3\n")) == {("(0, 1)", "(2, 1)"): 3}


@pytest.mark.parametrize("kind", ["graphml", "gexf"])
def test_entities_are_never_expanded(read, tmp_path, kind):
    (tmp_path / "secret").write_text("hidden")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for doctype in (
        f'[<!ENTITY e0 "ha">{laughs}]',
        f'[<!ENTITY e9 SYSTEM "{(tmp_path / "secret").as_uri()}">]',
        f'SYSTEM "{(tmp_path / "secret").as_uri()}"',
    ):
        with pytest.raises(InputError, match="XML entity"):
            read(f"<!DOCTYPE {kind} {doctype}><{kind}><graph>&e9;{edge('ab')}</graph></{kind}>", f"a.{kind}")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.net", ABC + "*Arcs\n1 2\n\n1 4\n", "Line 8 of a.net, '1 4', names a vertex"),
        ("a.net", ABC + "*Arcs\n1 2\n3", "two vertices"),
        ("a.net", ABC + "*Matrix\n0 1 0\n", "3 entries, not 3 x 3"),
        ("a.net", ABC + "*Arks\n1 2\n", "unknown"),
        ("a.net", "1 2\n", "cannot be read as Pajek"),
        ("a.gml", 'graph [ node [ id 1 label "a" ] node [ id 1 label "b" ] ]', "two nodes with the id '1'"),
        ("a.gml", 'graph [ edge [ source 1 target "2 ] ]', "quotation mark"),
        ("a.gml", "graph [ edge [ source 1 target ] ]", "missing"),
        ("a.graphml", graphml('<edge source="a"/>'), "no 'target', on line 1"),
        ("a.graphml", graphml("<hyperedge/>"), "hyperedges"),
        ("a.sif", "a b\n", "a source, a relation and a target"),
        ("a.txt", "New York Boston {}\n", "names hold spaces"),
        ("a.csv", "<!DOCTYPE html>\n<html lang=en>\n<body class=a>\n", "markup"),
        ("a.xml", '<graph label="x">\n<edge source="a" target="b"/>\n</graph>', "markup"),
        ("a.txt", '{\n "nodes": [\n {"id": 1},\n {"id": 2}]}', "JSON"),
        ("a.txt", "digraph G {\na -> b\nb -> c\n}\n", "Graphviz"),
        ("a.txt", "DL n=3\n1 2\n2 3\n", "UCINET"),
        ("a.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 2\n", "LFS"),
        ("a.tgf", "1 a\n2 b\n#\n1 2\n", "not read"),
    ],
)
def test_what_is_no_graph_stops_with_its_cause(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.gml", 'graph [\nedge [ label "x\n]\ny" source 1\ntarget 2 ]\nedge [\nsource 2 target 3 ]\n]'),
        ("a.net", "*Vertices 3\n\n*Edges\n1 2\n\n\n2 3\n"),
        ("a.xml", graphml(edge("12") + edge("23"), "", "undirected").replace(" ", "\n")),
    ],
)
def test_where_a_block_ends_makes_no_difference(read, monkeypatch, name, text):
    monkeypatch.setattr(files, "BLOCK", 2)
    assert pairs_of(read(text, name)) == "12 21 23 32"


def test_pajek_writes_letters_as_entities(read):
    graph = read('*Vertices 2\n1 "&#268;op"\n2 "R&D"\n*Arcs\n1 2\n', "names.net")
    assert set(graph.ids) == {"Čop", "R&D"}
