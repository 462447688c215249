# PIPELINE DEFINITION
# Name: compare
# Description: Say which differences between the cells are more than noise.
# Inputs:
#    cells: system.Model
#    data: system.Dataset
#    dataset: system.Dataset
#    run: str
# Outputs:
#    out: system.Artifact
#    report: system.HTML
components:
  comp-compare:
    executorLabel: exec-compare
    inputDefinitions:
      artifacts:
        cells:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isArtifactList: true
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
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        report:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-compare:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - compare
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef compare(\n    run: str,\n    data: Input[Dataset],\n    dataset:\
          \ Input[Dataset],\n    cells: Input[list[Model]],\n    out: Output[Artifact],\n\
          \    report: Output[HTML],\n) -> None:\n    \"\"\"Say which differences\
          \ between the cells are more than noise.\"\"\"\n    from skypicket.kubeflow.displays\
          \ import show_report\n    from skypicket.kubeflow.tasks import run_task\n\
          \n    run_task(\"compare\", run, out, data=data, dataset=dataset, cells=cells)\n\
          \    show_report(out, report)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: compare
root:
  dag:
    outputs:
      artifacts:
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: compare
        report:
          artifactSelectors:
          - outputArtifactKey: report
            producerSubtask: compare
    tasks:
      compare:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-compare
        inputs:
          artifacts:
            cells:
              componentInputArtifact: cells
            data:
              componentInputArtifact: data
            dataset:
              componentInputArtifact: dataset
          parameters:
            run:
              componentInputParameter: run
        taskInfo:
          name: compare
  inputDefinitions:
    artifacts:
      cells:
        artifactType:
          schemaTitle: system.Model
          schemaVersion: 0.0.1
        isArtifactList: true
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
          schemaTitle: system.Artifact
          schemaVersion: 0.0.1
      report:
        artifactType:
          schemaTitle: system.HTML
          schemaVersion: 0.0.1
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
