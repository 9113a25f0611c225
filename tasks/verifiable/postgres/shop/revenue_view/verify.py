"""The view has the right sums, also after a change that is then rolled back."""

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


revenue = "SELECT kind, revenue::float FROM revenue_by_kind ORDER BY kind"
expect(revenue, [("tea", 16), ("ware", 56)])
db.execute("UPDATE orders SET status = 'shipped' WHERE id = 4")
expect(revenue, [("tea", 16), ("ware", 104)])
db.rollback()
print("The view is right, and follows the tables.")
