"""Lists that are not tables: Cytoscape's SIF, and networkx's adjacency lists and edge lists."""

import re
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.core.wording import quoted
from kerasforecast.io.graphs.edge_values import EdgeValues
from kerasforecast.io.graphs.files import GraphFile
from kerasforecast.io.graphs.formats.words import NUMBER, Lines, Words, as_numbers, read_lines
from kerasforecast.io.graphs.graph import Listing
from kerasforecast.io.parsing.numbers import matches

_COMMENT = "#( |$)"


def read_sif(file: GraphFile) -> Listing:
    """A line holds a node, and perhaps a relation and its targets. If it has tabs, only they part names."""
    lines = read_lines(file, _COMMENT)
    words = Words(lines.text, "\t" if matches(lines.text, "\t").any() else " ")
    lines.refuse(np.flatnonzero(words.counts == 2), "should hold a source, a relation and a target.")
    relations = words.text.filter(words.place == 1).unique()
    if len(relations) > 1:
        file.notes.add(f"Read the relations {quoted(relations.to_pylist())} as one graph.", routine=True)
    return _fans(file, words, words.place != 1, EdgeValues())


def read_adjacency_list(file: GraphFile) -> Listing:
    """A line holds a node and its targets."""
    lines = read_lines(file, "#")
    lines.refuse(
        np.flatnonzero(matches(lines.text, r" \{('.*)?\}$")),
        "has a dict among its nodes. Save the graph with write_edgelist.",
    )
    return _fans(file, words := _python_words(lines.text), words.place >= 0, EdgeValues())


def is_networkx_list(head: str) -> bool:
    """Whether the lines end in dicts, or hold tuples, whose commas and spaces would split a table's cells."""
    lines = [line.strip()[:1000] for line in head.split("\n")[:-1] or [head] if line.strip()[:1] not in "#"][
        :50
    ]
    dicts = [re.fullmatch(r"[^{]+[\s,;]\{('.*)?\}", line) for line in lines]
    tuples = [re.match(r"([^\s,;]+ )?\([^\t]*, [^\t]*\)( |$)", line) for line in lines]
    return bool(lines) and (all(dicts) or (all(tuples) and "\t" not in head))


def read_networkx_list(file: GraphFile) -> Listing:
    """As `write_edgelist` saves it: two nodes, and then a dict or a weight."""
    lines = read_lines(file, "#")
    halves = pc.split_pattern(
        pc.binary_join_element_wise(lines.text, _text(""), _text("{")), "{", max_splits=1
    )
    ends, dicts = pc.list_element(halves, 0), pc.list_element(halves, 1)
    has_dicts = len(lines) > 0 and dicts[0].as_py() != ""
    words = _python_words(ends, ends[0].as_py()[-1:] or " " if has_dicts else " ")
    lines.refuse(
        np.flatnonzero((words.counts < 2) | (words.counts > 3 - has_dicts)),
        "should name two nodes. If their names hold spaces, save the list with tabs between them.",
    )
    if has_dicts:
        names = {name: None for each in dicts[:: len(dicts) // 1000 + 1] for name in _numeric_keys(str(each))}
        columns = {name: partial(_dict_values, dicts, name) for name in names}
    else:
        columns = {"weight": partial(words.numbers_at, 2)} if (words.counts > 2).any() else {}
    return _fans(file, words, words.place < 2, EdgeValues(dict(columns), partial(_place, lines)))


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())


def _place(lines: Lines, edge: int) -> str:
    return f"line {lines.numbers[edge]}"


def _python_words(lines: pa.Array, separator: str = " ") -> Words:
    """A tuple is one word: the space after each of its commas parts nothing."""
    if separator != " " or not matches(lines, r"\(").any():
        return Words(lines, separator)
    words = Words(pc.replace_substring(lines, ", ", ",\0"))
    words.text = pc.replace_substring(words.text, "\0", " ")
    return words


def _numeric_keys(text: str) -> list[str]:
    return re.findall(r"'([^']{1,200})': (?:np\.\w+\()?[-+.\d]", text)


def _dict_values(dicts: pa.Array, name: str) -> np.ndarray:
    distinct = dicts.dictionary_encode()
    pattern = rf"(?:^|, )'\Q{name}\E': (?:np\.\w+\()?(?P<value>{NUMBER})"
    values = pc.struct_field(pc.extract_regex(distinct.dictionary, pattern), "value")
    return as_numbers(values)[distinct.indices.to_numpy()]


def _fans(file: GraphFile, words: Words, is_node: np.ndarray, values: EdgeValues) -> Listing:
    """An edge from the first node of each line to each of its others."""
    nodes = words.text.filter(is_node).dictionary_encode()
    numbers, is_first = nodes.indices.to_numpy(), words.place[is_node] == 0
    sources = numbers[is_first][np.cumsum(is_first) - 1][~is_first]
    ids = nodes.dictionary.to_pylist()
    return Listing(file.name, ids, sources, numbers[~is_first], values, None, file.notes)
