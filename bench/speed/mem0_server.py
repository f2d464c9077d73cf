"""Open-source mem0 behind the commands and routes that `retentio-speed peers` uses.

It runs with no LLM (`infer=False`), with its keyword search and spaCy on, and with all-MiniLM-L6-v2 in int8 on ONNX
Runtime. Its `recall` command only imports and opens mem0, which is the least that a one-shot search could take.
"""

import argparse
import hashlib
import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

MODEL = "Xenova/all-MiniLM-L6-v2"
WIDTH = 384
MOST_TOKENS = 256

Json = dict[str, Any]


class Embedder:
    def __init__(self) -> None:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        self.session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"))
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)

    def embed(self, text: str, _action: str | None = None) -> list[float]:
        tokens = self.tokenizer.encode(text)
        inputs = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        total = self.session.run(None, {name: [row] for name, row in inputs.items()})[0].sum(axis=(0, 1))
        return list((total / (total @ total) ** 0.5).tolist())

    def embed_batch(self, texts: list[str], _action: str | None = None) -> list[list[float]]:
        return [self.embed(text) for text in texts]


def table_for(folder: Path) -> str:
    return "mem0_" + hashlib.sha256(bytes(folder)).hexdigest()[:12]


def open_mem0(folder: Path, postgres: str | None) -> Any:
    # It reads these as it is imported.
    os.environ |= {"MEM0_DIR": str(folder), "MEM0_TELEMETRY": "False"}
    from mem0 import Memory

    if postgres:
        provider, place = "pgvector", {"connection_string": postgres, "collection_name": table_for(folder)}
    else:
        provider, place = "qdrant", {"path": str(folder / "qdrant")}
    settings: Json = {"embedding_model_dims": WIDTH, **place} | ({} if postgres else {"on_disk": True})
    # It insists on an LLM and an embedder. Neither of these is ever called.
    idle = {"provider": "openai", "config": {"api_key": "none"}}
    store = {"provider": provider, "config": settings}
    return Memory.from_config({"vector_store": store, "llm": idle, "embedder": idle})


def add_keyword_search(memory: Any, folder: Path) -> None:
    """fastembed would download a list of stop words, so it is given spaCy's."""
    import spacy
    from fastembed import SparseTextEmbedding

    (folder / "english.txt").write_text("\n".join(spacy.blank("en").Defaults.stop_words))
    memory.vector_store._bm25_encoder = SparseTextEmbedding("Qdrant/bm25", specific_model_path=str(folder))


def serve(memory: Any, listen: str) -> None:
    def answer(entity: str, route: str, request: Json) -> Json:
        if route == "recall":
            found = memory.search(request["query"], filters={"user_id": entity}, top_k=request["limit"], threshold=0)
            return {"episodes": [hit["memory"] for hit in found["results"]]}
        for episode in request["episodes"]:
            memory.add(f"{episode['name'] or episode['role']}: {episode['content']}", user_id=entity, infer=False)
        return {}

    class Routes(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            self.close_connection = True
            self.send_json({})

        def do_POST(self) -> None:
            *_, entity, route = self.path.split("/")
            self.send_json(answer(entity, route, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))

        def send_json(self, reply: Json) -> None:
            body = json.dumps(reply).encode()
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    host, port = listen.split(":")
    HTTPServer((host, int(port)), Routes).serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", help="a scratch database with pgvector, in place of the embedded Qdrant")
    parser.add_argument("--store", type=Path, required=True, help="its files go beside this path")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("serve").add_argument("--listen", required=True)
    commands.add_parser("recall")
    options, _ = parser.parse_known_args()

    memory = open_mem0(options.store.parent, options.postgres)
    if options.command == "serve":
        memory.embedding_model = Embedder()
        if not options.postgres:
            add_keyword_search(memory, options.store.parent)
        serve(memory, options.listen)


if __name__ == "__main__":
    main()
