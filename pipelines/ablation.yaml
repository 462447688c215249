# PIPELINE DEFINITION
# Name: skypicket-ablation
# Description: Train every model of a study with every seed, and compare them.
# Inputs:
#    data_path: str [Default: 'data']
#    data_repo: str
#    data_rev: str [Default: 'HEAD']
#    model_name: str
#    profile: str [Default: 'default']
#    settings: str [Default: '']
#    study: str [Default: 'lams']
#    tracking_uri: str [Default: 'http://mlflow.skypicket.svc.cluster.local:5000']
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
        report:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
  comp-exit-handler-1:
    dag:
      tasks:
        compare:
          cachingOptions: {}
          componentRef:
            name: comp-compare
          dependentTasks:
          - for-loop-2
          - resolve
          - snapshot
          - validate
          inputs:
            artifacts:
              cells:
                taskOutputArtifact:
                  outputArtifactKey: pipelinechannel--score-out
                  producerTask: for-loop-2
              data:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: snapshot
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: validate
            parameters:
              run:
                taskOutputParameter:
                  outputParameterKey: Output
                  producerTask: resolve
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 1
            policy: POLICY_ALWAYS
          taskInfo:
            name: compare
        fan-out:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-fan-out
          dependentTasks:
          - resolve
          inputs:
            parameters:
              run:
                taskOutputParameter:
                  outputParameterKey: Output
                  producerTask: resolve
              step:
                runtimeValue:
                  constant: ablate
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 1
            policy: POLICY_ALWAYS
          taskInfo:
            name: fan-out
        for-loop-2:
          componentRef:
            name: comp-for-loop-2
          dependentTasks:
          - fan-out
          - snapshot
          - validate
          inputs:
            artifacts:
              pipelinechannel--snapshot-out:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: snapshot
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
            name: each-ablate
        resolve:
          cachingOptions: {}
          componentRef:
            name: comp-resolve
          inputs:
            parameters:
              data_path:
                componentInputParameter: pipelinechannel--data_path
              data_repo:
                componentInputParameter: pipelinechannel--data_repo
              data_rev:
                componentInputParameter: pipelinechannel--data_rev
              job:
                runtimeValue:
                  constant: '{{$.pipeline_job_uuid}}'
              model_name:
                componentInputParameter: pipelinechannel--model_name
              pipeline:
                runtimeValue:
                  constant: ablation
              profile:
                componentInputParameter: pipelinechannel--profile
              settings:
                componentInputParameter: pipelinechannel--settings
              study:
                componentInputParameter: pipelinechannel--study
              tracking_uri:
                componentInputParameter: pipelinechannel--tracking_uri
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 1
            policy: POLICY_ALWAYS
          taskInfo:
            name: resolve
        snapshot:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-snapshot
          dependentTasks:
          - resolve
          inputs:
            parameters:
              run:
                taskOutputParameter:
                  outputParameterKey: Output
                  producerTask: resolve
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 1
            policy: POLICY_ALWAYS
          taskInfo:
            name: snapshot
        validate:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-validate
          dependentTasks:
          - resolve
          - snapshot
          inputs:
            artifacts:
              data:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: snapshot
            parameters:
              run:
                taskOutputParameter:
                  outputParameterKey: Output
                  producerTask: resolve
          taskInfo:
            name: validate
    inputDefinitions:
      parameters:
        pipelinechannel--data_path:
          parameterType: STRING
        pipelinechannel--data_repo:
          parameterType: STRING
        pipelinechannel--data_rev:
          parameterType: STRING
        pipelinechannel--model_name:
          parameterType: STRING
        pipelinechannel--profile:
          parameterType: STRING
        pipelinechannel--settings:
          parameterType: STRING
        pipelinechannel--study:
          parameterType: STRING
        pipelinechannel--tracking_uri:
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
  comp-finish:
    executorLabel: exec-finish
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
  comp-for-loop-2:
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
                componentInputArtifact: pipelinechannel--snapshot-out
              dataset:
                componentInputArtifact: pipelinechannel--validate-out
            parameters:
              run:
                componentInputParameter: pipelinechannel--fan-out-Output-loop-item
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 3
            policy: POLICY_ALWAYS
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
                componentInputArtifact: pipelinechannel--snapshot-out
              dataset:
                componentInputArtifact: pipelinechannel--validate-out
              trained:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: ablate
            parameters:
              run:
                componentInputParameter: pipelinechannel--fan-out-Output-loop-item
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 1
            policy: POLICY_ALWAYS
          taskInfo:
            name: score
    inputDefinitions:
      artifacts:
        pipelinechannel--snapshot-out:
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
  comp-snapshot:
    executorLabel: exec-snapshot
    inputDefinitions:
      parameters:
        run:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        out:
          artifactType:
            schemaTitle: system.Dataset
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
    exec-ablate:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - ablate
        - --disable_artifact_previews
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
          \"\"\n    from skypicket.kubeflow.tasks import run_task\n\n    run_task(\"\
          ablate\", run, out, data=data, dataset=dataset)\n\n"
        image: skypicket:0.1.0
        resources:
          cpuLimit: 4.0
          cpuRequest: 4.0
          memoryLimit: 17.179869184
          memoryRequest: 17.179869184
          resourceCpuLimit: '4'
          resourceCpuRequest: '4'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 16Gi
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
        resources:
          cpuLimit: 4.0
          cpuRequest: 4.0
          memoryLimit: 17.179869184
          memoryRequest: 17.179869184
          resourceCpuLimit: '4'
          resourceCpuRequest: '4'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 16Gi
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
        resources:
          cpuLimit: 1.0
          cpuRequest: 1.0
          memoryLimit: 4.294967296
          memoryRequest: 4.294967296
          resourceCpuLimit: '1'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 4Gi
          resourceMemoryRequest: 4Gi
    exec-finish:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - finish
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef finish(\n    pipeline: str,\n    job: str,\n    data_repo: str,\n\
          \    model_name: str,\n    data_path: str,\n    data_rev: str,\n    profile:\
          \ str,\n    settings: str,\n    tracking_uri: str,\n    study: str,\n) ->\
          \ str:\n    \"\"\"Close the MLflow run, and notify the webhook.\"\"\"\n\
          \    from skypicket.kubeflow.finish import finish_run\n    from skypicket.kubeflow.parameters\
          \ import Parameters\n\n    parameters = Parameters(data_repo, model_name,\
          \ data_path, data_rev, profile, settings, tracking_uri, study)\n    return\
          \ finish_run(pipeline, parameters, job)\n\n"
        image: skypicket:0.1.0
        resources:
          cpuLimit: 1.0
          cpuRequest: 1.0
          memoryLimit: 4.294967296
          memoryRequest: 4.294967296
          resourceCpuLimit: '1'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 4Gi
          resourceMemoryRequest: 4Gi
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
        resources:
          cpuLimit: 1.0
          cpuRequest: 1.0
          memoryLimit: 4.294967296
          memoryRequest: 4.294967296
          resourceCpuLimit: '1'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 4Gi
          resourceMemoryRequest: 4Gi
    exec-score:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - score
        - --disable_artifact_previews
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
          \ trained cell.\"\"\"\n    from skypicket.kubeflow.tasks import run_task\n\
          \n    run_task(\"score\", run, out, data=data, dataset=dataset, trained=trained)\n\
          \n"
        image: skypicket:0.1.0
        resources:
          cpuLimit: 4.0
          cpuRequest: 4.0
          memoryLimit: 17.179869184
          memoryRequest: 17.179869184
          resourceCpuLimit: '4'
          resourceCpuRequest: '4'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 16Gi
    exec-snapshot:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - snapshot
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef snapshot(run: str, out: Output[Dataset]) -> None:\n    \"\"\"\
          Fetch the data at the resolved commit.\"\"\"\n    from skypicket.kubeflow.tasks\
          \ import take_snapshot\n\n    take_snapshot(run, out)\n\n"
        image: skypicket:0.1.0
        resources:
          cpuLimit: 1.0
          cpuRequest: 1.0
          memoryLimit: 4.294967296
          memoryRequest: 4.294967296
          resourceCpuLimit: '1'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 4Gi
          resourceMemoryRequest: 4Gi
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
        resources:
          cpuLimit: 4.0
          cpuRequest: 4.0
          memoryLimit: 17.179869184
          memoryRequest: 17.179869184
          resourceCpuLimit: '4'
          resourceCpuRequest: '4'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 16Gi
