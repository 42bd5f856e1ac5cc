def edges_of(graph):
    return {tuple(graph.ids[edge]): weight for edge, weight in zip(graph.edges, graph.weights, strict=True)}


def pairs_of(graph):
    """Such as "ab bc", for graphs whose ids are single letters."""
    return " ".join(f"{a}{b}" for a, b in edges_of(graph))
