# Li, Wu, Jiang et al., "RT-DETR-SoilCuc: detection method for cucumber germination in soil based
# environment", Frontiers in Plant Science, 2024: the comparison of detectors.
#
#   plumule experiment soilcuc-detectors --data cucumber --out runs/detectors
title: RT-DETR-SoilCuc and five other detectors
note: >-
  After Li et al. (2024), with no pretraining. The paper gives no widths for SoilCuc, so ours are
  fitted to its savings of parameters and FLOPs. Its random split parts the frames of a dish, and this
  one does not. The epochs are our choice, and each family has its own authors' optimizer.

split: { val: 0.1, test: 0.2 }
seeds: 1
epochs: 100 # the paper's figure was not available to us
shrink: true

weights: none
augment: { filters: 0.01 } # blur, median blur, grey and CLAHE

fullScale:
  size: 640
  crop: none
  batch: 4

detectors:
  - detector: rtdetr-r18
    fullScale: &rtdetr
      learningRate: 0.0001
      weightDecay: 0.0001
      network: { queries: 300, matches: 1 }
  - detector: rtdetr-soilcuc
    fullScale: *rtdetr
  - detector: deformable-detr
    fullScale:
      <<: *rtdetr
      learningRate: 0.0002
      backboneRate: 0.1
      network: { queries: 300, matches: 1, dropout: 0.1 }
  - detector: yolov5m
    fullScale: &yolo { optimizer: sgd, learningRate: 0.01, warmUp: 0.03, cooldown: 1 }
  - detector: yolov8m
    fullScale: *yolo
  - detector: yolov9c
    fullScale: *yolo
