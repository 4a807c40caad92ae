"""Ultralytics' YOLOs and their batches, from Plumule's descriptions."""

import torch
from ultralytics.cfg import get_cfg
from ultralytics.nn.tasks import DetectionModel


def build(classes, name="yolov8n"):
    model = DetectionModel(f"{name}.yaml", nc=classes, verbose=False)
    model.args = get_cfg()
    return model.train()


def with_our_floor(model):
    """Plumule's assignment divides with a far smaller floor, as src/detectors/yolo/assign.ts explains."""
    model.criterion = model.init_criterion()
    model.criterion.assigner.eps = 1e-30
    return model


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


def load_in_order(model, names, given):
    """Both networks list their tensors in one order, so names need no table."""
    for layer in model.modules():
        # Ultralytics 8.4 leaves out the first activation of SPPF, which the published networks have.
        if type(layer).__name__ == "SPPF":
            layer.cv1.act = torch.nn.SiLU()
    own = [t for n, t in model.state_dict(keep_vars=True).items() if "dfl" not in n and "batches" not in n]
    named = dict(zip(names, own, strict=True))
    with torch.no_grad():
        for name, tensor in named.items():
            tensor.copy_(given[name])
    return named


def dense_outputs(model, images):
    """Corners and scores for every cell."""
    dense = model.eval()(images)[0].transpose(1, 2)
    centers, sizes = dense[..., :2], dense[..., 2:4]
    return torch.cat([centers - sizes / 2, centers + sizes / 2], 2), dense[..., 4:]
