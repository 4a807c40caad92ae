"""Times a training step of Ultralytics, torchvision or transformers: loss, gradients, clipping and AdamW.

Only Ultralytics' trainer also averages the weights. Plumule's step always does.
"""

import json
import sys

import torch

from timing import median_ms

question = json.load(sys.stdin)
torch.set_num_threads(question["threads"])
name, side, classes, targets = (question[key] for key in ("detector", "size", "classes", "targets"))
boxes = [torch.tensor([[b["x1"], b["y1"], b["x2"], b["y2"]] for b in t["boxes"]]).reshape(-1, 4) for t in targets]
labels = [torch.tensor([b["classId"] for b in t["boxes"]], dtype=torch.int64) for t in targets]


def ultralytics():
    from ultralytics.utils.torch_utils import ModelEMA

    from yolo_model import batch_of, build

    model = build(classes, name)
    return model, lambda images: model(batch_of(images, targets))[0].sum(), ModelEMA(model).update


def torchvision():
    from torchvision.models.detection import FCOS, FasterRCNN
    from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
    from torchvision.ops.feature_pyramid_network import LastLevelP6P7

    resnet, sizes = {"backbone_name": "resnet50", "weights": None}, {"min_size": side, "max_size": side}
    if name.startswith("fcos"):
        backbone = resnet_fpn_backbone(**resnet, returned_layers=[2, 3, 4], extra_blocks=LastLevelP6P7(256, 256))
        model, first_label = FCOS(backbone, classes, **sizes), 0
    else:
        model, first_label = FasterRCNN(resnet_fpn_backbone(**resnet), classes + 1, **sizes), 1
    # Frozen norms do not rein random weights in, as they do pretrained ones.
    for path, norm in model.named_modules():
        if path.endswith("bn3"):
            norm.weight.fill_(0.1)
    truth = [{"boxes": b, "labels": l + first_label} for b, l in zip(boxes, labels)]
    return model, lambda images: sum(model(list(images), truth).values()), None


def transformers():
    from rtdetr_names import rtdetr_r18

    model = rtdetr_r18(classes, freeze_backbone_batch_norms=False)
    shares = [torch.cat([b[:, :2] + b[:, 2:], 2 * (b[:, 2:] - b[:, :2])], 1) / 2 / side for b in boxes]
    truth = [{"class_labels": l, "boxes": b} for l, b in zip(labels, shares)]
    return model, lambda images: model(images, labels=truth).loss, None


peer = ultralytics if name.startswith("yolo") else transformers if name.startswith("rtdetr") else torchvision
model, loss_of, average = peer()
layout = torch.channels_last if question["bf16"] else torch.contiguous_format
model.train().to(memory_format=layout)
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5)
pixels = torch.randint(256, (len(targets), 3, side, side), dtype=torch.uint8)


def step():
    with torch.autocast("cpu", torch.bfloat16, enabled=question["bf16"]):
        loss = loss_of((pixels.float() / 255).contiguous(memory_format=layout))
    assert loss.isfinite()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 10)
    optimizer.step()
    optimizer.zero_grad()
    if average:
        average(model)


print(median_ms(question, step))
