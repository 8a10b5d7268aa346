-- Removes larder's triggers, functions and journal from a PostgreSQL database. It is one statement.

DO $uninstall$
DECLARE
  home text;
  callers_lock_timeout text := pg_catalog.current_setting('lock_timeout');
BEGIN
  PERFORM pg_advisory_xact_lock(1818325604, 2);  -- one installer at a time

  -- Waiting long for one table while holding others could stall or deadlock other programs. So a
  -- busy table makes this let go of them all, and start again.
  PERFORM set_config('lock_timeout', '100ms', true);
  FOR attempt IN 1..150 LOOP
    BEGIN
      FOR home IN
        SELECT pronamespace::regnamespace::text FROM pg_catalog.pg_proc WHERE proname = 'larder_sample'
      LOOP
        EXECUTE format('DROP FUNCTION IF EXISTS %1$s.larder_note_row, %1$s.larder_note_statement CASCADE;
                        DROP FUNCTION IF EXISTS %1$s.larder_append, %1$s.larder_sample, %1$s.larder_compact;
                        DROP TABLE IF EXISTS %1$s.larder_journal', home);
        IF home = 'larder' THEN
          BEGIN
            DROP SCHEMA larder;
          EXCEPTION WHEN dependent_objects_still_exist OR insufficient_privilege THEN
            NULL;  -- It holds something else, or is another role's.
          END;
        END IF;
      END LOOP;
      EXIT;
    EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
      IF attempt = 150 THEN
        RAISE lock_not_available USING
          MESSAGE = 'a transaction kept a table busy for 30 s, so nothing was removed';
      END IF;
    END;
    PERFORM pg_sleep(0.1);
  END LOOP;
  PERFORM set_config('lock_timeout', callers_lock_timeout, true);
END
$uninstall$;
