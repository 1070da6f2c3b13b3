"""A MariaDB server that the tests may stop, restrict and fill up. It listens on loopback only."""

import getpass
import os
import shutil
import socket
import subprocess
import time

import sqlalchemy as sa

MARIADBD = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def make_certificate(folder, name, *signing):
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    files = ["-keyout", f"{name}.key", "-out", f"{name}.pem", "-subj", f"/CN={name}"]
    uses = [] if signing else ["-addext", "keyUsage=keyCertSign"]
    command = ["openssl", "req", "-x509", *key, *files, *uses, *signing]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


class Server:
    """Its certificate is for 127.0.0.1, and signed by ca.pem. Its tables share 32 MB."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"mysql+pymysql://root@localhost/ads?unix_socket={folder}/socket"
        self.options = [
            "--no-defaults",
            f"--user={getpass.getuser()}",
            f"--datadir={folder}/data",
            f"--tmpdir={folder}",
            "--innodb-log-file-size=8M",
            "--innodb-file-per-table=0",
            "--innodb-data-file-path=ibdata1:12M:autoextend:max:32M",
        ]
        install = ["mariadb-install-db", *self.options, "--auth-root-authentication-method=normal"]
        subprocess.run([*install, "--skip-test-db"], check=True, capture_output=True)
        signing = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
        make_certificate(folder, "ca")
        make_certificate(folder, "client", *signing)
        make_certificate(folder, "server", *signing, "-addext", "subjectAltName=IP:127.0.0.1")

    def start(self, tls=True):
        listening = [f"--socket={self.folder}/socket", "--bind-address=127.0.0.1"]
        files = {"ca": "ca.pem", "cert": "server.pem", "key": "server.key"}
        encryption = [f"--ssl-{kind}={self.folder}/{name}" for kind, name in files.items()]
        command = [MARIADBD, *self.options, *listening, f"--port={self.port}"]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*command, *(encryption if tls else ["--skip-ssl"])], stdout=log, stderr=log
            )
        while not self._answers():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.05)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def sql(self, *statements):
        engine = sa.create_engine(self.url.replace("/ads?", "/?"), poolclass=sa.NullPool)
        with engine.begin() as connection:
            for statement in statements:
                connection.execute(sa.text(statement))

    def _answers(self):
        try:
            self.sql("SELECT 1")
        except sa.exc.OperationalError:
            return False
        return True
