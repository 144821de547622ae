# The whole deployment on one machine; docs/deployment.md says how to start it.
# Ports are on loopback only. No password has a default: put them in .env.
name: tldr-assets

x-app: &app
  build: .
  user: ${TLDR_USER:-1000:1000}
  init: true
  volumes:
    - ${TLDR_PROJECT:?name the folder of the project in .env}:/project
  environment:
    TLDR_ASSETS_LAKE: s3://tldr/lake
    TLDR_ASSETS_STORES__S3_ENDPOINT: http://s3:9000
    TLDR_ASSETS_WAREHOUSE: postgresql://tldr:${POSTGRES_PASSWORD:?}@postgres/tldr
    TLDR_ASSETS_GRAPH: neo4j://neo4j:${NEO4J_PASSWORD:?}@neo4j:7687
    TLDR_ASSETS_STORES__DAGSTER: postgresql://tldr:${POSTGRES_PASSWORD:?}@postgres/dagster
    TLDR_ASSETS_SEARCH__URL: ${OPENSEARCH_PASSWORD:+http://admin:${OPENSEARCH_PASSWORD}@opensearch:9200}
    TLDR_ASSETS_RELEASES__URL: ${MARIADB_PASSWORD:+mysql://tldr:${MARIADB_PASSWORD}@mariadb/tldr}
    AWS_ACCESS_KEY_ID: tldr
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?}
    AWS_EC2_METADATA_DISABLED: "true"
    # Dagster's own programs find the instance that `setup` writes by these two.
    DAGSTER_HOME: /project/data/dagster/postgres
    TLDR_DAGSTER_STORAGE: postgresql+psycopg2://tldr:${POSTGRES_PASSWORD:?}@postgres/dagster

x-dagster: &dagster
  <<: *app
  restart: unless-stopped
  depends_on:
    setup: { condition: service_completed_successfully }

x-server: &server
  restart: unless-stopped

x-patience: &patience
  interval: 5s
  retries: 60

services:
  # Makes the project's files, the bucket and the databases, fetches the model, and names whatever is wrong.
  setup:
    <<: *app
    command: [sh, -c, tldr-assets init && tldr-assets doctor]
    depends_on:
      postgres: { condition: service_healthy }
      s3: { condition: service_healthy }
      neo4j: { condition: service_healthy }
      opensearch: { condition: service_healthy, required: false }
      mariadb: { condition: service_healthy, required: false }

  dagster:
    <<: *dagster
    command: [dagster-webserver, -m, tldr_assets.definitions, --host, 0.0.0.0, --port, "3000"]
    ports: ["127.0.0.1:3000:3000"]

  daemon:
    <<: *dagster
    command: [dagster-daemon, run, -m, tldr_assets.definitions]

  postgres:
    <<: *server
    image: postgres:15
    environment:
      POSTGRES_USER: tldr
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    ports: ["127.0.0.1:5432:5432"]
    healthcheck: { <<: *patience, test: [CMD, pg_isready, -h, 127.0.0.1, -U, tldr] }

  s3:
    <<: *server
    image: quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z
    command: [server, /data, --console-address, ":9001"]
    environment:
      MINIO_ROOT_USER: tldr
      MINIO_ROOT_PASSWORD: ${S3_SECRET_KEY:?}
      MINIO_UPDATE: "off"
    volumes: ["s3:/data"]
    ports: ["127.0.0.1:9000:9000", "127.0.0.1:9001:9001"]
    healthcheck: { <<: *patience, test: [CMD, mc, ready, local] }

  neo4j:
    <<: *server
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes: ["neo4j:/data"]
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    healthcheck: { <<: *patience, test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/7687"] }

  # These two start only with their profile, and refuse to without a password.
  opensearch:
    <<: *server
    profiles: [opensearch]
    image: opensearchproject/opensearch:2.19.1
    environment:
      discovery.type: single-node
      plugins.security.ssl.http.enabled: "false"
      OPENSEARCH_INITIAL_ADMIN_PASSWORD: ${OPENSEARCH_PASSWORD:-}
    volumes: ["opensearch:/usr/share/opensearch/data"]
    ports: ["127.0.0.1:9200:9200"]
    healthcheck:
      <<: *patience
      test: [CMD-SHELL, 'curl -sf -u "admin:$$OPENSEARCH_INITIAL_ADMIN_PASSWORD" http://127.0.0.1:9200']

  mariadb:
    <<: *server
    profiles: [mariadb]
    image: mariadb:10.11
    environment:
      MARIADB_DATABASE: tldr
      MARIADB_USER: tldr
      MARIADB_PASSWORD: ${MARIADB_PASSWORD:-}
      MARIADB_ROOT_PASSWORD: ${MARIADB_PASSWORD:-}
    volumes: ["mariadb:/var/lib/mysql"]
    ports: ["127.0.0.1:3306:3306"]
    healthcheck: { <<: *patience, test: [CMD, healthcheck.sh, --connect, --innodb_initialized] }

volumes:
  postgres:
  s3:
  neo4j:
  opensearch:
  mariadb:
