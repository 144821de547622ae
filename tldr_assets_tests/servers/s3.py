"""MinIO, from conda-forge. Clients need `environment(url)`."""

import os
import uuid
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

from tldr_assets.stores.s3 import S3Place, open_s3_client
from tldr_assets.stores.s3_files import S3Files
from tldr_assets_tests.servers import HOST, INSTALLED, NotInstalledError, conda_install, free_port, process

ACCESS_KEY, SECRET_KEY = "test-access-key", "test-secret-key"
_PROGRAM = INSTALLED / "s3" / "bin" / "minio"
_SETTINGS = {
    "MINIO_ROOT_USER": ACCESS_KEY,
    "MINIO_ROOT_PASSWORD": SECRET_KEY,
    "MINIO_UPDATE": "off",
    "MINIO_BROWSER": "off",
    "MINIO_CALLHOME_ENABLE": "off",
    "MINIO_CI_CD": "on",  # it accepts the system's own disk, and reserves little memory
}


def install():
    if not _PROGRAM.exists():
        conda_install(INSTALLED / "s3", "minio-server")


def environment(url):
    """Variables that send every S3 client to this server and nowhere else."""
    return {
        "AWS_ENDPOINT_URL": url,
        "AWS_ENDPOINT_URL_S3": url,
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def new_lake(url, monkeypatch):
    """The address of a prefix in a bucket that doesn't exist yet. Until the test ends, clients go to this server."""
    for name in ("S3_ACCESS_KEY_ID", "S3_SECRET_KEY", "AWS_PROFILE", "AWS_SESSION_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    for name, value in environment(url).items():
        monkeypatch.setenv(name, value)
    return f"s3://test-{uuid.uuid4().hex}/lake"


def new_files(url, monkeypatch):
    place = S3Place.parse(new_lake(url, monkeypatch), {})
    return S3Files(open_s3_client({}, url), place)


@contextmanager
def running(folder, port=None):
    """Given the same folder and port again, it comes back with its data."""
    if not _PROGRAM.exists():
        raise NotInstalledError("MinIO")
    address = f"{HOST}:{port or free_port()}"
    command = [_PROGRAM, "server", "--quiet", "--address", address, "--certs-dir", folder / "certs", folder / "data"]

    def ready():
        with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://{address}/minio/health/cluster", None, 5):
            return True

    with process(command, folder, ready, env=os.environ | _SETTINGS | {"HOME": str(folder)}):
        yield f"http://{address}"
