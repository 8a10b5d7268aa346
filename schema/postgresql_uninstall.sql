-- Removes all that postgresql_install.sql added.
DROP SCHEMA IF EXISTS larder CASCADE;
