# shellcheck shell=bash
# Sourced by .ci/run: starts a PostgreSQL of its own, and sets
# WIREFREEZE_TEST_POSTGRES. stop_postgres ends it.

postgres_bin=$(find /usr/lib/postgresql -name initdb -printf '%h\n' | sort -V | tail -1)
postgres_dir=$(mktemp -d)

# PostgreSQL refuses to run as root.
as_postgres() {
  if [ "$(id -u)" = 0 ]; then
    (cd / && runuser -u postgres -- "$@")
  else
    "$@"
  fi
}

stop_postgres() {
  as_postgres "$postgres_bin/pg_ctl" -D "$postgres_dir" -m immediate stop >/dev/null || true
  rm -rf "$postgres_dir"
}

if [ "$(id -u)" = 0 ]; then chown postgres "$postgres_dir"; fi
as_postgres "$postgres_bin/initdb" -D "$postgres_dir" -U test -A trust -E UTF8 >/dev/null
# Only a socket in a private folder, so no port is taken and no other user can connect.
as_postgres "$postgres_bin/pg_ctl" -D "$postgres_dir" -l "$postgres_dir/log" -w \
  -o "-c listen_addresses= -c unix_socket_directories=$postgres_dir -c max_connections=300" start >/dev/null
export WIREFREEZE_TEST_POSTGRES="postgres://test@/postgres?host=$postgres_dir"
