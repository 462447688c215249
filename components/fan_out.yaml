# PIPELINE DEFINITION
# Name: fan-out
# Description: Copy the run for each model, or each model and seed.
# Inputs:
#    run: str
#    step: str
# Outputs:
#    Output: list
components:
  comp-fan-out:
    executorLabel: exec-fan-out
    inputDefinitions:
      parameters:
        run:
          parameterType: STRING
        step:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
deploymentSpec:
  executors:
    exec-fan-out:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - fan_out
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef fan_out(run: str, step: str) -> list[str]:\n    \"\"\"Copy the\
          \ run for each model, or each model and seed.\"\"\"\n    from skypicket.kubeflow.cells\
          \ import list_cells\n\n    return list_cells(run, step)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: fan-out
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: fan-out
    tasks:
      fan-out:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-fan-out
        inputs:
          parameters:
            run:
              componentInputParameter: run
            step:
              componentInputParameter: step
        taskInfo:
          name: fan-out
  inputDefinitions:
    parameters:
      run:
        parameterType: STRING
      step:
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: LIST
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
