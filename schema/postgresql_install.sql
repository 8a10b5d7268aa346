-- Prepares a PostgreSQL database for larder: a journal of writes, and two triggers on each table
-- that the current role owns. It is one statement. Run it again after adding tables or partitions.

DO $install$
DECLARE
  -- The schema "larder", or the current one for a role that may not create schemas.
  home text;
  missing record;
  added boolean;
  callers_lock_timeout text := pg_catalog.current_setting('lock_timeout');

  -- A larder connection sets larder.writer for one transaction: 16 digits that name its cache, then
  -- one character for each row that it still wants to be told of. For other programs it is unset.
  objects text := $objects$

    -- Each row says that `writer` wrote table `relid`, `n` times. The relid 0 stands for all tables,
    -- and 1 for a random token. Unlogged, so that it costs no log and is not replicated: after a
    -- crash or a failover the token is gone with the rest, and every cache starts afresh.
    CREATE UNLOGGED TABLE {home}.larder_journal (
      relid oid NOT NULL,
      writer text COLLATE "C",
      n bigint NOT NULL DEFAULT 1,
      latest timestamptz NOT NULL DEFAULT now()
    ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);

    -- Merges rows. No sum of others' writes ever falls: past a table's 16 latest writers, rows only
    -- lose their signature.
    CREATE FUNCTION {home}.larder_compact() RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    BEGIN
      -- At a stricter level the delete could make the caller's transaction fail.
      IF current_setting('transaction_isolation') <> 'read committed' THEN RETURN; END IF;
      IF NOT pg_try_advisory_xact_lock(1818325604, 1) THEN RETURN; END IF;
      WITH old AS (DELETE FROM {home}.larder_journal RETURNING *),
      merged AS (
        SELECT relid, writer, sum(n) AS n, max(latest) AS latest,
               row_number() OVER (PARTITION BY relid ORDER BY max(latest) DESC) AS place
        FROM old GROUP BY relid, writer)
      INSERT INTO {home}.larder_journal
      SELECT relid, CASE WHEN place <= 16 THEN writer END, sum(n), max(latest) FROM merged
      WHERE relid <= 1 OR EXISTS (SELECT FROM pg_class WHERE oid = relid)
      GROUP BY 1, 2;
    END $$;

    -- For each table: how often others than `signature` have written it, and its rows here.
    CREATE FUNCTION {home}.larder_sample(signature text)
    RETURNS TABLE (larder_table oid, writes numeric, journal_rows bigint)
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    DECLARE
      survivors bigint := 0;
    BEGIN
      IF NOT EXISTS (SELECT FROM {home}.larder_journal WHERE relid = 1) THEN
        INSERT INTO {home}.larder_journal (relid, n)
        VALUES (1, 1 + (uuid_hash_extended(gen_random_uuid(), 0) & 281474976710655));
      END IF;
      -- A prepared transaction outlives a crash, and its rows here do not. So the token changes
      -- whenever one that is older than it ends.
      IF current_setting('max_prepared_transactions') <> '0' THEN
        SELECT count(*) INTO survivors FROM pg_prepared_xacts WHERE database = current_database()
          AND prepared < (SELECT max(latest) FROM {home}.larder_journal WHERE relid = 1);
      END IF;
      RETURN QUERY
      SELECT relid, coalesce(sum(n) FILTER (WHERE writer IS DISTINCT FROM signature), 0)
                      + CASE relid WHEN 1 THEN survivors ELSE 0 END, count(*)
      FROM {home}.larder_journal GROUP BY relid;
    END $$;

    -- Makes every cache take this transaction for another program's write to these tables.
    CREATE FUNCTION {home}.larder_append(relids oid[]) RETURNS void
    LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
      INSERT INTO {home}.larder_journal (relid)
      SELECT DISTINCT relid FROM unnest(relids) AS relid WHERE relid <> 1
    $$;

    CREATE FUNCTION {home}.larder_note_statement() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    DECLARE
      setting text := current_setting('larder.writer', true);
    BEGIN
      INSERT INTO {home}.larder_journal (relid, writer)
      VALUES (TG_RELID, nullif(nullif(left(setting, 16), ''), '0000000000000000'));
      IF length(setting) = 16 OR (setting <> '' AND TG_OP = 'TRUNCATE') THEN
        RAISE INFO USING ERRCODE = 'LD002', MESSAGE = TG_RELID;
      END IF;
      -- About one transaction in a thousand compacts, so the journal stays small with no reader.
      IF pg_current_xact_id()::text::numeric % 1021 = 0
         AND current_setting('larder.compacted', true) IS DISTINCT FROM 'yes' THEN
        PERFORM set_config('larder.compacted', 'yes', true);
        BEGIN
          PERFORM {home}.larder_compact();
        EXCEPTION WHEN OTHERS THEN
          NULL;
        END;
      END IF;
      RETURN NULL;
    END $$;

    -- Tells a larder connection the old and new values of a row that it wrote. It runs with the
    -- writer's rights, and shows nothing that the writer could not select.
    CREATE FUNCTION {home}.larder_note_row() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
      IF pg_catalog.has_table_privilege(TG_RELID, 'SELECT')
         AND NOT pg_catalog.row_security_active(TG_RELID)
         AND pg_catalog.pg_client_encoding() = pg_catalog.getdatabaseencoding()
         AND coalesce(greatest(pg_catalog.pg_column_size(OLD), pg_catalog.pg_column_size(NEW)), 0)
             < 1048576 THEN
        RAISE INFO USING ERRCODE = 'LD001', MESSAGE = TG_RELID,
          DETAIL = coalesce(OLD::pg_catalog.text, ''), HINT = coalesce(NEW::pg_catalog.text, '');
      ELSE
        RAISE INFO USING ERRCODE = 'LD002', MESSAGE = TG_RELID;
      END IF;
      RETURN NULL;
    END $$;

    GRANT EXECUTE ON FUNCTION {home}.larder_compact, {home}.larder_sample, {home}.larder_append,
      {home}.larder_note_statement, {home}.larder_note_row TO PUBLIC;
  $objects$;

  statement_trigger text := $trigger$
    CREATE OR REPLACE TRIGGER larder_statement AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON %1$s
    FOR EACH STATEMENT EXECUTE FUNCTION %2$s.larder_note_statement();
    ALTER TABLE %1$s ENABLE ALWAYS TRIGGER larder_statement
  $trigger$;

  -- The condition counts the rows down, so a large write queues only its first few.
  row_trigger text := $trigger$
    CREATE OR REPLACE TRIGGER larder_row AFTER INSERT OR UPDATE OR DELETE ON %1$s FOR EACH ROW
    WHEN (CASE WHEN length(current_setting('larder.writer', true)) > 16
          THEN set_config('larder.writer', left(current_setting('larder.writer'), -1), true) <> ''
          END)
    EXECUTE FUNCTION %2$s.larder_note_row();
    ALTER TABLE %1$s ENABLE ALWAYS TRIGGER larder_row
  $trigger$;
