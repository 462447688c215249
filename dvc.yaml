# Written by Skypicket, which replaces it on every run. Change params.yaml instead.
stages:
  fingerprint:
    desc: Hash the code and outside state behind sample, validate, ablate, score, compare
    cmd: exec skypicket step fingerprint
    always_changed: true
    outs:
      - out/fingerprints/fingerprint:
          cache: false
  fingerprint-release:
    desc: Hash the code and outside state behind train, select, prune, distill, export, evaluate, accept, register, promote
    cmd: exec skypicket step fingerprint-release
    always_changed: true
    outs:
      - out/fingerprints/fingerprint-release:
          cache: false
  sample:
    cmd: exec skypicket step sample
    deps:
      - out/fingerprints/fingerprint/sample.json
    outs:
      - out/sample
  validate:
    cmd: exec skypicket step validate --data out/sample
    deps:
      - out/sample
      - out/fingerprints/fingerprint/validate.json
    params:
      - data
      - train.image_size
    outs:
      - out/validate:
          persist: true
  train:
    matrix:
      model: ${models}
    cmd: exec skypicket step train ${item.model} --data out/sample
    deps:
      - out/validate/dataset.json
      - out/fingerprints/fingerprint-release/train.json
    params:
      - train
    outs:
      - out/train/${item.model}
  select:
    cmd: exec skypicket step select --data out/sample
    deps:
      - out/validate/dataset.json
      - out/train
      - out/fingerprints/fingerprint-release/select.json
    params:
      - models
    outs:
      - out/select
  prune:
    cmd: exec skypicket step prune --data out/sample
    deps:
      - out/validate/dataset.json
      - out/select
      - out/fingerprints/fingerprint-release/prune.json
    params:
      - prune
      - target
      - export.precisions
      - export.windows
      - export.nms_iou
    outs:
      - out/prune
  distill:
    cmd: exec skypicket step distill --data out/sample
    deps:
      - out/validate/dataset.json
      - out/prune
      - out/fingerprints/fingerprint-release/distill.json
    params:
      - distill
    outs:
      - out/distill
  export:
    cmd: exec skypicket step export --data out/sample
    deps:
      - out/validate/dataset.json
      - out/distill
      - out/fingerprints/fingerprint-release/export.json
    params:
      - export
      - target
      - field.clips
      - data.rename
      - data.drop
    outs:
      - out/export
  evaluate:
    cmd: exec skypicket step evaluate --data out/sample
    deps:
      - out/validate/dataset.json
      - out/validate/tags.json
      - out/export
      - out/fingerprints/fingerprint-release/evaluate.json
    params:
      - evaluate
    outs:
      - out/evaluate
  accept:
    cmd: exec skypicket step accept --data out/sample
    deps:
      - out/validate/dataset.json
      - out/export
      - out/evaluate
      - out/fingerprints/fingerprint-release/accept.json
    params:
      - accept
      - field
      - data.rename
      - data.drop
      - target.device
      - target.camera
    outs:
      - out/accept
  register:
    cmd: exec skypicket step register --data out/sample
    deps:
      - out/export
      - out/accept
      - out/fingerprints/fingerprint-release/register.json
    params:
      - registry
    outs:
      - out/register
  promote:
    cmd: exec skypicket step promote --data out/sample
    deps:
      - out/validate/dataset.json
      - out/register
      - out/fingerprints/fingerprint-release/promote.json
    params:
      - accept
    always_changed: true
    outs:
      - out/promote
metrics:
  - out/evaluate/metrics.json
plots:
  - Training loss:
      x: step
      y:
        out/select/curves.csv: loss
  - Mean precision over classes on test:
      x: recall
      y:
        out/evaluate/mean_pr_curve.csv: precision
