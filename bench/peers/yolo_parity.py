"""Runs PyTorch on Plumule's weights, and saves what Plumule should have computed."""

import json
import sys

import torch
from safetensors.torch import load_file, save_file

from yolo_model import batch_of, build, dense_outputs, load_in_order, with_our_floor

question = json.load(sys.stdin)
given = load_file(question["given"])
# In our layout, since that sets the order in which batch normalisation rounds its sums.
model = with_our_floor(build(question["classes"])).to(memory_format=torch.channels_last)
named = load_in_order(model, question["names"], given)
trained = {name: tensor for name, tensor in named.items() if tensor.requires_grad}

images = given["images"]
total, losses = model(batch_of(images, question["targets"]))
(total.sum() / len(images)).backward()
expected = {f"gradient.{name}": tensor.grad.clone().contiguous() for name, tensor in trained.items()}
expected |= {f"statistics.{name}": t.clone() for name, t in named.items() if not t.requires_grad}
with torch.no_grad():
    expected["boxes"], expected["scores"] = dense_outputs(model, images)

for kind, make in {
    "adamw": lambda groups: torch.optim.AdamW(groups, lr=0.01, betas=(0.9, 0.99)),
    "sgd": lambda groups: torch.optim.SGD(groups, lr=0.01, momentum=0.937, nesterov=True),
}.items():
    copies = {name: given[name].clone().requires_grad_() for name in trained}
    groups = [{"params": [p], "weight_decay": 0.05 * (p.ndim > 1)} for p in copies.values()]
    optimizer = make(groups)
    for step in (1, 2, 3):
        for name, copy in copies.items():
            copy.grad = given[f"gradient.{name}"] * step
        torch.nn.utils.clip_grad_norm_(copies.values(), 10)
        optimizer.step()
    expected |= {f"{kind}.{name}": copy.detach() for name, copy in copies.items()}

save_file({name: tensor.contiguous() for name, tensor in expected.items()}, question["expected"])
norms = {name: tensor.grad.norm().item() for name, tensor in trained.items()}
print(json.dumps({"losses": [loss.item() for loss in losses.values()], "gradientNorms": norms}))
