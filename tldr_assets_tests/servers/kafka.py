"""Apache Kafka from Maven Central: one process that is both broker and controller."""

import secrets
import subprocess
from contextlib import ExitStack, contextmanager

from tldr_assets_tests.servers import HOST, INSTALLED, NotInstalledError, free_port, listens, maven_install, process

_JARS = INSTALLED / "kafka" / "jars"
_JAVA = ["java", "-Xmx400m", "-XX:+UseSerialGC", "-cp", f"{_JARS}/*"]
_QUICK_START = "-XX:TieredStopAtLevel=1"
_LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required"

_SETTINGS = """
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@{host}:{controller}
controller.listener.names=CONTROLLER
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
listeners=PLAINTEXT://{host}:{port},SASL_SSL://{host}:{secure},CONTROLLER://{host}:{controller}
advertised.listeners=PLAINTEXT://{host}:{port},SASL_SSL://{host}:{secure}
log.dirs={folder}/data
log.cleaner.enable=false
log.index.size.max.bytes=65536
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
broker.heartbeat.interval.ms=300
broker.session.timeout.ms=3000
controlled.shutdown.enable=false
ssl.keystore.type=PEM
ssl.keystore.location={folder}/broker.pem
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config={login} user_desk="{password}";
"""


def install():
    if not _JARS.exists():
        maven_install(_JARS.parent, "org.apache.kafka:kafka_2.13:4.0.0")


class Broker(str):
    """Its plain address. At `secure` it wants TLS under `ca_file`, and the login `desk` with `password`."""

    def __new__(cls, folder, optimised):
        port = free_port()
        self = super().__new__(cls, f"{HOST}:{port}")
        self._folder, self._port, self._running = folder, port, ExitStack()
        self._java = _JAVA if optimised else [*_JAVA, _QUICK_START]
        self.password, self.ca_file = secrets.token_hex(8), folder / "ca.pem"
        ports = {"port": port, "secure": free_port(), "controller": free_port()}
        self.secure = f"{HOST}:{ports['secure']}"
        settings = _SETTINGS.format(host=HOST, folder=folder, login=_LOGIN, password=self.password, **ports)
        (folder / "server.properties").write_text(settings)
        _issue_certificate(folder)
        storage = ["kafka.tools.StorageTool", "format", "-t", "dGxkci1hc3NldHMtdGVzdA", "-c", "server.properties"]
        subprocess.run([*_JAVA, _QUICK_START, *storage], cwd=folder, check=True, capture_output=True)
        return self

    def start(self):
        command = [*self._java, "kafka.Kafka", "server.properties"]
        self._process = self._running.enter_context(process(command, self._folder, lambda: listens(self._port)))

    def kill(self):
        self._process.kill()
        self._running.close()

    def topic(self, partitions=3):
        """The name of a new one."""
        from confluent_kafka.admin import AdminClient, NewTopic

        name, admin = f"topic-{secrets.token_hex(4)}", AdminClient({"bootstrap.servers": str(self), "log_level": 0})
        admin.create_topics([NewTopic(name, partitions)], request_timeout=120)[name].result()
        while (found := admin.list_topics(name, 60).topics[name]).error or not found.partitions:
            pass
        return name


@contextmanager
def running(folder, *, optimised=False):
    if not _JARS.exists():
        raise NotInstalledError
    broker = Broker(folder, optimised)
    broker.start()
    try:
        yield broker
    finally:
        broker.kill()


def _issue_certificate(folder):
    import trustme
    from cryptography.hazmat.primitives import serialization as keys

    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    issued = authority.issue_cert(HOST)
    key = keys.load_pem_private_key(issued.private_key_pem.bytes(), None)
    in_pkcs8 = key.private_bytes(keys.Encoding.PEM, keys.PrivateFormat.PKCS8, keys.NoEncryption())  # as Java wants
    (folder / "broker.pem").write_bytes(in_pkcs8 + issued.cert_chain_pems[0].bytes())
