# PIPELINE DEFINITION
# Name: score
# Description: Score one trained cell.
# Inputs:
#    data: system.Dataset
#    dataset: system.Dataset
#    run: str
#    trained: system.Model
# Outputs:
#    out: system.Model
components:
  comp-score:
    executorLabel: exec-score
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
        trained:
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
    exec-score:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - score
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef score(run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ trained: Input[Model], out: Output[Model]) -> None:\n    \"\"\"Score one\
          \ trained cell.\"\"\"\n    from skypicket.kubeflow.tasks import run_task\n\
          \n    run_task(\"score\", run, out, data=data, dataset=dataset, trained=trained)\n\
          \n"
        image: skypicket:0.1.0
pipelineInfo:
  name: score
root:
  dag:
    outputs:
      artifacts:
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: score
    tasks:
      score:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-score
        inputs:
          artifacts:
            data:
              componentInputArtifact: data
            dataset:
              componentInputArtifact: dataset
            trained:
              componentInputArtifact: trained
          parameters:
            run:
              componentInputParameter: run
        taskInfo:
          name: score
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
      trained:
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
