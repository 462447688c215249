# PIPELINE DEFINITION
# Name: skypicket-ablation
# Description: Train every model of a study with every seed, and compare them.
# Inputs:
#    data_uri: str
#    overrides: list [Default: []]
#    profile: str [Default: 'default']
#    study: str [Default: 'lams']
#    tracking_uri: str
# Outputs:
#    Output: system.Artifact
components:
  comp-ablate:
    executorLabel: exec-ablate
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
      parameters:
        run:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        out:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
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
  comp-configure:
    executorLabel: exec-configure
    inputDefinitions:
      parameters:
        overrides:
          parameterType: LIST
        profile:
          parameterType: STRING
        study:
          parameterType: STRING
        tracking_uri:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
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
  comp-for-loop-1:
    dag:
      outputs:
        artifacts:
          pipelinechannel--score-out:
            artifactSelectors:
            - outputArtifactKey: out
              producerSubtask: score
      tasks:
        ablate:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-ablate
          inputs:
            artifacts:
              data:
                componentInputArtifact: pipelinechannel--importer-artifact
              dataset:
                componentInputArtifact: pipelinechannel--validate-out
            parameters:
              run:
                componentInputParameter: pipelinechannel--fan-out-Output-loop-item
          taskInfo:
            name: ablate
        score:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-score
          dependentTasks:
          - ablate
          inputs:
            artifacts:
              data:
                componentInputArtifact: pipelinechannel--importer-artifact
              dataset:
                componentInputArtifact: pipelinechannel--validate-out
              trained:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: ablate
            parameters:
              run:
                componentInputParameter: pipelinechannel--fan-out-Output-loop-item
          taskInfo:
            name: score
    inputDefinitions:
      artifacts:
        pipelinechannel--importer-artifact:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        pipelinechannel--validate-out:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--fan-out-Output:
          parameterType: LIST
        pipelinechannel--fan-out-Output-loop-item:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        pipelinechannel--score-out:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isArtifactList: true
  comp-importer:
    executorLabel: exec-importer
    inputDefinitions:
      parameters:
        uri:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        artifact:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
  comp-score:
    executorLabel: exec-score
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
      parameters:
        run:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        out:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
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
        out:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-ablate:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - ablate
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef ablate(run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ out: Output[Model]) -> None:\n    \"\"\"Train one model with one seed.\"\
          \"\"\n    from skypicket.steps.kubeflow import run_task\n\n    run_task(\"\
          ablate\", run, out, data=data, dataset=dataset)\n\n"
        image: skypicket:0.1.0
    exec-compare:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - compare
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef compare(\n    run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ cells: Input[list[Model]], out: Output[Artifact]\n) -> None:\n    \"\"\
          \"Say which differences between the cells are more than noise.\"\"\"\n \
          \   from skypicket.steps.kubeflow import run_task\n\n    run_task(\"compare\"\
          , run, out, data=data, dataset=dataset, cells=cells)\n\n"
        image: skypicket:0.1.0
    exec-configure:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - configure
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef configure(profile: str, overrides: list[str], tracking_uri: str,\
          \ study: str) -> str:\n    \"\"\"Check the settings before any work is done.\"\
          \"\"\n    from skypicket.steps.kubeflow import configure_run\n\n    return\
          \ configure_run(profile, overrides, tracking_uri, study)\n\n"
        image: skypicket:0.1.0
    exec-fan-out:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - fan_out
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef fan_out(run: str, step: str) -> list[str]:\n    \"\"\"Copy the\
          \ run for each model, or each model and seed.\"\"\"\n    from skypicket.steps.kubeflow\
          \ import list_cells\n\n    return list_cells(run, step)\n\n"
        image: skypicket:0.1.0
    exec-importer:
      importer:
        artifactUri:
          runtimeParameter: uri
        reimport: true
        typeSchema:
          schemaTitle: system.Dataset
          schemaVersion: 0.0.1
    exec-score:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - score
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef score(run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ trained: Input[Model], out: Output[Model]) -> None:\n    \"\"\"Score one\
          \ trained cell.\"\"\"\n    from skypicket.steps.kubeflow import run_task\n\
          \n    run_task(\"score\", run, out, data=data, dataset=dataset, trained=trained)\n\
          \n"
        image: skypicket:0.1.0
    exec-validate:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - validate
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef validate(run: str, data: Input[Dataset], out: Output[Dataset])\
          \ -> None:\n    \"\"\"Check the data, and list the images and boxes to use.\"\
          \"\"\n    from skypicket.steps.kubeflow import run_task\n\n    run_task(\"\
          validate\", run, out, data=data)\n\n"
        image: skypicket:0.1.0
