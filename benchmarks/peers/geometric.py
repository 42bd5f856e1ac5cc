"""Our graph networks, written in PyTorch Geometric and given our own inputs."""

import statistics
from typing import Any

import numpy as np
import torch
from torch import nn
from torch_geometric.nn import GATConv, GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import degree, to_torch_csr_tensor, to_undirected

from benchmarks.datasets import Setup
from benchmarks.timing import seconds

WIDTH, DEPTH, HEAT = 32, 3, 8
WELL_WIDTH, HEADS = 24, 3


def _arrays(setup: Setup, *name: str) -> dict[str, torch.Tensor]:
    arrays = {key: torch.as_tensor(value) for key, value in np.load(setup.handover(*name)).items()}
    return {
        key: value.float() if value.is_floating_point() else value.long() for key, value in arrays.items()
    }


def _convolutions(features: int, bias: bool) -> nn.ModuleList:
    return nn.ModuleList(GCNConv(size, WIDTH, normalize=False, bias=bias) for size in _sizes(features))


def _sizes(features: int) -> list[int]:
    return [features, *[WIDTH] * (DEPTH - 1)]


def _read_out() -> nn.Module:
    return nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))


class GCN(nn.Module):
    def __init__(self, given: dict[str, torch.Tensor]) -> None:
        super().__init__()
        nodes, features = given["features"].shape
        edges, weights = gcn_norm(to_undirected(given["edges"]), num_nodes=nodes)
        self.operator = to_torch_csr_tensor(edges, weights, nodes)  # faster here than an edge list
        self.layers, self.read_out = _convolutions(features, True), _read_out()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for layer in self.layers:
            x = layer(x, self.operator).relu()
        return self.read_out(x)


class HasGNN(nn.Module):
    def __init__(self, given: dict[str, torch.Tensor]) -> None:
        super().__init__()
        nodes, features = given["features"].shape
        self.a, self.s1, self.s2 = (
            to_torch_csr_tensor(given[name], given[f"{name}_values"].float(), nodes)
            for name in ("edges", "first_order", "second_order")
        )
        self.own = nn.ModuleList(nn.Linear(size, WIDTH) for size in _sizes(features))
        self.first, self.second = _convolutions(features, False), _convolutions(features, False)
        self.wc, self.wm, self.widen = (
            nn.Linear(features, HEAT),
            nn.Linear(features, HEAT),
            nn.Linear(HEAT, WIDTH),
        )
        self.wt, self.q0 = (
            nn.Parameter(0.03 * torch.randn(nodes, HEAT)),
            nn.Parameter(torch.zeros(nodes, HEAT)),
        )
        self.bt, self.fusion = nn.Parameter(torch.zeros(HEAT)), nn.Parameter(torch.ones(2))
        self.read_out = _read_out()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q = (self.wc(x).tanh() * self.wm(x).tanh() * (self.a @ self.wt + self.bt)).softmax(1) + self.q0
        for own, first, second in zip(self.own, self.first, self.second, strict=True):
            x = (own(x) + first(x, self.s1) + second(x, self.s2)).relu()
        return self.read_out(self.fusion[0] * x + self.fusion[1] * self.widen(q))


def steps(setup: Setup, name: str) -> dict[str, float]:
    """Seconds for 900 steps, with validation after every 25."""
    given = _arrays(setup, "graph", name)
    x, y = given["features"], ((given["labels"] - given["labels"].mean()) / given["labels"].std()).float()

    def train(model: nn.Module) -> None:
        optimizer = torch.optim.Adam(model.parameters(), 0.01, fused=True)
        for step in range(1, 901):
            optimizer.zero_grad()
            (model(x)[:, 0] - y)[given["train"]].square().mean().backward()
            optimizer.step()
            if step % 25 == 0:
                with torch.no_grad():
                    (model(x)[:, 0] - y)[given["validation"]].square().mean().item()

    models = {"gcn": GCN(given), "has-gnn": HasGNN(given)}
    return {label: seconds(lambda model=model: train(model)) for label, model in models.items()}


class SMFGAT(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        hidden = max(1, features // 4)
        self.excite = nn.Sequential(nn.Linear(features, hidden), nn.ReLU(), nn.Linear(hidden, features))
        self.query = nn.Linear(features, WELL_WIDTH, bias=False)
        self.attend = nn.MultiheadAttention(WELL_WIDTH, HEADS, kdim=features, vdim=features, batch_first=True)
        self.layers = nn.ModuleList(
            GATConv(WELL_WIDTH, WELL_WIDTH // HEADS, HEADS, edge_dim=1) for _ in range(3)
        )
        self.whole, self.local = nn.Linear(WELL_WIDTH, WELL_WIDTH), nn.Linear(WELL_WIDTH + 1, WELL_WIDTH)
        self.output = nn.Linear(WELL_WIDTH, 1)

    def forward(self, batch: dict[str, Any]) -> torch.Tensor:
        x, present = batch["history"], batch["present"][..., None]
        x = x * self.excite((x * present).sum((1, 2)) / present.sum((1, 2)).clamp(1)).sigmoid()[:, None, None]
        wells, x = x.shape[1], x.flatten(0, 1)
        hidden = 1e9 * (batch["present"].flatten(0, 1) - 1)
        nodes = x = self.attend(self.query(x[:, -1:]), x, x, hidden, need_weights=False)[0][:, 0]

        sample, place = torch.nonzero(batch["links"][..., 0] >= 0, as_tuple=True)
        edges = (batch["links"][sample, place] + wells * sample[:, None]).T
        is_open = batch["sending"].flatten()[edges[0]] * batch["receiving"].flatten()[edges[1]] > 0
        edges, distance = edges[:, is_open], batch["distance"][sample, place][is_open, None]
        for layer in self.layers:
            x = x + nn.functional.elu(layer(x, edges, distance))

        active = torch.maximum(batch["sending"], batch["receiving"])
        count = active.sum(1, keepdim=True).clamp(2)
        centrality = degree(edges.flatten(), len(x)).view_as(active) / (count - 1)
        mean = (nodes.view(-1, wells, WELL_WIDTH) * active).sum(1, keepdim=True) / count
        return self.output(
            self.whole(mean) + self.local(torch.cat([x.view(-1, wells, WELL_WIDTH), centrality], 2))
        )


def smf_gat_epoch(setup: Setup) -> dict[str, float]:
    given = _arrays(setup, "smf-gat")
    size, training = int(given.pop("batch")), int(given.pop("training"))
    model = SMFGAT(given["history"].shape[-1])
    optimizer = torch.optim.Adam(model.parameters(), 0.002, fused=True)

    def loss(origins: torch.Tensor) -> torch.Tensor:
        batch = {name: values[origins] for name, values in given.items()}
        return (model(batch) - batch["history"][:, :, -1, :1]).square().mean()  # any target costs the same

    def epoch() -> None:
        for origins in torch.randperm(training).split(size):
            optimizer.zero_grad()
            loss(origins).backward()
            optimizer.step()
        with torch.no_grad():
            loss(torch.arange(training, len(given["history"]))).item()

    return {"ms": 1000 * statistics.median(seconds(epoch) for _ in range(40))}