BEGIN
  PERFORM pg_advisory_xact_lock(1818325604, 2);  -- one installer at a time

  SELECT pronamespace::regnamespace::text INTO home FROM pg_catalog.pg_proc
  WHERE proname = 'larder_sample'
    AND pronamespace::regnamespace::text IN ('larder', quote_ident(current_schema()))
  ORDER BY pronamespace::regnamespace::text <> 'larder' LIMIT 1;

  IF home IS NULL THEN
    IF to_regnamespace('larder') IS NULL AND has_database_privilege(current_database(), 'CREATE') THEN
      CREATE SCHEMA larder;
    END IF;
    IF has_schema_privilege(to_regnamespace('larder'), 'CREATE') THEN
      home := 'larder';
      GRANT USAGE ON SCHEMA larder TO PUBLIC;
    ELSIF has_schema_privilege(current_schema(), 'CREATE') THEN
      home := quote_ident(current_schema());
    ELSE
      RAISE insufficient_privilege USING
        MESSAGE = format('%I may not create anything, so larder has no place for its journal', current_user),
        HINT = format('As the owner of the database, run: CREATE SCHEMA larder AUTHORIZATION %I', current_user);
    END IF;
    EXECUTE replace(objects, '{home}', home);
  END IF;

  -- Waiting long for one table while holding others could stall or deadlock other programs. So a
  -- busy table makes this let go of them all, and start again.
  PERFORM set_config('lock_timeout', '100ms', true);
  FOR attempt IN 1..150 LOOP
    BEGIN
      added := false;
      FOR missing IN
        SELECT c.oid::regclass AS target, wanted.definition
        FROM pg_catalog.pg_class c
        JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        -- A row trigger on a partitioned table would be copied to its partitions, and then clash
        -- with that of a table being attached.
        JOIN (VALUES ('larder_statement', statement_trigger, 'r'), ('larder_row', row_trigger, 'r'),
                     ('larder_statement', statement_trigger, 'p'))
          AS wanted (name, definition, kind) ON wanted.kind = c.relkind::text
        WHERE c.relpersistence <> 't' AND c.relname <> 'larder_journal'
          AND n.nspname NOT IN ('pg_catalog', 'information_schema')
          AND pg_has_role(c.relowner, 'USAGE') AND has_schema_privilege(n.oid, 'USAGE')
          AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend
                          WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
          AND NOT EXISTS (SELECT FROM pg_catalog.pg_trigger
                          WHERE tgrelid = c.oid AND tgname = wanted.name AND tgenabled = 'A')
        ORDER BY c.oid
      LOOP
        EXECUTE format(missing.definition, missing.target, home);
        added := true;
      END LOOP;
      IF added THEN EXECUTE format('SELECT %s.larder_append(''{0}'')', home); END IF;
      EXIT;
    EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
      IF attempt = 150 THEN
        RAISE lock_not_available USING
          MESSAGE = format('a transaction kept %s busy for 30 s, so nothing was installed', missing.target);
      END IF;
    END;
    PERFORM pg_sleep(0.1);
  END LOOP;
  PERFORM set_config('lock_timeout', callers_lock_timeout, true);
END
$install$;
