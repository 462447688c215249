# PIPELINE DEFINITION
# Name: ablate
# Description: Train one model with one seed.
# Inputs:
#    data: system.Dataset
#    dataset: system.Dataset
#    run: str
# Outputs:
#    out: system.Model
components:
  comp-ablate:
    executorLabel: exec-ablate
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
    exec-ablate:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - ablate
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef ablate(run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ out: Output[Model]) -> None:\n    \"\"\"Train one model with one seed.\"\
          \"\"\n    from skypicket.kubeflow.tasks import run_task\n\n    run_task(\"\
          ablate\", run, out, data=data, dataset=dataset)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: ablate
root:
  dag:
    outputs:
      artifacts:
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: ablate
    tasks:
      ablate:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-ablate
        inputs:
          artifacts:
            data:
              componentInputArtifact: data
            dataset:
              componentInputArtifact: dataset
          parameters:
            run:
              componentInputParameter: run
        taskInfo:
          name: ablate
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
