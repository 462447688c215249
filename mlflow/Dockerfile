# From the repository's top: docker build -f mlflow/Dockerfile -t skypicket-mlflow:0.1.0 .
FROM python:3.14.8-slim-bookworm
COPY constraints.txt /tmp/
RUN pip install --no-cache-dir -c /tmp/constraints.txt mlflow boto3 Flask-WTF psycopg2-binary \
    && useradd --uid 10001 mlflow
WORKDIR /opt/server
COPY mlflow/serve.py .
USER 10001
ENV HOME=/tmp
EXPOSE 5000
CMD ["python", "serve.py"]
