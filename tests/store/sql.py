import sqlite3
from contextlib import closing

from zsvmr.store.catalogue import NAME


def run_sql(store, statement):
    with closing(sqlite3.connect(store / NAME)) as database, database:
        return database.execute(statement).fetchall()
