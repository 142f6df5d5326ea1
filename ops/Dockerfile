# One image for every process. From the repository's root (see docs/deploy.md):
#   docker build -f ops/Dockerfile -t fnd:cpu .
#   docker build -f ops/Dockerfile -t fnd:cuda --build-arg TORCH_BACKEND=cu132 .
ARG PYTHON_IMAGE=python:3.14-slim-trixie

FROM ${PYTHON_IMAGE} AS build
# For dependencies that have no wheel for this Python or processor.
RUN apt-get update && apt-get install --yes --no-install-recommends g++ && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir uv
ENV UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
WORKDIR /src

# Dependencies first, so that a change to the code does not fetch torch again.
# Bundles from `headlines`, `safe` and `transgnn` need the `train` extra even to be served.
# torch's CUDA wheels bring their own libraries, so both variants start from the same base.
ARG TORCH_BACKEND=cpu
COPY pyproject.toml ./
RUN --mount=type=cache,target=/root/.cache/uv \
    uv venv /opt/fnd && uv pip install --python /opt/fnd --torch-backend "$TORCH_BACKEND" -r pyproject.toml --extra train
# For `truthlens` bundles. It comes from GitHub; an empty value leaves it out.
ARG SPACY_PIPELINE=en_core_web_sm
RUN [ -z "$SPACY_PIPELINE" ] \
    || uv pip install --python /opt/fnd --no-deps "$(/opt/fnd/bin/python -m spacy info "$SPACY_PIPELINE" --url)"
COPY . ./
RUN uv pip install --python /opt/fnd --no-deps .

FROM ${PYTHON_IMAGE}
# LightGBM's wheel expects the system's OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
# A new named volume takes its owner from the folder that it covers.
RUN groupadd --gid 10001 fnd && useradd --uid 10001 --gid fnd --create-home fnd \
    && install -d -o fnd -g fnd /var/cache/fnd
COPY --from=build /opt/fnd /opt/fnd
ENV PATH=/opt/fnd/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    HF_HOME=/var/cache/fnd \
    HF_HUB_DISABLE_TELEMETRY=1 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    FND_HTTP_HOST=0.0.0.0 \
    FND_HTTP_PORT=9464
# A number, because Kubernetes cannot tell from a name that the user is not root.
USER 10001:10001
WORKDIR /home/fnd
EXPOSE 8000 9464
CMD ["fnd", "--help"]
