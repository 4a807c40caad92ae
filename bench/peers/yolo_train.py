"""Trains Ultralytics' YOLOv8n from random weights for a given time, and detects on other photos."""

import json
import sys
import time

import torch
from ultralytics import YOLO

question = json.load(sys.stdin)
start = time.perf_counter()
model = YOLO("yolov8n.yaml")
# It leaves one core idle by default.
model.add_callback("on_train_start", lambda _: torch.set_num_threads(question["threads"]))
model.train(
    data=question["data"],
    project=question["out"],
    time=question["minutes"] / 60,
    imgsz=question["size"],
    batch=question["batch"],
    nbs=question["batch"],
    seed=question["seed"],
    pretrained=False,
    cache="ram",
    val=False,
    plots=False,
    verbose=False,
)
seconds = time.perf_counter() - start
epochs = model.trainer.epoch + 1
last = YOLO(model.trainer.last)
keys = ("x1", "y1", "x2", "y2", "score", "classId")
found = [
    [dict(zip(keys, row)) for row in last.predict(photo, conf=0.001, max_det=3000, verbose=False)[0].boxes.data.tolist()]
    for photo in question["photos"]
]
print("\n" + json.dumps({"seconds": seconds, "epochs": epochs, "found": found}))
