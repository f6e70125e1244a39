"""The embedded language model: a GGUF file, run by conda-forge's llama.cpp."""
