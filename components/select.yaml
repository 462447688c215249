# PIPELINE DEFINITION
# Name: select
# Description: Choose the best model on val.
# Inputs:
#    data: system.Dataset
#    dataset: system.Dataset
#    run: str
#    trained: system.Model
# Outputs:
#    out: system.Model
components:
  comp-select:
    executorLabel: exec-select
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
          isArtifactList: true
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
    exec-select:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - select
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef select(\n    run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ trained: Input[list[Model]], out: Output[Model]\n) -> None:\n    \"\"\"\
          Choose the best model on val.\"\"\"\n    from skypicket.kubeflow.tasks import\
          \ run_task\n\n    run_task(\"select\", run, out, data=data, dataset=dataset,\
          \ trained=trained)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: select
root:
  dag:
    outputs:
      artifacts:
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: select
    tasks:
      select:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-select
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
          name: select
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
        isArtifactList: true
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
