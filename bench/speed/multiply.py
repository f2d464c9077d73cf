"""Copies the entities that `retentio-speed fill` has made, row for row, until the store has as many as are wanted.

That takes minutes where storing each episode would take hours. On PostgreSQL it needs psql, and drops the HNSW index.
"""

import argparse
import hashlib
import sqlite3
import subprocess

# Each table's columns after `scope`. Those with a star hold the entity's name.
TABLES = {
    "entities": "tenant *entity version history last_seq created_at updated_at body",
    "episodes": "seq id external_id session time expires_at hidden quarantined version *body",
    "vectors": "seq hash tenant model version vector",
    "assertions": "id episode *subject predicate *body",
    "facts": "*subject predicate version *body",
}


def scope_key(entity: str) -> str:
    parts = (len(part).to_bytes(8, "little") + part for part in (b"default", entity.encode()))
    return hashlib.sha256(b"".join(parts)).hexdigest()[:32]


def statements(filled: int, wanted: int, is_postgres: bool) -> list[str]:
    def blob(entity: str) -> str:
        return f"'\\x{scope_key(entity)}'::bytea" if is_postgres else f"x'{scope_key(entity)}'"

    # The first entity is not copied, since its name is a common word.
    pairs = [(f"bench-{1 + number % (filled - 1)}", f"bench-{number}") for number in range(filled, wanted)]
    rows = ", ".join(f"({blob(old)}, {blob(new)}, '{old}', '{new}')" for old, new in pairs)
    kind = "bytea" if is_postgres else "BLOB"
    script = ["DROP INDEX vectors_by_sketch"] if is_postgres else ["PRAGMA cache_size = -2000000"]
    script += [f"CREATE TEMP TABLE copies (source {kind}, target {kind}, was text, name text)"]
    script += [f"INSERT INTO copies VALUES {rows}"]
    for table, listed in TABLES.items():
        columns = listed.split() + (["sketch"] if is_postgres and table == "vectors" else [])
        names = ", ".join(column.lstrip("*") for column in columns)
        values = ", ".join(f"replace({it[1:]}, was, name)" if it[0] == "*" else it for it in columns)
        # In the order of `seq`, each entity's rows lie scattered among the others', as they would in use.
        order = "ORDER BY seq / 10, target" if "seq" in columns else ""
        source = f"FROM copies JOIN {table} ON scope = source {order}"
        script.append(f"INSERT INTO {table} (scope, {names}) SELECT target, {values} {source}")
    return script + (["ANALYZE"] if is_postgres else [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", help="a SQLite file, or the postgres:// address of a scratch database")
    parser.add_argument("--filled", type=int, default=100, help="how many entities it has")
    parser.add_argument("--wanted", type=int, default=10_000)
    options = parser.parse_args()
    is_postgres = options.store.startswith("postgres")
    script = ";\n".join(statements(options.filled, options.wanted, is_postgres)) + ";\n"
    if is_postgres:
        command = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-d", options.store]
        subprocess.run(command, input=f"SET search_path = retentio; {script}", text=True, check=True)
    else:
        connection = sqlite3.connect(options.store)
        connection.executescript(script)
        connection.close()


if __name__ == "__main__":
    main()