pipelineInfo:
  description: Train every model of a study with every seed, and compare them.
  name: skypicket-ablation
root:
  dag:
    tasks:
      exit-handler-1:
        componentRef:
          name: comp-exit-handler-1
        inputs:
          parameters:
            pipelinechannel--data_path:
              componentInputParameter: data_path
            pipelinechannel--data_repo:
              componentInputParameter: data_repo
            pipelinechannel--data_rev:
              componentInputParameter: data_rev
            pipelinechannel--model_name:
              componentInputParameter: model_name
            pipelinechannel--profile:
              componentInputParameter: profile
            pipelinechannel--settings:
              componentInputParameter: settings
            pipelinechannel--study:
              componentInputParameter: study
            pipelinechannel--tracking_uri:
              componentInputParameter: tracking_uri
        taskInfo:
          name: ablation
      finish:
        cachingOptions: {}
        componentRef:
          name: comp-finish
        dependentTasks:
        - exit-handler-1
        inputs:
          parameters:
            data_path:
              componentInputParameter: data_path
            data_repo:
              componentInputParameter: data_repo
            data_rev:
              componentInputParameter: data_rev
            job:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
            model_name:
              componentInputParameter: model_name
            pipeline:
              runtimeValue:
                constant: ablation
            profile:
              componentInputParameter: profile
            settings:
              componentInputParameter: settings
            study:
              componentInputParameter: study
            tracking_uri:
              componentInputParameter: tracking_uri
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 1
          policy: POLICY_ALWAYS
        taskInfo:
          name: finish
        triggerPolicy:
          strategy: ALL_UPSTREAM_TASKS_COMPLETED
  inputDefinitions:
    parameters:
      data_path:
        defaultValue: data
        description: The dataset's path in that repository.
        isOptional: true
        parameterType: STRING
      data_repo:
        description: The git address of the DVC repository that holds the data.
        parameterType: STRING
      data_rev:
        defaultValue: HEAD
        description: A branch, tag or commit.
        isOptional: true
        parameterType: STRING
      model_name:
        description: The registered model and the MLflow experiment. Use one for each
          site or device class.
        parameterType: STRING
      profile:
        defaultValue: default
        description: default, sample or paper.
        isOptional: true
        parameterType: STRING
      settings:
        defaultValue: ''
        description: KEY=VALUE words, such as train.minutes=30 accept.targets=ssh://guard@mast.
        isOptional: true
        parameterType: STRING
      study:
        defaultValue: lams
        description: A built-in study, or models joined by commas with the baseline
          first.
        isOptional: true
        parameterType: STRING
      tracking_uri:
        defaultValue: http://mlflow.skypicket.svc.cluster.local:5000
        description: The MLflow server.
        isOptional: true
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-ablate:
          emptyDirMounts:
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 4Gi
            volumeName: shm
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: plain
          secretAsEnv:
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: skypicket-mlflow
            secretNameParameter:
              runtimeValue:
                constant: skypicket-mlflow
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-compare:
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: plain
          secretAsEnv:
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: skypicket-mlflow
            secretNameParameter:
              runtimeValue:
                constant: skypicket-mlflow
          - keyToEnv:
            - envVar: DATA_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: DATA_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: skypicket-data
            secretNameParameter:
              runtimeValue:
                constant: skypicket-data
          secretAsVolume:
          - mountPath: /secrets/git
            optional: true
            secretName: skypicket-git
            secretNameParameter:
              runtimeValue:
                constant: skypicket-git
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-fan-out:
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: plain
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-finish:
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: plain
          secretAsEnv:
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: skypicket-mlflow
            secretNameParameter:
              runtimeValue:
                constant: skypicket-mlflow
          - keyToEnv:
            - envVar: SKYPICKET_WEBHOOK
              secretKey: SKYPICKET_WEBHOOK
            optional: true
            secretName: skypicket-webhook
            secretNameParameter:
              runtimeValue:
                constant: skypicket-webhook
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-resolve:
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: plain
          secretAsEnv:
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: skypicket-mlflow
            secretNameParameter:
              runtimeValue:
                constant: skypicket-mlflow
          - keyToEnv:
            - envVar: DATA_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: DATA_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: skypicket-data
            secretNameParameter:
              runtimeValue:
                constant: skypicket-data
          secretAsVolume:
          - mountPath: /secrets/git
            optional: true
            secretName: skypicket-git
            secretNameParameter:
              runtimeValue:
                constant: skypicket-git
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-score:
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: plain
          secretAsEnv:
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: skypicket-mlflow
            secretNameParameter:
              runtimeValue:
                constant: skypicket-mlflow
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-snapshot:
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: plain
          secretAsEnv:
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: skypicket-mlflow
            secretNameParameter:
              runtimeValue:
                constant: skypicket-mlflow
          - keyToEnv:
            - envVar: DATA_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: DATA_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: skypicket-data
            secretNameParameter:
              runtimeValue:
                constant: skypicket-data
          secretAsVolume:
          - mountPath: /secrets/git
            optional: true
            secretName: skypicket-git
            secretNameParameter:
              runtimeValue:
                constant: skypicket-git
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-validate:
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: plain
          secretAsEnv:
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: true
            secretName: skypicket-mlflow
            secretNameParameter:
              runtimeValue:
                constant: skypicket-mlflow
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
