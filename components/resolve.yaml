# PIPELINE DEFINITION
# Name: resolve
# Description: Check the parameters, and resolve the data to a commit and a hash.
# Inputs:
#    data_path: str
#    data_repo: str
#    data_rev: str
#    job: str
#    model_name: str
#    pipeline: str
#    profile: str
#    settings: str
#    study: str
#    tracking_uri: str
# Outputs:
#    Output: str
components:
  comp-resolve:
    executorLabel: exec-resolve
    inputDefinitions:
      parameters:
        data_path:
          parameterType: STRING
        data_repo:
          parameterType: STRING
        data_rev:
          parameterType: STRING
        job:
          parameterType: STRING
        model_name:
          parameterType: STRING
        pipeline:
          parameterType: STRING
        profile:
          parameterType: STRING
        settings:
          parameterType: STRING
        study:
          parameterType: STRING
        tracking_uri:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-resolve:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - resolve
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef resolve(\n    pipeline: str,\n    job: str,\n    data_repo: str,\n\
          \    model_name: str,\n    data_path: str,\n    data_rev: str,\n    profile:\
          \ str,\n    settings: str,\n    tracking_uri: str,\n    study: str,\n) ->\
          \ str:\n    \"\"\"Check the parameters, and resolve the data to a commit\
          \ and a hash.\"\"\"\n    from skypicket.kubeflow.parameters import Parameters\n\
          \    from skypicket.kubeflow.start import start_run\n    from skypicket.runtime.errors\
          \ import report_errors\n\n    with report_errors():\n        return start_run(\n\
          \            pipeline,\n            Parameters(data_repo, model_name, data_path,\
          \ data_rev, profile, settings, tracking_uri, study),\n            job,\n\
          \        )\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  name: resolve
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: resolve
    tasks:
      resolve:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-resolve
        inputs:
          parameters:
            data_path:
              componentInputParameter: data_path
            data_repo:
              componentInputParameter: data_repo
            data_rev:
              componentInputParameter: data_rev
            job:
              componentInputParameter: job
            model_name:
              componentInputParameter: model_name
            pipeline:
              componentInputParameter: pipeline
            profile:
              componentInputParameter: profile
            settings:
              componentInputParameter: settings
            study:
              componentInputParameter: study
            tracking_uri:
              componentInputParameter: tracking_uri
        taskInfo:
          name: resolve
  inputDefinitions:
    parameters:
      data_path:
        parameterType: STRING
      data_repo:
        parameterType: STRING
      data_rev:
        parameterType: STRING
      job:
        parameterType: STRING
      model_name:
        parameterType: STRING
      pipeline:
        parameterType: STRING
      profile:
        parameterType: STRING
      settings:
        parameterType: STRING
      study:
        parameterType: STRING
      tracking_uri:
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
