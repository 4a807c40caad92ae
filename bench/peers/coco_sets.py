"""Plumule's scored photos for libraries with COCO's interface."""


def coco_of(Coco, photos, key, class_count):
    boxes = [(at, box) for at, photo in enumerate(photos) for box in photo[key]]
    coco = Coco()
    coco.dataset = {
        "images": [{"id": at} for at in range(len(photos))],
        "categories": [{"id": at} for at in range(class_count)],
        "annotations": [
            {
                "id": number,
                "image_id": at,
                "category_id": box["classId"],
                "bbox": [box["x1"], box["y1"], box["x2"] - box["x1"], box["y2"] - box["y1"]],
                "area": (box["x2"] - box["x1"]) * (box["y2"] - box["y1"]),
                "iscrowd": int(box.get("crowd", False)),
                "score": box.get("score"),
            }
            for number, (at, box) in enumerate(boxes, 1)
        ],
    }
    coco.createIndex()
    return coco


def uncapped(run):
    run.params.maxDets = [max(map(len, run.cocoDt.imgToAnns.values()), default=1)]
    run.params.areaRng = run.params.areaRng[:1]
    run.evaluate()
    run.accumulate()
    return run
