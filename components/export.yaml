# PIPELINE DEFINITION
# Name: export
# Description: Make the fastest export that is accurate enough the release bundle.
# Inputs:
#    data: system.Dataset
#    dataset: system.Dataset
#    distilled: system.Model
#    run: str
# Outputs:
#    out: system.Model
components:
  comp-export:
    executorLabel: exec-export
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
        distilled:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        run:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        out:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-export:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - export
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef export(\n    run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ distilled: Input[Model], out: Output[Model]\n) -> None:\n    \"\"\"Make\
          \ the fastest export that is accurate enough the release bundle.\"\"\"\n\
          \    from skypicket.kubeflow.tasks import run_task\n\n    run_task(\"export\"\
          , run, out, data=data, dataset=dataset, distilled=distilled)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: export
root:
  dag:
    outputs:
      artifacts:
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: export
    tasks:
      export:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-export
        inputs:
          artifacts:
            data:
              componentInputArtifact: data
            dataset:
              componentInputArtifact: dataset
            distilled:
              componentInputArtifact: distilled
          parameters:
            run:
              componentInputParameter: run
        taskInfo:
          name: export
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
      distilled:
        artifactType:
          schemaTitle: system.Model
          schemaVersion: 0.0.1
    parameters:
      run:
        parameterType: STRING
  outputDefinitions:
    artifacts:
      out:
        artifactType:
          schemaTitle: system.Model
          schemaVersion: 0.0.1
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
