# PIPELINE DEFINITION
# Name: prune
# Description: Cut the model down to a share of its GFLOPs, or to a frame time.
# Inputs:
#    data: system.Dataset
#    dataset: system.Dataset
#    run: str
#    selected: system.Model
# Outputs:
#    out: system.Model
components:
  comp-prune:
    executorLabel: exec-prune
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
        selected:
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
    exec-prune:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - prune
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef prune(run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ selected: Input[Model], out: Output[Model]) -> None:\n    \"\"\"Cut the\
          \ model down to a share of its GFLOPs, or to a frame time.\"\"\"\n    from\
          \ skypicket.kubeflow.tasks import run_task\n\n    run_task(\"prune\", run,\
          \ out, data=data, dataset=dataset, selected=selected)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: prune
root:
  dag:
    outputs:
      artifacts:
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: prune
    tasks:
      prune:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-prune
        inputs:
          artifacts:
            data:
              componentInputArtifact: data
            dataset:
              componentInputArtifact: dataset
            selected:
              componentInputArtifact: selected
          parameters:
            run:
              componentInputParameter: run
        taskInfo:
          name: prune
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
      selected:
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
