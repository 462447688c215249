# PIPELINE DEFINITION
# Name: distill
# Description: Train the pruned model under the unpruned one.
# Inputs:
#    data: system.Dataset
#    dataset: system.Dataset
#    pruned: system.Model
#    run: str
# Outputs:
#    out: system.Model
components:
  comp-distill:
    executorLabel: exec-distill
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
        pruned:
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
    exec-distill:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - distill
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef distill(run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ pruned: Input[Model], out: Output[Model]) -> None:\n    \"\"\"Train the\
          \ pruned model under the unpruned one.\"\"\"\n    from skypicket.kubeflow.tasks\
          \ import run_task\n\n    run_task(\"distill\", run, out, data=data, dataset=dataset,\
          \ pruned=pruned)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: distill
root:
  dag:
    outputs:
      artifacts:
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: distill
    tasks:
      distill:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-distill
        inputs:
          artifacts:
            data:
              componentInputArtifact: data
            dataset:
              componentInputArtifact: dataset
            pruned:
              componentInputArtifact: pruned
          parameters:
            run:
              componentInputParameter: run
        taskInfo:
          name: distill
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
      pruned:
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
