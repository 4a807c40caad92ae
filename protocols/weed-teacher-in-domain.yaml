# Deng and Lu, "Semi-Supervised Weed Detection in Vegetable Fields: In-domain and Cross-domain
# Experiments", 2025: the in-domain table on 3SeasonWeedDet10.
#
#   plumule experiment weed-teacher-in-domain --data 3SeasonWeedDet10 --out runs/in-domain
title: WeedTeacher and three other methods within one domain
note: >-
  After Deng and Lu (2025). The YOLO detectors start from random weights, where the paper's probably
  started from COCO, and every batch is a step. An epoch is a pass over the labelled photos.

labeled: 10%

split: { val: 0.05, test: 0.2 }
seeds: 3
epochs: 36
shrink: true

fullScale:
  size: 960
  crop: none
  batch: 4
  # YOLOv8's defaults.
  optimizer: sgd
  learningRate: 0.01
  weightDecay: 0.0005
  warmUp: 0.0833 # three epochs
  cooldown: 1
  augment: { zoom: 1.5, stretch: 1, turns: false }

detectors:
  - detector: fcos-r50
    fullScale: { learningRate: 0.001 }
  - detector: yolov5l
    fullScale: { augment: { mosaic: 1 } }
  - faster-rcnn-r50
  - detector: yolov8l
    fullScale: { augment: { mosaic: 1 } }

methods:
  - supervised
  - method: dense-teacher
    only: fcos-r50
    fullScale: { method: { locationsPerObject: 0 } }
  - method: efficient-teacher
    only: yolov5l
    fullScale: { method: { weight: 3 } }
  - method: small-teacher
    only: faster-rcnn-r50
  - method: weed-teacher # its default burn-in is the paper's 18 epochs
    only: yolov8l
