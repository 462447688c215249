# PIPELINE DEFINITION
# Name: skypicket-retrain
# Description: Release again from the champion's weights, if the data, settings or code have changed.
# Inputs:
#    data_path: str [Default: 'data']
#    data_repo: str
#    data_rev: str [Default: 'HEAD']
#    model_name: str
#    profile: str [Default: 'default']
#    settings: str [Default: '']
#    tracking_uri: str [Default: 'http://mlflow.skypicket.svc.cluster.local:5000']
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
  comp-condition-2:
    dag:
      tasks:
        accept:
          cachingOptions: {}
          componentRef:
            name: comp-accept
          dependentTasks:
          - evaluate
          - export
          - snapshot
          - validate
          inputs:
            artifacts:
              bundle:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: export
              data:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: snapshot
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: validate
              evaluation:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: evaluate
            parameters:
              run:
                componentInputParameter: pipelinechannel--resolve-Output
          taskInfo:
            name: accept
        distill:
          cachingOptions: {}
          componentRef:
            name: comp-distill
          dependentTasks:
          - prune
          - snapshot
          - validate
          inputs:
            artifacts:
              data:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: snapshot
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: validate
              pruned:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: prune
            parameters:
              run:
                componentInputParameter: pipelinechannel--resolve-Output
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 3
            policy: POLICY_ALWAYS
          taskInfo:
            name: distill
        evaluate:
          cachingOptions: {}
          componentRef:
            name: comp-evaluate
          dependentTasks:
          - export
          - snapshot
          - validate
          inputs:
            artifacts:
              bundle:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: export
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
                componentInputParameter: pipelinechannel--resolve-Output
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 1
            policy: POLICY_ALWAYS
          taskInfo:
            name: evaluate
        export:
          cachingOptions: {}
          componentRef:
            name: comp-export
          dependentTasks:
          - distill
          - snapshot
          - validate
          inputs:
            artifacts:
              data:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: snapshot
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: validate
              distilled:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: distill
            parameters:
              run:
                componentInputParameter: pipelinechannel--resolve-Output
          taskInfo:
            name: export
        fan-out:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-fan-out
          inputs:
            parameters:
              run:
                componentInputParameter: pipelinechannel--resolve-Output
              step:
                runtimeValue:
                  constant: train
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 1
            policy: POLICY_ALWAYS
          taskInfo:
            name: fan-out
        for-loop-3:
          componentRef:
            name: comp-for-loop-3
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
              pipelinechannel--resolve-Output:
                componentInputParameter: pipelinechannel--resolve-Output
          iteratorPolicy:
            parallelismLimit: 4
          parameterIterator:
            itemInput: pipelinechannel--fan-out-Output-loop-item
            items:
              inputParameter: pipelinechannel--fan-out-Output
          taskInfo:
            name: each-train
        promote:
          cachingOptions: {}
          componentRef:
            name: comp-promote
          dependentTasks:
          - register
          - snapshot
          - validate
          inputs:
            artifacts:
              data:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: snapshot
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: validate
              registration:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: register
            parameters:
              run:
                componentInputParameter: pipelinechannel--resolve-Output
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 1
            policy: POLICY_ALWAYS
          taskInfo:
            name: promote
        prune:
          cachingOptions: {}
          componentRef:
            name: comp-prune
          dependentTasks:
          - select
          - snapshot
          - validate
          inputs:
            artifacts:
              data:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: snapshot
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: validate
              selected:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: select
            parameters:
              run:
                componentInputParameter: pipelinechannel--resolve-Output
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 1
            policy: POLICY_ALWAYS
          taskInfo:
            name: prune
        register:
          cachingOptions: {}
          componentRef:
            name: comp-register
          dependentTasks:
          - accept
          - export
          inputs:
            artifacts:
              acceptance:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: accept
              bundle:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: export
            parameters:
              run:
                componentInputParameter: pipelinechannel--resolve-Output
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 1
            policy: POLICY_ALWAYS
          taskInfo:
            name: register
        select:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-select
          dependentTasks:
          - for-loop-3
          - snapshot
          - validate
          inputs:
            artifacts:
              data:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: snapshot
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: validate
              trained:
                taskOutputArtifact:
                  outputArtifactKey: pipelinechannel--train-out
                  producerTask: for-loop-3
            parameters:
              run:
                componentInputParameter: pipelinechannel--resolve-Output
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 1
            policy: POLICY_ALWAYS
          taskInfo:
            name: select
        snapshot:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-snapshot
          inputs:
            parameters:
              run:
                componentInputParameter: pipelinechannel--resolve-Output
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
          - snapshot
          inputs:
            artifacts:
              data:
                taskOutputArtifact:
                  outputArtifactKey: out
                  producerTask: snapshot
            parameters:
              run:
                componentInputParameter: pipelinechannel--resolve-Output
          taskInfo:
            name: validate
    inputDefinitions:
      parameters:
        pipelinechannel--resolve-Output:
          parameterType: STRING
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
  comp-exit-handler-1:
    dag:
      tasks:
        condition-2:
          componentRef:
            name: comp-condition-2
          dependentTasks:
          - resolve
          inputs:
            parameters:
              pipelinechannel--resolve-Output:
                taskOutputParameter:
                  outputParameterKey: Output
                  producerTask: resolve
          taskInfo:
            name: changed
          triggerPolicy:
            condition: inputs.parameter_values['pipelinechannel--resolve-Output']
              != 'unchanged'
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
                  constant: retrain
              profile:
                componentInputParameter: pipelinechannel--profile
              settings:
                componentInputParameter: pipelinechannel--settings
              study:
                runtimeValue:
                  constant: ''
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
        pipelinechannel--tracking_uri:
          parameterType: STRING
  comp-export:
    executorLabel: exec-export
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
        distilled:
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
  comp-for-loop-3:
    dag:
      outputs:
        artifacts:
          pipelinechannel--train-out:
            artifactSelectors:
            - outputArtifactKey: out
              producerSubtask: train
      tasks:
        train:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-train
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
            name: train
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
        pipelinechannel--resolve-Output:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        pipelinechannel--train-out:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isArtifactList: true
  comp-promote:
    executorLabel: exec-promote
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
        registration:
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
  comp-prune:
    executorLabel: exec-prune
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
        selected:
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
  comp-select:
    executorLabel: exec-select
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
          isArtifactList: true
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
  comp-train:
    executorLabel: exec-train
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
        resources:
          cpuLimit: 4.0
          cpuRequest: 4.0
          memoryLimit: 17.179869184
          memoryRequest: 17.179869184
          resourceCpuLimit: '4'
          resourceCpuRequest: '4'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 16Gi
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
        resources:
          cpuLimit: 4.0
          cpuRequest: 4.0
          memoryLimit: 17.179869184
          memoryRequest: 17.179869184
          resourceCpuLimit: '4'
          resourceCpuRequest: '4'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 16Gi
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
        resources:
          cpuLimit: 4.0
          cpuRequest: 4.0
          memoryLimit: 17.179869184
          memoryRequest: 17.179869184
          resourceCpuLimit: '4'
          resourceCpuRequest: '4'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 16Gi
    exec-export:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - export
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef export(\n    run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ distilled: Input[Model], out: Output[Model]\n) -> None:\n    \"\"\"Make\
          \ the fastest export that is accurate enough the release bundle.\"\"\"\n\
          \    from skypicket.kubeflow.tasks import run_task\n\n    run_task(\"export\"\
          , run, out, data=data, dataset=dataset, distilled=distilled)\n\n"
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
    exec-promote:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - promote
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef promote(\n    run: str,\n    data: Input[Dataset],\n    dataset:\
          \ Input[Dataset],\n    registration: Input[Artifact],\n    out: Output[Artifact],\n\
          \    metrics: Output[Metrics],\n) -> None:\n    \"\"\"Make the version the\
          \ champion, if it beats the present one.\"\"\"\n    from skypicket.kubeflow.displays\
          \ import show_figures\n    from skypicket.kubeflow.tasks import run_task\n\
          \n    run_task(\"promote\", run, out, data=data, dataset=dataset, registration=registration)\n\
          \    show_figures(out, \"promotion.json\", metrics)\n\n"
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
    exec-prune:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - prune
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef prune(run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ selected: Input[Model], out: Output[Model]) -> None:\n    \"\"\"Cut the\
          \ model down to a share of its GFLOPs, or to a frame time.\"\"\"\n    from\
          \ skypicket.kubeflow.tasks import run_task\n\n    run_task(\"prune\", run,\
          \ out, data=data, dataset=dataset, selected=selected)\n\n"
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
    exec-select:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - select
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef select(\n    run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ trained: Input[list[Model]], out: Output[Model]\n) -> None:\n    \"\"\"\
          Choose the best model on val.\"\"\"\n    from skypicket.kubeflow.tasks import\
          \ run_task\n\n    run_task(\"select\", run, out, data=data, dataset=dataset,\
          \ trained=trained)\n\n"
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
    exec-train:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train(run: str, data: Input[Dataset], dataset: Input[Dataset],\
          \ out: Output[Model]) -> None:\n    \"\"\"Train one model.\"\"\"\n    from\
          \ skypicket.kubeflow.tasks import run_task\n\n    run_task(\"train\", run,\
          \ out, data=data, dataset=dataset)\n\n"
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
  description: Release again from the champion's weights, if the data, settings or
    code have changed.
  name: skypicket-retrain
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
            pipelinechannel--tracking_uri:
              componentInputParameter: tracking_uri
        taskInfo:
          name: retrain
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
                constant: retrain
            profile:
              componentInputParameter: profile
            settings:
              componentInputParameter: settings
            study:
              runtimeValue:
                constant: ''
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
        exec-accept:
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: device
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
          - mountPath: /secrets/ssh
            optional: true
            secretName: skypicket-ssh
            secretNameParameter:
              runtimeValue:
                constant: skypicket-ssh
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-distill:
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
        exec-evaluate:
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
        exec-export:
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: device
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
          - mountPath: /secrets/ssh
            optional: true
            secretName: skypicket-ssh
            secretNameParameter:
              runtimeValue:
                constant: skypicket-ssh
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
        exec-promote:
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: device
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
          - mountPath: /secrets/ssh
            optional: true
            secretName: skypicket-ssh
            secretNameParameter:
              runtimeValue:
                constant: skypicket-ssh
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-prune:
          imagePullSecret:
          - secretName: skypicket-registry
            secretNameParameter:
              runtimeValue:
                constant: skypicket-registry
          podMetadata:
            labels:
              skypicket/task: device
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
          secretAsVolume:
          - mountPath: /secrets/ssh
            optional: true
            secretName: skypicket-ssh
            secretNameParameter:
              runtimeValue:
                constant: skypicket-ssh
          securityContext:
            runAsNonRoot: true
            runAsUser: '10001'
        exec-register:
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
        exec-select:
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
        exec-train:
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
