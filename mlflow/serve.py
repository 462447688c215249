"""Start MLflow with authentication, on PostgreSQL and S3. Passwords stay out of the process list."""

import os
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote, urlsplit

import boto3

REQUIRED = ("DATABASE_HOST", "DATABASE_PASSWORD", "MLFLOW_AUTH_ADMIN_PASSWORD", "MLFLOW_FLASK_SERVER_SECRET_KEY")
DEFAULTS = {
    "MLFLOW_HOST": "0.0.0.0",
    "MLFLOW_WORKERS": "2",
    "MLFLOW_ARTIFACTS_DESTINATION": "s3://mlflow",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    # Otherwise MLflow's Assistant runs commands beside our passwords for any user who comes through a port-forward.
    "MLFLOW_ENABLE_ASSISTANT_SANDBOX": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
}


def main() -> None:
    if missing := [name for name in REQUIRED if not os.environ.get(name)]:
        sys.exit(f"Set {', '.join(missing)}. There are no default passwords.")
    # libpq reads the password from the environment, so it needs no escaping and is never logged.
    os.environ["PGPASSWORD"] = os.environ["DATABASE_PASSWORD"]
    database = f"postgresql+psycopg2://mlflow@{quote(os.environ['DATABASE_HOST'], safe=':')}/mlflow"
    os.chdir(tempfile.mkdtemp())
    config = Path("auth.ini").resolve()
    config.write_text(
        f"[mlflow]\ndefault_permission = READ\ndatabase_uri = {database}\nadmin_username = admin\n"
        "auth_cache_ttl_seconds = 60\n"  # checking a password takes a third of a second
    )
    os.environ |= DEFAULTS | dict(os.environ) | {"MLFLOW_AUTH_CONFIG_PATH": str(config)}
    if endpoint := os.environ.get("MLFLOW_S3_ENDPOINT_URL"):  # our own store starts empty
        storage = boto3.client("s3", endpoint_url=endpoint)
        bucket = urlsplit(os.environ["MLFLOW_ARTIFACTS_DESTINATION"]).netloc
        try:
            storage.head_bucket(Bucket=bucket)
        except storage.exceptions.ClientError:
            storage.create_bucket(Bucket=bucket)
    os.execvp("mlflow", ["mlflow", "server", "--app-name", "basic-auth", "--backend-store-uri", database])


if __name__ == "__main__":
    main()
