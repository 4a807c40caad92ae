"""Answers bench/parity-eval.ts with pycocotools and ensemble-boxes: JSON in, JSON out."""

import contextlib
import json
import sys

import numpy as np
from ensemble_boxes import weighted_boxes_fusion
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from coco_sets import coco_of, uncapped

SIDES = ["x1", "y1", "x2", "y2"]


def average_precisions(photos, classes):
    run = uncapped(COCOeval(*(coco_of(COCO, photos, key, classes) for key in ("truth", "detections")), "bbox"))
    by_class = run.eval["precision"][:, :, :, 0, 0].mean(axis=1).T  # [class, IoU]
    return [[ap.mean(), ap[0], ap[5]] if ap[0] >= 0 else [None] * 3 for ap in by_class]


def fuse(lists, weights, iou):
    # The package wants coordinates from 0 to 1.
    margin, extent = 64, 1024
    boxes, scores, labels = weighted_boxes_fusion(
        [[[(box[side] + margin) / extent for side in SIDES] for box in own] for own in lists],
        [[box["score"] for box in own] for own in lists],
        [[box["classId"] for box in own] for own in lists],
        weights=weights,
        iou_thr=iou,
    )
    return np.column_stack([boxes * extent - margin, scores, labels]).tolist()


asked = json.load(sys.stdin)
with contextlib.redirect_stdout(sys.stderr):
    answers = {
        "scoring": [average_precisions(**case) for case in asked["scoring"]],
        "fusion": [fuse(**case) for case in asked["fusion"]],
    }
json.dump(answers, sys.stdout)
