"""The two teas that are still sold cost a tenth more."""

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


expect("SELECT price::float FROM products ORDER BY id", [(4.4,), (3.85,), (6,), (24,), (8,)])
print("The prices are right.")
