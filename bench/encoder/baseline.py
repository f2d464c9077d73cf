"""The same models on ONNX Runtime, as a graph of its fused BERT operators, built from the same safetensors."""

import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from native import Floats, Timed
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file
from tokenizers import Encoding, Tokenizer

MOST_TOKENS = 256
BATCH = 8
FUSED = "com.microsoft"


class Graph:
    """A BERT encoder, from `ids`, `segments` and `mask` to `states`."""

    def __init__(self, model: str) -> None:
        self.config = json.loads(Path(hf_hub_download(model, "config.json")).read_text())
        weights = load_file(hf_hub_download(model, "model.safetensors"))
        self.weights = {name.removeprefix("bert."): value for name, value in weights.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

        tables = [self.weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")]
        inputs = self.names("ids", "segments", *tables, *self.norm("embeddings"), "mask")
        self.nodes.append(helper.make_node("EmbedLayerNormalization", inputs, ["embedded", "lengths"], domain=FUSED))
        states = "embedded"
        for index in range(self.config["num_hidden_layers"]):
            states = self.layer(f"encoder.layer.{index}", states)
        self.nodes.append(helper.make_node("Identity", [states], ["states"]))

    def names(self, *inputs: str | Floats) -> list[str]:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        return names

    def node(self, kind: str, *inputs: str | Floats, **attributes: float) -> str:
        name = f"node{len(self.nodes)}"
        node = helper.make_node(kind, self.names(*inputs), [name], name, domain="" if kind == "MatMul" else FUSED)
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self.nodes.append(node)
        return name

    def norm(self, name: str) -> list[Floats]:
        return [self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")]

    def dense_and_norm(self, name: str, update: str, states: str) -> str:
        update = self.node("MatMul", update, self.weights[f"{name}.dense.weight"].T)
        bias, epsilon = self.weights[f"{name}.dense.bias"], self.config["layer_norm_eps"]
        return self.node("SkipLayerNormalization", update, states, *self.norm(name), bias, epsilon=epsilon)

    def layer(self, name: str, states: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        weights = np.concatenate([self.weights[f"{part}.weight"] for part in parts]).T
        bias = np.concatenate([self.weights[f"{part}.bias"] for part in parts])
        mixed = self.node("Attention", states, weights, bias, "lengths", num_heads=self.config["num_attention_heads"])
        states = self.dense_and_norm(f"{name}.attention.output", mixed, states)
        inner = self.node("MatMul", states, self.weights[f"{name}.intermediate.dense.weight"].T)
        inner = self.node("BiasGelu", inner, self.weights[f"{name}.intermediate.dense.bias"])
        return self.dense_and_norm(f"{name}.output", inner, states)

    def serialise(self, precision: str) -> bytes:
        names = ("ids", "segments", "mask")
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT32, ["batch", "tokens"]) for name in names]
        output = helper.make_tensor_value_info("states", TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "bert", inputs, [output], self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=8)
        if precision == "f32":
            return bytes(model.SerializeToString())
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "int8.onnx")
            # Without reduce_range, its AVX2 kernel saturates.
            options = {"DefaultTensorType": TensorProto.FLOAT}
            quantize_dynamic(model, path, ["MatMul", "Attention"], True, reduce_range=True, extra_options=options)
            return path.read_bytes()


class Baseline:
    """One model, which can share its work between cores in either of the two usual ways."""

    def __init__(self, model: str, precision: str, cores: int) -> None:
        graph = Graph(model)
        self.weights = graph.weights
        self.tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)
        serialised = graph.serialise(precision)
        self.narrow, self.wide = (open_session(serialised, threads) for threads in (1, cores))
        self.pool = ThreadPoolExecutor(cores)

    def tokenize(self, texts: list[str], query: str = "") -> list[Encoding]:
        return list(self.tokenizer.encode_batch_fast([(query, text) for text in texts] if query else texts))

    def run_apart(self, texts: list[str], query: str = "") -> Timed:
        """One sequence a core, with no padding."""
        start = time.perf_counter()
        batches = self.pool.map(lambda one: self.forward(self.narrow, [one]), self.tokenize(texts, query))
        return Timed(np.concatenate(list(batches)), time.perf_counter() - start)

    def run_batched(self, texts: list[str], query: str = "") -> Timed:
        """Padded batches of like length, each on all cores."""
        start = time.perf_counter()
        encodings = self.tokenize(texts, query)
        order = np.argsort([len(encoding) for encoding in encodings])
        ordered = [encodings[index] for index in order]
        batches = [self.forward(self.wide, ordered[at : at + BATCH]) for at in range(0, len(ordered), BATCH)]
        return Timed(np.concatenate(batches)[np.argsort(order)], time.perf_counter() - start)

    def forward(self, session: onnxruntime.InferenceSession, encodings: list[Encoding]) -> Floats:
        ids, segments, mask = np.zeros((3, len(encodings), max(map(len, encodings))), dtype=np.int32)
        for row, encoding in enumerate(encodings):
            length = len(encoding)
            ids[row, :length], segments[row, :length], mask[row, :length] = encoding.ids, encoding.type_ids, 1
        (states,) = session.run(None, {"ids": ids, "segments": segments, "mask": mask})
        if "classifier.weight" in self.weights:
            pooled = np.einsum("bi,oi->bo", states[:, 0], self.weights["pooler.dense.weight"])
            pooled = np.tanh(pooled + self.weights["pooler.dense.bias"])
            return np.asarray(pooled @ self.weights["classifier.weight"][0] + self.weights["classifier.bias"])
        sums = np.einsum("btw,bt->bw", states, mask.astype(np.float32))
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def open_session(model: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Its threads spin during a run, but must not go on spinning while the other runtime is timed.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options)
