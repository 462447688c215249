# PIPELINE DEFINITION
# Name: promote
# Description: Make the version the champion, if it beats the present one.
# Inputs:
#    data: system.Dataset
#    dataset: system.Dataset
#    registration: system.Artifact
#    run: str
# Outputs:
#    metrics: system.Metrics
#    out: system.Artifact
components:
  comp-promote:
    executorLabel: exec-promote
    inputDefinitions:
      artifacts:
        data:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        registration:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        run:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        metrics:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
        out:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-promote:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - promote
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef promote(\n    run: str,\n    data: Input[Dataset],\n    dataset:\
          \ Input[Dataset],\n    registration: Input[Artifact],\n    out: Output[Artifact],\n\
          \    metrics: Output[Metrics],\n) -> None:\n    \"\"\"Make the version the\
          \ champion, if it beats the present one.\"\"\"\n    from skypicket.kubeflow.displays\
          \ import show_figures\n    from skypicket.kubeflow.tasks import run_task\n\
          \n    run_task(\"promote\", run, out, data=data, dataset=dataset, registration=registration)\n\
          \    show_figures(out, \"promotion.json\", metrics)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: promote
root:
  dag:
    outputs:
      artifacts:
        metrics:
          artifactSelectors:
          - outputArtifactKey: metrics
            producerSubtask: promote
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: promote
    tasks:
      promote:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-promote
        inputs:
          artifacts:
            data:
              componentInputArtifact: data
            dataset:
              componentInputArtifact: dataset
            registration:
              componentInputArtifact: registration
          parameters:
            run:
              componentInputParameter: run
        taskInfo:
          name: promote
  inputDefinitions:
    artifacts:
      data:
        artifactType:
          schemaTitle: system.Dataset
          schemaVersion: 0.0.1
      dataset:
        artifactType:
          schemaTitle: system.Dataset
          schemaVersion: 0.0.1
      registration:
        artifactType:
          schemaTitle: system.Artifact
          schemaVersion: 0.0.1
    parameters:
      run:
        parameterType: STRING
  outputDefinitions:
    artifacts:
      metrics:
        artifactType:
          schemaTitle: system.Metrics
          schemaVersion: 0.0.1
      out:
        artifactType:
          schemaTitle: system.Artifact
          schemaVersion: 0.0.1
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
