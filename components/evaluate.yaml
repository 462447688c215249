# PIPELINE DEFINITION
# Name: evaluate
# Description: Score the bundle on test.
# Inputs:
#    bundle: system.Model
#    data: system.Dataset
#    dataset: system.Dataset
#    run: str
# Outputs:
#    confusion: system.ClassificationMetrics
#    metrics: system.Metrics
#    out: system.Artifact
#    report: system.HTML
components:
  comp-evaluate:
    executorLabel: exec-evaluate
    inputDefinitions:
      artifacts:
        bundle:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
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
        confusion:
          artifactType:
            schemaTitle: system.ClassificationMetrics
            schemaVersion: 0.0.1
        metrics:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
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
    exec-evaluate:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - evaluate
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef evaluate(\n    run: str,\n    data: Input[Dataset],\n    dataset:\
          \ Input[Dataset],\n    bundle: Input[Model],\n    out: Output[Artifact],\n\
          \    report: Output[HTML],\n    metrics: Output[Metrics],\n    confusion:\
          \ Output[ClassificationMetrics],\n) -> None:\n    \"\"\"Score the bundle\
          \ on test.\"\"\"\n    from skypicket.kubeflow.displays import show_confusion,\
          \ show_figures, show_report\n    from skypicket.kubeflow.tasks import run_task\n\
          \n    run_task(\"evaluate\", run, out, data=data, dataset=dataset, bundle=bundle)\n\
          \    show_report(out, report)\n    show_figures(out, \"metrics.json\", metrics)\n\
          \    show_confusion(out, confusion)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: evaluate
root:
  dag:
    outputs:
      artifacts:
        confusion:
          artifactSelectors:
          - outputArtifactKey: confusion
            producerSubtask: evaluate
        metrics:
          artifactSelectors:
          - outputArtifactKey: metrics
            producerSubtask: evaluate
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: evaluate
        report:
          artifactSelectors:
          - outputArtifactKey: report
            producerSubtask: evaluate
    tasks:
      evaluate:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-evaluate
        inputs:
          artifacts:
            bundle:
              componentInputArtifact: bundle
            data:
              componentInputArtifact: data
            dataset:
              componentInputArtifact: dataset
          parameters:
            run:
              componentInputParameter: run
        taskInfo:
          name: evaluate
  inputDefinitions:
    artifacts:
      bundle:
        artifactType:
          schemaTitle: system.Model
          schemaVersion: 0.0.1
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
      confusion:
        artifactType:
          schemaTitle: system.ClassificationMetrics
          schemaVersion: 0.0.1
      metrics:
        artifactType:
          schemaTitle: system.Metrics
          schemaVersion: 0.0.1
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
