"""Times faster-coco-eval on boxes that it has already indexed."""

import json
import sys
import time

from faster_coco_eval import COCO, COCOeval_faster

from coco_sets import coco_of, uncapped

question = json.load(sys.stdin)
with open(question["path"]) as file:
    photos = json.load(file)
sets = [coco_of(COCO, photos, key, question["classes"]) for key in ("truth", "detections")]
start = time.perf_counter()
uncapped(COCOeval_faster(*sets, "bbox"))
print(f"\n{time.perf_counter() - start}")
