-- The tables of the short examples, for SQLite.

CREATE TABLE users (
  id   INTEGER PRIMARY KEY,
  name TEXT NOT NULL
);

CREATE TABLE posts (
  id      INTEGER PRIMARY KEY,
  user_id INTEGER NOT NULL REFERENCES users,
  slug    TEXT NOT NULL UNIQUE,
  likes   INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX posts_by_user ON posts (user_id);

INSERT INTO users (name) VALUES ('ann'), ('bob');
INSERT INTO posts (user_id, slug, likes) VALUES (1, 'hello', 10), (1, 'again', 20), (2, 'hi', 30);
