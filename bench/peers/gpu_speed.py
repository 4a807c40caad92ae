"""Times Ultralytics' own trainer and predictor on a GPU, at their defaults."""

import json
import sys
import time

import numpy
import torch
import yaml
from ultralytics import RTDETR, YOLO


def soilcuc():
    """RT-DETR-SoilCuc from Ultralytics' blocks. It has no OREPA, so its cheaper RepConv stands in."""

    def stage(*widths):
        return [-1, 1, "RepNCSPELAN4", [*widths, 1]]

    def halve(channels):
        return [-1, 1, "ADown", [channels]]

    def project(source):
        return [source, 1, "Conv", [256, 1, 1, None, 1, 1, False]]

    def join(sources):
        return [[sources, 1, "Concat", [1]], stage(256, 256, 64)]

    rise = [[-1, 1, "Conv", [256, 1, 1]], [-1, 1, "nn.Upsample", [None, 2, "nearest"]]]
    fall = [-1, 1, "Conv", [256, 3, 2]]
    backbone = [[-1, 1, "Conv", [32, 3, 2]], [-1, 1, "Conv", [64, 3, 2]], stage(128, 64, 32)]
    backbone += [halve(128), stage(256, 128, 64), halve(256), stage(384, 384, 192)]
    backbone += [halve(384), stage(512, 512, 256)]
    head = [project(-1), [-1, 1, "AIFI", [1024, 8]]]
    head += [*rise, project(6), *join([-2, -1]), *rise, project(4), *join([-2, -1])]
    head += [fall, *join([-1, 16]), fall, *join([-1, 11])]
    head += [[[20, 23, 26], 1, "RTDETRDecoder", ["nc", 256, 300, 4, 8, 3]]]
    return {"nc": 2, "backbone": backbone, "head": head}


def build(question):
    if question["detector"] != "rtdetr-soilcuc":
        return YOLO(f"{question['detector']}.yaml")
    path = f"{question['out']}/rtdetr-soilcuc.yaml"
    with open(path, "w") as file:
        yaml.safe_dump(soilcuc(), file)
    return RTDETR(path)


class Enough(Exception):
    pass


def train(question):
    """A step runs from a loaded batch to its printed loss, for which the trainer waits."""
    model, starts, ends = build(question), [], []

    def end(_):
        ends.append(time.perf_counter())
        if len(ends) == question["steps"]:
            raise Enough

    model.add_callback("on_train_batch_start", lambda _: starts.append(time.perf_counter()))
    model.add_callback("on_train_batch_end", end)
    options = {"imgsz": question["size"], "batch": question["batch"], "project": question["out"]}
    try:
        # Without its warm-up it is as in most of a run: one update in four batches.
        model.train(data=question["data"], cache="ram", plots=False, warmup_epochs=0, **options)
    except Enough:
        pass
    warm = question["warmUp"]
    alone = [end - start for start, end in zip(starts[warm:], ends[warm:])]
    return {"stepMs": 1000 * (ends[-1] - ends[warm - 1]) / len(alone), "withoutLoaderMs": 1000 * numpy.median(alone)}


def latency(question, **options):
    model, size, times = build(question), question["size"], []
    photo = numpy.random.randint(0, 256, (size, size, 3), dtype=numpy.uint8)
    for _ in range(question["passes"]):
        start = time.perf_counter()
        model.predict(photo, imgsz=size, verbose=False, **options)[0].boxes.data.tolist()
        times.append(1000 * (time.perf_counter() - start))
    return numpy.median(times)


if __name__ == "__main__":
    question = json.load(sys.stdin)
    answer = {"latencyMs": latency(question), "halfLatencyMs": latency(question, quantize=16)}
    answer |= train(question)
    print("\n" + json.dumps({"card": torch.cuda.get_device_name(), **answer}))
