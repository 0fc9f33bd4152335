"""Install llama.cpp, and what converts a model for it. Only the slow tier needs them."""

import asyncio
import subprocess
import sys

import conda_forge

if __name__ == "__main__":
    asyncio.run(conda_forge.provide("llama", "llama.cpp ==9222 cpu*", "llama.cpp"))
    converters = ["gguf", "numpy", "huggingface_hub"]
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *converters], check=True)
