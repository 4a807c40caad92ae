# Chen, Luo, Pang et al., "KD-SSGD: knowledge distillation-enhanced semi-supervised germination
# detection", Frontiers in Plant Science, 2025: the tables on Maize-Germ and on Three Grain Crop.
#
#   plumule experiment kd-ssgd --data Maize-Germ --out runs/maize-germ
title: KD-SSGD and its baselines from 1, 2, 5 and 10% of the labels
note: >-
  After Chen et al. (2025). The paper's random split of Maize-Germ parts the frames of a dish, and
  this one does not. It does not say how Dense Teacher was moved to Faster R-CNN, so that method runs
  on FCOS, beside a baseline of its own. Plumule's augmentation is used throughout.

split: merged # Three Grain Crop's own held-out photos, or a random fifth of Maize-Germ
labeled: [1%, 2%, 5%, 10%]
seeds: 1
steps: 80000
shrink: true

fullScale:
  batch: 5 # one labelled photo and four unlabelled ones
  optimizer: adamw
  learningRate: 0.0002
  weightDecay: 0.0001
  warmUp: 0.00625 # 500 steps
  rateDrops: [0.6, 0.75] # at steps 48,000 and 60,000
  cooldown: 0
  # The paper does not state these.
  size: 800
  crop: none
  averageSpan: 0.0125 # a decay of 0.999

detectors: [faster-rcnn-r50, fcos-r50]

# The baselines' thresholds and weights are those of their authors' code. The burn-in is our choice.
methods:
  - supervised
  - method: mean-teacher
    only: faster-rcnn-r50
    fullScale:
      method: { unlabeledShare: 0.8, burnIn: 0.05, weight: 2, minScore: 0.7 }
  - method: soft-teacher
    only: faster-rcnn-r50
    fullScale:
      method: { unlabeledShare: 0.8, burnIn: 0.05, weight: 4, minScore: 0.9, candidateScore: 0.5 }
  - method: dense-teacher
    only: fcos-r50
    fullScale:
      method: { unlabeledShare: 0.8, burnIn: 0.0625, ramp: 0.0625, locationsPerObject: 0 }
  - method: kd-ssgd
    distill: faster-rcnn-r18
    only: faster-rcnn-r50
    fullScale:
      method: { unlabeledShare: 0.8, burnIn: 0.05 }
