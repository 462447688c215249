# Written by Skypicket, which replaces it on every run. Change params.yaml instead.
# Workspace format 1
stages:
  fingerprint:
    desc: Hash the code and outside state that each step depends on
    cmd: skypicket step fingerprint
    always_changed: true
    outs:
      - out/fingerprints:
          cache: false
  sample:
    cmd: skypicket step sample
    deps:
      - out/fingerprints/sample.json
    outs:
      - data
  validate:
    cmd: skypicket step validate
    deps:
      - data
      - out/fingerprints/validate.json
    params:
      - data
    outs:
      - out/validate
  train:
    foreach: ${models}
    do:
      cmd: skypicket step train --model ${item}
      deps:
        - data
        - out/validate/dataset.json
        - out/fingerprints/train.json
      params:
        - train
      outs:
        - out/train/${item}
  select:
    cmd: skypicket step select
    deps:
      - data
      - out/validate/dataset.json
      - out/train
      - out/fingerprints/select.json
    params:
      - models
    outs:
      - out/select
  export:
    cmd: skypicket step export
    deps:
      - data
      - out/validate/dataset.json
      - out/select
      - out/fingerprints/export.json
    params:
      - export
    outs:
      - out/export
  evaluate:
    cmd: skypicket step evaluate
    deps:
      - data
      - out/validate/dataset.json
      - out/export
      - out/fingerprints/evaluate.json
    outs:
      - out/evaluate
  accept:
    cmd: skypicket step accept
    deps:
      - data
      - out/validate/dataset.json
      - out/export
      - out/evaluate
      - out/fingerprints/accept.json
    params:
      - accept
    outs:
      - out/accept
  register:
    cmd: skypicket step register
    deps:
      - out/export
      - out/evaluate
      - out/accept
      - out/fingerprints/register.json
    params:
      - registry
    outs:
      - out/register
  promote:
    cmd: skypicket step promote
    deps:
      - data
      - out/validate/dataset.json
      - out/register
      - out/fingerprints/promote.json
    params:
      - registry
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
  - Precision and recall on test:
      template: scatter
      x: recall
      y:
        out/evaluate/pr_curves.csv: precision
