"""Times training steps of Ultralytics' YOLOv8n: forward, loss, backward, clipping, AdamW, average."""

import json
import sys
import time

import torch
from ultralytics.utils.torch_utils import ModelEMA

from yolo_model import batch_of, build

question = json.load(sys.stdin)
torch.set_num_threads(question["threads"])
tuned = question["tuned"]
layout = torch.channels_last if tuned else torch.contiguous_format
model = build(question["classes"]).to(memory_format=layout)
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
average = ModelEMA(model)
side, targets = question["side"], question["targets"]
pixels = torch.randint(256, (len(targets), 3, side, side), dtype=torch.uint8)
batch = batch_of(pixels, targets)

milliseconds = []
for _ in range(question["steps"]):
    start = time.perf_counter()
    batch["img"] = (pixels.float() / 255).contiguous(memory_format=layout)
    with torch.autocast("cpu", torch.bfloat16, enabled=tuned):
        total, _ = model(batch)
    total.sum().backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 10)
    optimizer.step()
    optimizer.zero_grad()
    average.update(model)
    milliseconds.append((time.perf_counter() - start) * 1000)
print(json.dumps(milliseconds))
