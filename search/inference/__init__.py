"""Encoders and rerankers: exported once with torch, served as int8 ONNX without it."""
