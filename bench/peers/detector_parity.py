"""Runs another library's detector on Plumule's weights. Saves its outputs and prints its losses."""

import json
import re
import sys

import torch
from safetensors.torch import load_file, save_file

question = json.load(sys.stdin)
given = load_file(question["given"])
images = given.pop("images")
side, classes, name = images.shape[-1], question["classes"], question["name"]
boxes = [
    torch.tensor([[b["x1"], b["y1"], b["x2"], b["y2"]] for b in t["boxes"]]).reshape(-1, 4)
    for t in question["targets"]
]
labels = [torch.tensor([b["classId"] for b in t["boxes"]], dtype=torch.int64) for t in question["targets"]]


def renamed(state, table):
    """Applies each rule of the table in turn to each name."""
    result = {}
    for key, tensor in state.items():
        for pattern, replacement in [*table, ("runningMean", "running_mean"), ("runningVar", "running_var")]:
            key = re.sub(pattern, replacement, key)
        result[key] = tensor
    return result


def load(model, state, spare="^$"):
    missing, extra = model.load_state_dict(state, strict=False)
    missing = [key for key in missing if not re.search(f"num_batches|{spare}", key)]
    assert not missing and not extra, (missing[:30], extra[:30])


def ultralytics():
    from yolo_model import batch_of, build, dense_outputs, load_in_order, with_our_floor

    model = with_our_floor(build(classes, name))
    load_in_order(model, question["names"], given)
    corners, scores = dense_outputs(model, images)
    _, losses = model.train()(batch_of(images, question["targets"]))
    return {"boxes": corners, "logits": scores.logit()}, dict(zip(["box", "class", "sides"], losses.values()))


PYRAMID = [
    (r"^pyramid\.laterals\.(\d)", r"backbone.fpn.inner_blocks.\1.0"),
    (r"^pyramid\.outputs\.(\d)", r"backbone.fpn.layer_blocks.\1.0"),
]
FCOS = [
    (r"^(p6|p7)", r"backbone.fpn.extra_blocks.\1"),
    (r"Tower\.(convs|norms)\.(\d)", lambda m: f"Tower.conv.{3 * int(m[2]) + (m[1] == 'norms')}"),
    ("^classTower", "head.classification_head"),
    ("^boxTower", "head.regression_head"),
    ("^classes", "head.classification_head.cls_logits"),
    ("^sides", "head.regression_head.bbox_reg"),
    ("^centerness", "head.regression_head.bbox_ctrness"),
]
RCNN = [
    (r"^proposer\.conv", "rpn.head.conv.0.0"),
    (r"^proposer\.objectness", "rpn.head.cls_logits"),
    (r"^proposer\.deltas", "rpn.head.bbox_pred"),
    (r"^hidden\.layers\.(\d)", lambda m: f"roi_heads.box_head.fc{6 + int(m[1])}"),
    ("^classes", "roi_heads.box_predictor.cls_score"),
    ("^deltas", "roi_heads.box_predictor.bbox_pred"),
]


def torchvision():
    from torchvision.models.detection import FCOS as Fcos, FasterRCNN
    from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
    from torchvision.ops.feature_pyramid_network import LastLevelP6P7

    resnet = {"backbone_name": f"resnet{name[-2:]}", "weights": None}
    sizes = {"min_size": side, "max_size": side}
    state = {key: tensor for key, tensor in given.items() if not key.startswith("backbone.")}
    if name.startswith("fcos"):
        backbone = resnet_fpn_backbone(**resnet, returned_layers=[2, 3, 4], extra_blocks=LastLevelP6P7(256, 256))
        model = Fcos(backbone, classes, **sizes, score_thresh=0.01, nms_thresh=0.5, topk_candidates=10**6)
        state, first_label = renamed(state, PYRAMID + FCOS), 0
        loss_names = {"class": "classification", "box": "bbox_regression", "centerness": "bbox_ctrness"}
    else:
        quotas = {f"rpn_{when}_nms_top_n_{mode}": 100 for when in ("pre", "post") for mode in ("train", "test")}
        quotas |= {"rpn_batch_size_per_image": 10**6, "box_batch_size_per_image": 10**6}
        model = FasterRCNN(resnet_fpn_backbone(**resnet), classes + 1, **sizes, **quotas, box_score_thresh=0.01)
        # Our pooled features have their channels last.
        first = state["hidden.layers.0.weight"]
        state["hidden.layers.0.weight"] = first.reshape(len(first), 49, -1).transpose(1, 2).flatten(1)
        state, first_label = renamed(state, PYRAMID + RCNN), 1
        loss_names = {
            "class": "loss_classifier",
            "box": "loss_box_reg",
            "object": "loss_objectness",
            "proposal": "loss_rpn_box_reg",
        }
    imagenet = load_file(question["backbone"]).items()
    load(model, state | {f"backbone.body.{key}": tensor for key, tensor in imagenet if not re.search("^fc|batches", key)})
    found = model.eval()(list(images))[0]
    outputs = {key: found[key][: question["detections"]] for key in ("boxes", "scores")}
    outputs["backbone"] = list(model.backbone.body(model.transform(list(images))[0].tensors).values())[-1]
    losses = model.train()(list(images), [{"boxes": b, "labels": l + first_label} for b, l in zip(boxes, labels)])
    return outputs, {ours: losses[theirs] for ours, theirs in loss_names.items()}


def transformers():
    from rtdetr_names import RTDETR, rtdetr_r18

    model = rtdetr_r18(classes).eval()
    for path, layer in model.named_modules():
        if isinstance(layer, torch.nn.BatchNorm2d) and "backbone" not in path:
            layer.eps = 1e-3
    load(model, renamed(given, RTDETR), spare="^(class|bbox)_embed")
    shares = [torch.cat([b[:, :2] + b[:, 2:], 2 * (b[:, 2:] - b[:, :2])], 1) / 2 / side for b in boxes]
    out = model(images, labels=[{"class_labels": l, "boxes": b} for l, b in zip(labels, shares)])
    total = lambda prefix: sum(loss for key, loss in out.loss_dict.items() if key.startswith(prefix))
    losses = {"class": total("loss_vfl"), "distance": total("loss_bbox"), "overlap": total("loss_giou")}
    return {"logits": out.logits, "boxes": out.pred_boxes}, losses


with torch.no_grad():
    peer = ultralytics if name.startswith("yolo") else transformers if name.startswith("rtdetr") else torchvision
    outputs, losses = peer()
save_file({key: tensor.contiguous() for key, tensor in outputs.items()}, question["expected"])
print(json.dumps({key: loss.item() for key, loss in losses.items()}))
