"""The alternatives that eigenwatch is timed against: textbook T² and SPE on Python's fastest libraries.

usage: peer.py fit LOG MODEL | replay LOG MODEL | live MODEL ENDPOINT MESSAGES
"""

import json
import sys
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

BATCH = 256
Array = NDArray[Any]
Model = dict[str, Any]


def standardized_statistics(model: Model, rows: Array) -> tuple[Array, Array]:
    scaled = (rows - model["mean"]) * model["gain"]
    squares = np.square(scaled @ model["loadings"])
    return squares @ model["weights"], np.einsum("ij,ij->i", scaled, scaled) - squares.sum(1)


def alarms(model: Model, rows: Array) -> int:
    t2, spe = standardized_statistics(model, rows)
    return int(np.count_nonzero((t2 > model["t2_limit"]) | (spe > model["spe_limit"])))


def load(path: str) -> Model:
    with open(path) as file:
        return {key: value if key == "names" else np.array(value) for key, value in json.load(file).items()}


def fit(log: str, out: str) -> None:
    import polars as pl
    from sklearn.decomposition import IncrementalPCA

    frame = pl.read_csv(log).drop("time")
    rows = frame.to_numpy()
    model: Model = {"mean": rows.mean(0), "gain": 1 / rows.std(0, ddof=1)}
    pca = IncrementalPCA(batch_size=20000, copy=False).fit((rows - model["mean"]) * model["gain"])
    kept = int(np.searchsorted(pca.explained_variance_ratio_.cumsum(), 0.9)) + 1
    model |= {"loadings": pca.components_[:kept].T, "weights": 1 / pca.explained_variance_[:kept]}
    t2, spe = standardized_statistics(model, rows)
    model |= {"t2_limit": np.quantile(t2, 0.9995), "spe_limit": np.quantile(spe, 0.9995)}
    with open(out, "w") as file:
        json.dump({key: value.tolist() for key, value in model.items()} | {"names": frame.columns}, file)


def replay(log: str, model_path: str) -> None:
    import polars as pl

    model = load(model_path)
    print(alarms(model, pl.read_csv(log, columns=model["names"]).to_numpy()))


def live(model_path: str, endpoint: str, count: str) -> None:
    """Prints the monotonic time at which the last message has been scored."""
    from operator import itemgetter

    import orjson
    import zmq

    model = load(model_path)
    pick = itemgetter(*model["names"])
    socket = zmq.Context().socket(zmq.PULL)
    socket.rcvhwm = 4000
    socket.bind(endpoint)
    receive, loads = socket.recv, orjson.loads
    for left in range(int(count), 0, -BATCH):
        alarms(model, np.array([pick(loads(receive())["values"]) for _ in range(min(left, BATCH))]))
    print(time.monotonic())


if __name__ == "__main__":
    commands: dict[str, Any] = {"fit": fit, "replay": replay, "live": live}
    commands[sys.argv[1]](*sys.argv[2:])
