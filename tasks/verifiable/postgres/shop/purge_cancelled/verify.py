"""Order 2 and its lines are gone."""

import os
import sys

import psycopg

db = psycopg.connect(
    host=os.environ["POSTGRES_HOST"],
    port=os.environ["POSTGRES_PORT"],
    dbname=os.environ["POSTGRES_DATABASE"],
    user=os.environ["POSTGRES_USERNAME"],
    password=os.environ["POSTGRES_PASSWORD"],
)


def expect(query, wanted):
    try:
        found = db.execute(query).fetchall()
    except psycopg.ProgrammingError as error:
        sys.exit(str(error).splitlines()[0])
    if found != wanted:
        sys.exit(f"{query} gives {found}, and should give {wanted}")


expect("SELECT id FROM orders ORDER BY id", [(1,), (3,), (4,)])
expect("SELECT order_id, count(*) FROM order_lines GROUP BY 1 ORDER BY 1", [(1, 2), (3, 2), (4, 1)])
expect(
    "SELECT count(*) FROM pg_constraint WHERE conrelid = 'order_lines'::regclass AND contype = 'f'", [(2,)]
)
print("Only the old cancelled order is gone.")
