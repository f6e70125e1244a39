"""The pipeline as it is usually built: sentence-transformers in fp32, pgvector and bm25s, each as its manual has it."""

from collections.abc import Sequence
from typing import Any

import bm25s
import numpy as np
import Stemmer
from django.db import connection
from pgvector import Vector
from sentence_transformers import CrossEncoder, SentenceTransformer

from search.core.vectors import Floats
from search.index import ivf
from search.index.choice import Pair


class Stock:
    def __init__(self, pair: Pair) -> None:
        self.encoder = SentenceTransformer(pair.encoder, device="cpu")
        self.reranker = CrossEncoder(pair.reranker, device="cpu")
        self._stemmer = Stemmer.Stemmer("english")
        self._bm25 = bm25s.BM25()
        self.texts: list[str] = []
        self.encoder.encode(["warm"])
        self.scores("warm", ["warm"])

    def ingest(self, texts: Sequence[str]) -> Floats:
        self.texts = list(texts)
        vectors: Any = self.encoder.encode(self.texts, normalize_embeddings=True)
        self._bm25.index(self._tokens(self.texts), show_progress=False)
        with connection.cursor() as cursor:
            cursor.execute("DROP TABLE IF EXISTS pg_temp.stock")
            cursor.execute(f"CREATE TEMP TABLE stock (id integer, body text, embedding vector({vectors.shape[1]}))")
            with cursor.copy("COPY stock FROM STDIN") as copy:
                for number, (text, vector) in enumerate(zip(texts, vectors, strict=True)):
                    copy.write_row((number, text, Vector(vector).to_text()))
            if len(texts) >= ivf.BUILT_FROM:  # where Whetstone builds an index
                cursor.execute("CREATE INDEX ON stock USING hnsw (embedding vector_cosine_ops)")
            cursor.execute("SET hnsw.ef_search = 100")
        return vectors

    def candidates(self, query: str, count: int) -> list[int]:
        """An even fusion of min-max scaled scores."""
        vector = Vector(np.asarray(self.encoder.encode(query, normalize_embeddings=True))).to_text()
        with connection.cursor() as cursor:
            cursor.execute("SELECT id, embedding <=> %s::vector AS far FROM stock ORDER BY far LIMIT 100", [vector])
            near = {number: -far for number, far in cursor.fetchall()}
        numbers, scores = self._bm25.retrieve(self._tokens([query]), k=min(100, len(self.texts)), show_progress=False)
        fused: dict[int, float] = {}
        for candidates in (near, dict(zip(numbers[0].tolist(), scores[0].tolist(), strict=True))):
            low, high = min(candidates.values()), max(candidates.values())
            for number, score in candidates.items():
                fused[number] = fused.get(number, 0) + (score - low) / (high - low or 1)
        return sorted(fused, key=lambda number: -fused[number])[:count]

    def scores(self, question: str, texts: Sequence[str]) -> Floats:
        """Logits."""
        return np.asarray(self.reranker.predict([(question, text) for text in texts], activation_fn=lambda x: x))

    def _tokens(self, texts: list[str]) -> Any:
        return bm25s.tokenize(texts, stopwords="en", stemmer=self._stemmer, show_progress=False)
