"""The pipeline as it is usually built: sentence-transformers in fp32, pgvector and bm25s, each as its manual has it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import connection
from pgvector import Vector
from sentence_transformers import CrossEncoder, SentenceTransformer

from benchmarks.hybrid import GRAPH_FROM, LISTED, Bm25, fuse
from search.core.vectors import Floats
from search.index.choice import Pair


class Stock:
    def __init__(self, pair: Pair) -> None:
        self.encoder = SentenceTransformer(pair.encoder, device="cpu")
        self.reranker = CrossEncoder(pair.reranker, device="cpu")
        self.encoder.encode(["warm"])
        self.scores("warm", ["warm"])

    def ingest(self, texts: Sequence[str]) -> Floats:
        vectors: Any = self.encoder.encode(list(texts), normalize_embeddings=True)
        self._bm25 = Bm25(texts)
        with connection.cursor() as cursor:
            cursor.execute("DROP TABLE IF EXISTS pg_temp.stock")
            cursor.execute(f"CREATE TEMP TABLE stock (id integer, body text, embedding vector({vectors.shape[1]}))")
            with cursor.copy("COPY stock FROM STDIN") as copy:
                for number, (text, vector) in enumerate(zip(texts, vectors, strict=True)):
                    copy.write_row((number, text, Vector(vector).to_text()))
            if len(texts) >= GRAPH_FROM:
                cursor.execute("CREATE INDEX ON stock USING hnsw (embedding vector_cosine_ops)")
            cursor.execute("SET hnsw.ef_search = 100")
        return vectors

    def candidates(self, query: str, count: int) -> list[int]:
        vector = Vector(np.asarray(self.encoder.encode(query, normalize_embeddings=True))).to_text()
        with connection.cursor() as cursor:
            nearest = "SELECT id, embedding <=> %s::vector AS far FROM stock ORDER BY far LIMIT %s"
            cursor.execute(nearest, [vector, LISTED])
            near = {number: -far for number, far in cursor.fetchall()}
        return fuse(near, self._bm25.search(query))[:count]

    def scores(self, question: str, texts: Sequence[str]) -> Floats:
        """Logits."""
        return np.asarray(self.reranker.predict([(question, text) for text in texts], activation_fn=lambda x: x))
