# PIPELINE DEFINITION
# Name: register
# Description: Make the bundle a version in MLflow.
# Inputs:
#    acceptance: system.Artifact
#    bundle: system.Model
#    run: str
# Outputs:
#    out: system.Artifact
components:
  comp-register:
    executorLabel: exec-register
    inputDefinitions:
      artifacts:
        acceptance:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        bundle:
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
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-register:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - register
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef register(run: str, bundle: Input[Model], acceptance: Input[Artifact],\
          \ out: Output[Artifact]) -> None:\n    \"\"\"Make the bundle a version in\
          \ MLflow.\"\"\"\n    from skypicket.kubeflow.tasks import run_task\n\n \
          \   run_task(\"register\", run, out, bundle=bundle, acceptance=acceptance)\n\
          \n"
        image: skypicket:0.1.0
pipelineInfo:
  name: register
root:
  dag:
    outputs:
      artifacts:
        out:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: register
    tasks:
      register:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-register
        inputs:
          artifacts:
            acceptance:
              componentInputArtifact: acceptance
            bundle:
              componentInputArtifact: bundle
          parameters:
            run:
              componentInputParameter: run
        taskInfo:
          name: register
  inputDefinitions:
    artifacts:
      acceptance:
        artifactType:
          schemaTitle: system.Artifact
          schemaVersion: 0.0.1
      bundle:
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
          schemaTitle: system.Artifact
          schemaVersion: 0.0.1
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
