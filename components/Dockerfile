# From the repository's top:
#   docker build -f components/Dockerfile --target cpu -t skypicket:0.1.0 .
#   docker build -f components/Dockerfile --target cuda -t skypicket:0.1.0-cuda .
FROM python:3.14.8-slim-bookworm AS base
RUN apt-get update \
    && apt-get install -y --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home skypicket \
    && git config --system credential.helper "store --file /secrets/git/credentials"
COPY components/ssh_config /etc/skypicket/ssh_config
COPY constraints.txt /etc/skypicket/constraints.txt
ENV PIP_CONSTRAINT=/etc/skypicket/constraints.txt \
    PIP_NO_CACHE_DIR=1 \
    PYTHONUNBUFFERED=1 \
    SKYPICKET_SSH_CONFIG=/etc/skypicket/ssh_config

FROM base AS requirements
COPY pyproject.toml .
RUN python -c 'import tomllib; p = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
print(*p["dependencies"], *p["optional-dependencies"]["s3"], sep="\n")' > /requirements.txt

FROM base AS wheel
COPY pyproject.toml README.md LICENSE /source/
COPY mlflow/policy.yaml mlflow/sample-policy.yaml /source/mlflow/
COPY src /source/src
RUN pip wheel --no-deps --wheel-dir /wheel /source

# Give the address of PyTorch's index of CPU builds, which leave CUDA out. Without it, pip's usual build is used.
FROM base AS cpu
ARG TORCH_CPU_INDEX=
RUN pip install ${TORCH_CPU_INDEX:+--no-deps --index-url "$TORCH_CPU_INDEX"} torch torchvision
RUN --mount=from=requirements,source=/requirements.txt,target=/requirements.txt pip install -r /requirements.txt
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/*.whl
USER 10001
WORKDIR /home/skypicket

# PyTorch's wheels bring the CUDA libraries, and the node gives the driver, which GKE mounts under /usr/local/nvidia.
# There is no C compiler here, so PyTorch must keep to its built kernels.
FROM base AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64:/usr/local/nvidia/lib \
    TORCH_DISABLE_NATIVE_JIT=1
RUN pip install torch torchvision
RUN --mount=from=requirements,source=/requirements.txt,target=/requirements.txt pip install -r /requirements.txt
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/*.whl
USER 10001
WORKDIR /home/skypicket
