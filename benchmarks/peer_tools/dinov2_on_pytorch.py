"""Time `transformers` on one core. Each line read names photos, and is answered."""

import json
import sys
import time

import torch
from PIL import Image
from transformers import AutoModel, BitImageProcessorPil

repository, revision = sys.argv[1:]
torch.set_num_threads(1)
model = AutoModel.from_pretrained(repository, revision=revision).eval()
processor = BitImageProcessorPil.from_pretrained(repository, revision=revision)


def seconds(files: list[str], batch: int) -> float:
    start = time.process_time()
    with torch.inference_mode():
        for first in range(0, len(files), batch):
            photos = [Image.open(f).convert("RGB") for f in files[first:][:batch]]
            tokens = model(**processor(photos, return_tensors="pt")).last_hidden_state
            torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)
    return time.process_time() - start


for line in sys.stdin:
    print(min(seconds(json.loads(line), batch) for batch in (1, 8)), flush=True)
