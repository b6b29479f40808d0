"""Write features.csv with the publisher's implementation; see README.md."""

from pathlib import Path

import torch
from PIL import Image
from transformers import AutoModel, BitImageProcessorPil

HERE = Path(__file__).parent
PHOTOS = ("01-ellipse.png", "05-antennae.png", "08-two-specimens.png")
PINNED = {
    "pretrained_model_name_or_path": "facebook/dinov2-small",
    "revision": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
}

model = AutoModel.from_pretrained(**PINNED).eval()
processor = BitImageProcessorPil.from_pretrained(**PINNED)
photos = [Image.open(HERE.parent / "imagej" / "images" / name) for name in PHOTOS]
views = [photo.resize((224, 224), Image.Resampling.NEAREST) for photo in photos]
inputs = processor(views, do_resize=False, do_center_crop=False, return_tensors="pt")
with torch.inference_mode():
    output = model(**inputs, output_hidden_states=True)
    patches = model.encoder.layer[-1].norm1(output.hidden_states[-2])[:, 1:]
features = torch.cat([output.pooler_output, patches.mean(dim=1)], dim=1)
lines = [",".join(f"{value:.5f}" for value in row) for row in features.T.tolist()]
(HERE / "features.csv").write_text("\n".join([",".join(PHOTOS), *lines, ""]))
