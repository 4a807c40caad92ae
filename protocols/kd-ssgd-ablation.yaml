# Chen, Luo, Pang et al., "KD-SSGD: knowledge distillation-enhanced semi-supervised germination
# detection", Frontiers in Plant Science, 2025: the ablation on Maize-Germ.
#
#   plumule experiment kd-ssgd-ablation --data Maize-Germ --out runs/ablation
title: KD-SSGD's three parts, added one at a time
note: >-
  After Chen et al. (2025). WBF is the fusion of the teacher's and the distilled student's boxes, FDL
  the feature distillation loss, and BAW the adaptive weighting of the branches. In the first row the
  distilled student learns the labels, but its boxes are not used. The paper's random split parts the
  frames of a dish, and this one does not. Plumule's augmentation is used throughout.

split: merged # the data's own held-out photos, or a random fifth
labeled: 10%
seeds: 1
steps: 80000
shrink: true

detector: faster-rcnn-r50
distill: faster-rcnn-r18
method: kd-ssgd

fullScale:
  batch: 5 # one labelled photo and four unlabelled ones
  optimizer: adamw
  learningRate: 0.0002
  weightDecay: 0.0001
  warmUp: 0.00625 # 500 steps
  rateDrops: [0.6, 0.75] # at steps 48,000 and 60,000
  cooldown: 0
  # The paper does not state these, or the burn-in.
  size: 800
  crop: none
  averageSpan: 0.0125 # a decay of 0.999
  method: { unlabeledShare: 0.8, burnIn: 0.05 }

methods:
  - name: teacher alone
    method: { fusion: false, featureDistillation: false, adaptiveWeights: false }
  - name: with WBF
    method: { featureDistillation: false, adaptiveWeights: false }
  - name: with WBF and FDL
    method: { adaptiveWeights: false }
  - name: with WBF, FDL and BAW
