# Li, Wu, Jiang et al., "RT-DETR-SoilCuc: detection method for cucumber germination in soil based
# environment", Frontiers in Plant Science, 2024: the ablation.
#
#   plumule experiment soilcuc-ablation --data cucumber --out runs/ablation
title: From RT-DETR-R18 to RT-DETR-SoilCuc, one change at a time
note: >-
  After Li et al. (2024). Each row keeps the changes of those above it. The paper gives no widths, so
  ours are fitted to its savings of parameters and FLOPs. Its random split parts the frames of a dish,
  and this one does not. The epochs and the optimizer are our choice.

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
  learningRate: 0.0001 # RT-DETR's own, with AdamW
  weightDecay: 0.0001
  network: { queries: 300, matches: 1 }

detector: rtdetr-r18
detectors:
  - name: RT-DETR-R18
  - name: with ADown
    network: { adown: true }
  - name: with GELAN
    network: { adown: true, gelan: true }
  - name: with OREPA
    network: { adown: true, gelan: true, orepa: true }
  - name: with NWD
    detector: rtdetr-soilcuc