pipelineInfo:
  description: Train every model of a study with every seed, and compare them.
  name: skypicket-ablation
root:
  dag:
    outputs:
      artifacts:
        Output:
          artifactSelectors:
          - outputArtifactKey: out
            producerSubtask: compare
    tasks:
      compare:
        cachingOptions: {}
        componentRef:
          name: comp-compare
        dependentTasks:
        - configure
        - for-loop-1
        - importer
        - validate
        inputs:
          artifacts:
            cells:
              taskOutputArtifact:
                outputArtifactKey: pipelinechannel--score-out
                producerTask: for-loop-1
            data:
              taskOutputArtifact:
                outputArtifactKey: artifact
                producerTask: importer
            dataset:
              taskOutputArtifact:
                outputArtifactKey: out
                producerTask: validate
          parameters:
            run:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: configure
        taskInfo:
          name: compare
      configure:
        cachingOptions: {}
        componentRef:
          name: comp-configure
        inputs:
          parameters:
            overrides:
              componentInputParameter: overrides
            profile:
              componentInputParameter: profile
            study:
              componentInputParameter: study
            tracking_uri:
              componentInputParameter: tracking_uri
        taskInfo:
          name: configure
      fan-out:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-fan-out
        dependentTasks:
        - configure
        inputs:
          parameters:
            run:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: configure
            step:
              runtimeValue:
                constant: ablate
        taskInfo:
          name: fan-out
      for-loop-1:
        componentRef:
          name: comp-for-loop-1
        dependentTasks:
        - fan-out
        - importer
        - validate
        inputs:
          artifacts:
            pipelinechannel--importer-artifact:
              taskOutputArtifact:
                outputArtifactKey: artifact
                producerTask: importer
            pipelinechannel--validate-out:
              taskOutputArtifact:
                outputArtifactKey: out
                producerTask: validate
          parameters:
            pipelinechannel--fan-out-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: fan-out
        iteratorPolicy:
          parallelismLimit: 4
        parameterIterator:
          itemInput: pipelinechannel--fan-out-Output-loop-item
          items:
            inputParameter: pipelinechannel--fan-out-Output
        taskInfo:
          name: each-cell
      importer:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-importer
        inputs:
          parameters:
            uri:
              componentInputParameter: data_uri
        taskInfo:
          name: importer
      validate:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-validate
        dependentTasks:
        - configure
        - importer
        inputs:
          artifacts:
            data:
              taskOutputArtifact:
                outputArtifactKey: artifact
                producerTask: importer
          parameters:
            run:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: configure
        taskInfo:
          name: validate
  inputDefinitions:
    parameters:
      data_uri:
        description: The dataset's folder.
        parameterType: STRING
      overrides:
        defaultValue: []
        description: Settings as KEY=VALUE, such as ablation.steps=2000.
        isOptional: true
        parameterType: LIST
      profile:
        defaultValue: default
        description: default, sample or paper.
        isOptional: true
        parameterType: STRING
      study:
        defaultValue: lams
        description: A built-in study, or models joined by commas with the baseline
          first.
        isOptional: true
        parameterType: STRING
      tracking_uri:
        description: The MLflow server.
        parameterType: STRING
  outputDefinitions:
    artifacts:
      Output:
        artifactType:
          schemaTitle: system.Artifact
          schemaVersion: 0.0.1
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
