"""Real servers on loopback, and a relay that can drop a connection midway."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from urllib.parse import quote

import pymysql
import pytest
from adbc_driver_postgresql import dbapi
from pyarrow import fs
from tests.servers.support import PASSWORD

PATIENCE = 60  # seconds
PLACES = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
# No client may look for credentials or updates beyond this machine.
LOCAL = {"AWS_EC2_METADATA_DISABLED": "true", "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}


def program(name):
    return shutil.which(name, path=os.pathsep.join(PLACES)) or pytest.fail(f"Install {name}.")


@contextmanager
def scratch():
    """A folder, a free port and a user to run as, since the databases refuse to be root."""
    user = "nobody" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)  # noqa: PTH101
        yield port, {"cwd": folder, "user": user, "stdout": subprocess.DEVNULL}


@contextmanager
def serving(command, probe, stop=signal.SIGTERM, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while True:
                with suppress(Exception):
                    probe()
                    break
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield
        finally:
            server.send_signal(stop)


@pytest.fixture(scope="module")
def postgres():
    with scratch() as (port, options):
        Path(options["cwd"], "password").write_text(PASSWORD)
        init = "-D data -U app --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync"
        subprocess.run([program("initdb"), *init.split()], check=True, **options)
        url = f"postgresql://app:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/postgres"
        flags = f"-D data -F -h 127.0.0.1 -p {port} -k {options['cwd']}".split()
        command, stop = [program("postgres"), *flags], signal.SIGINT  # which waits for no client
        with serving(command, lambda: dbapi.connect(url).close(), stop, **options):
            yield url


@pytest.fixture(scope="module")
def mysql():
    with scratch() as (port, options):
        data = "--no-defaults", f"--datadir={options['cwd']}/data"
        subprocess.run(
            [program("mariadb-install-db"), *data, "--skip-test-db"], check=True, **options
        )
        login = f"grant all on *.* to app@'127.0.0.1' identified by '{PASSWORD}';"
        (init := Path(options["cwd"], "init.sql")).write_text(f"create database web;\n{login}")
        flags = f"--bind-address=127.0.0.1 --port={port} --socket=socket --init-file={init}"
        flags += " --skip-name-resolve"

        def probe():
            pymysql.connect(host="127.0.0.1", port=port, user="app", password=PASSWORD).close()

        with serving([program("mariadbd"), *data, *flags.split()], probe, **options):
            yield f"mysql://app:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/web"


@pytest.fixture(scope="module")
def s3():
    """With the bucket `data`, and its credentials in the environment."""
    with scratch() as (port, options), pytest.MonkeyPatch.context() as patch:
        names = "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY MINIO_ROOT_USER MINIO_ROOT_PASSWORD"
        variables = dict(zip(names.split(), ["app", PASSWORD] * 2, strict=True)) | LOCAL
        for name, value in (variables | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}"}).items():
            patch.setenv(name, value)
        store = fs.S3FileSystem(
            endpoint_override=f"127.0.0.1:{port}", scheme="http", allow_bucket_creation=True
        )
        command = [program("minio"), "server", "data", "--address", f"127.0.0.1:{port}"]
        with serving(command, lambda: store.create_dir("data"), **options | {"user": None}):
            yield store


@pytest.fixture
def relay():
    """Gives a port that leads to another, until a connection has carried so many bytes one way."""
    listener = socket.create_server(("127.0.0.1", 0))

    def carry(source, target, most):
        with suppress(OSError):
            while (data := source.recv(65536)) and (most := most - len(data)) > 0:
                target.sendall(data)
        for end in (source, target):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def accept(port, most):
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for pair in (ends, ends[::-1]):
                    Thread(target=carry, args=(*pair, most), daemon=True).start()

    def start(port, most):
        Thread(target=accept, args=(port, most), daemon=True).start()
        return listener.getsockname()[1]

    with listener:
        yield start
