"""Ultralytics' YOLOv8n and its batches, from Plumule's descriptions."""

import torch
from ultralytics.cfg import get_cfg
from ultralytics.nn.tasks import DetectionModel


def build(classes):
    model = DetectionModel("yolov8n.yaml", nc=classes, verbose=False)
    model.args = get_cfg()
    return model.train()


def batch_of(images, targets):
    side = images.shape[-1]
    rows = torch.tensor(
        [
            [image, b["classId"], b["x1"], b["y1"], b["x2"], b["y2"]]
            for image, target in enumerate(targets)
            for b in target["boxes"]
        ]
    )
    low, high = rows[:, 2:4], rows[:, 4:6]
    boxes = torch.cat([(low + high) / 2, high - low], 1) / side
    return {"img": images, "batch_idx": rows[:, 0], "cls": rows[:, 1:2], "bboxes": boxes}
