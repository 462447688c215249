# PIPELINE DEFINITION
# Name: validate
# Description: Check the data, report its drift, and list the images and boxes to use.
# Inputs:
#    data: system.Dataset
#    run: str
# Outputs:
#    metrics: system.Metrics
#    out: system.Dataset
#    report: system.HTML
components:
  comp-validate:
    executorLabel: exec-validate
    inputDefinitions:
      artifacts:
        data:
          artifactType:
            schemaTitle: system.Dataset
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
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        report:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-validate:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - validate
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef validate(\n    run: str, data: Input[Dataset], out: Output[Dataset],\
          \ report: Output[HTML], metrics: Output[Metrics]\n) -> None:\n    \"\"\"\
          Check the data, report its drift, and list the images and boxes to use.\"\
          \"\"\n    from skypicket.kubeflow.displays import show_figures, show_report\n\
          \    from skypicket.kubeflow.tasks import run_task\n\n    run_task(\"validate\"\
          , run, out, data=data)\n    show_report(out, report)\n    show_figures(out,\
          \ \"validation.json\", metrics)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: validate
root:
  dag:
    outputs:
      artifacts:
        metrics:
          artifactSelectors:
          - outputArtifactKey: metrics
            producerSubtask: validate
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: validate
        report:
          artifactSelectors:
          - outputArtifactKey: report
            producerSubtask: validate
    tasks:
      validate:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-validate
        inputs:
          artifacts:
            data:
              componentInputArtifact: data
          parameters:
            run:
              componentInputParameter: run
        taskInfo:
          name: validate
  inputDefinitions:
    artifacts:
      data:
        artifactType:
          schemaTitle: system.Dataset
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
          schemaTitle: system.Dataset
          schemaVersion: 0.0.1
      report:
        artifactType:
          schemaTitle: system.HTML
          schemaVersion: 0.0.1
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
