# PIPELINE DEFINITION
# Name: accept
# Description: Test the bundle on its targets, and stop the release unless the policy is met.
# Inputs:
#    bundle: system.Model
#    data: system.Dataset
#    dataset: system.Dataset
#    evaluation: system.Artifact
#    run: str
# Outputs:
#    metrics: system.Metrics
#    out: system.Artifact
#    report: system.HTML
components:
  comp-accept:
    executorLabel: exec-accept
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
        evaluation:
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
        report:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-accept:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - accept
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef accept(\n    run: str,\n    data: Input[Dataset],\n    dataset:\
          \ Input[Dataset],\n    bundle: Input[Model],\n    evaluation: Input[Artifact],\n\
          \    out: Output[Artifact],\n    report: Output[HTML],\n    metrics: Output[Metrics],\n\
          ) -> None:\n    \"\"\"Test the bundle on its targets, and stop the release\
          \ unless the policy is met.\"\"\"\n    from skypicket.kubeflow.displays\
          \ import show_figures, show_report\n    from skypicket.kubeflow.tasks import\
          \ run_task\n\n    run_task(\"accept\", run, out, data=data, dataset=dataset,\
          \ bundle=bundle, evaluation=evaluation)\n    show_report(out, report)\n\
          \    show_figures(out, \"acceptance.json\", metrics)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: accept
root:
  dag:
    outputs:
      artifacts:
        metrics:
          artifactSelectors:
          - outputArtifactKey: metrics
            producerSubtask: accept
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: accept
        report:
          artifactSelectors:
          - outputArtifactKey: report
            producerSubtask: accept
    tasks:
      accept:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-accept
        inputs:
          artifacts:
            bundle:
              componentInputArtifact: bundle
            data:
              componentInputArtifact: data
            dataset:
              componentInputArtifact: dataset
            evaluation:
              componentInputArtifact: evaluation
          parameters:
            run:
              componentInputParameter: run
        taskInfo:
          name: accept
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
      evaluation:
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
      report:
        artifactType:
          schemaTitle: system.HTML
          schemaVersion: 0.0.1
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
