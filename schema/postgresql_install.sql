-- Prepares a PostgreSQL database for larder.
CREATE SCHEMA IF NOT EXISTS larder;
