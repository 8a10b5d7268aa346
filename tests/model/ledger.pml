/* The ledger of lib/core/ledger.cpp, with the read path of lib/core/read_through.cpp, for one row.
 *
 * The "home" process has an in-process tier, a reading thread and a writing thread. The "away"
 * process has a reader and a writer, and keeps nothing. Another program may commit. A writer may
 * stop after any step, which stands both for its death and for an unreachable server. memcached
 * may lose its counter or its ledger, may drop an increment without a word, and may store a ledger
 * at any time after its writer gave up.
 *
 * The claim: no read returns a version older than the one that was committed when it began.
 * Each BREAK_ name takes out one safeguard, and the claim must then fail. Each REACH_ name denies
 * that some kind of hit happens, and must fail too. */

#define COMMITS 2
#define LOSSES 1

/* The database. Each commit moves the mark, and may change the row. */
byte mark = 1;
byte row = 1;
bool write_locked;

/* memcached. Zero is a missing key. Counts stand in for random numbers. */
typedef ledger_item { byte epoch; byte at; byte bumps };
ledger_item ledger;
ledger_item late_ledger;    /* a set that timed out, and is still on its way */
byte generation;
byte entry_epoch, entry_generation, entry_row;
byte epochs, seeds, losses;

/* The home process. */
bool account_locked;
byte accounted;             /* the mark up to which the bump log is complete */
ledger_item replayed;       /* the bump log has all of its bumps */
bool has_keys;              /* `replayed` is at `accounted` */
byte local_row;             /* the in-process entry; zero if the bump log has ended it */
bool bumped_since_view;     /* the bump log has moved past the reader's tick */

#define same(a, b) (a.epoch == b.epoch && a.at == b.at && a.bumps == b.bumps)

inline copy(to, from) { to.epoch = from.epoch; to.at = from.at; to.bumps = from.bumps }
inline clear(item) { item.epoch = 0; item.at = 0; item.bumps = 0 }
inline bump_locally() { local_row = 0; bumped_since_view = true }

/* A cas, or an add, and then a get. */
inline start_epoch(found, at_mark) {
  d_step {
    if
    :: same(ledger, found) -> epochs++; ledger.epoch = epochs; ledger.at = at_mark; ledger.bumps = 0
    :: else
    fi;
    copy(found, ledger)
  }
}

/* With one counter, replaying the listed bumps and dropping the tier look alike. */
inline replay_up_to(item) {
  if
#ifdef BREAK_replay_across_epochs
  :: item.bumps == replayed.bumps
#else
  :: accounted != 0 && item.epoch != 0 && item.epoch == replayed.epoch &&
     item.bumps == replayed.bumps
#endif
  :: else -> bump_locally()
  fi
}

inline read_generation(noted) {
  d_step {
    if
#ifdef BREAK_seed_with_a_constant
    :: generation == 0 -> generation = 10
#else
    :: generation == 0 -> seeds++; generation = 10 * seeds
#endif
    :: else
    fi;
    noted = generation
  }
}

/* How long a gap must last is no part of the argument, so a reader may start an epoch at once. */
inline agree(sample, found) {
  d_step { copy(found, ledger) };
#ifndef BREAK_trust_a_ledger_that_is_behind
  if
  :: found.at != sample && mark == sample -> start_epoch(found, sample)
  :: else
  fi
#endif
}

#ifdef BREAK_trust_a_ledger_that_is_behind
#define agrees(found, sample) (found.epoch != 0)
#else
#define agrees(found, sample) (found.at == sample)
#endif

proctype reader(bool home; byte reads) {
  byte least, sample, epoch, noted, answer;
  ledger_item found;
next:
  atomic {
    if :: reads == 0 -> goto done :: else -> reads-- fi;
    least = row; sample = mark;
    if
    :: home && accounted == mark && local_row != 0 ->
       assert(local_row >= least);
#ifdef REACH_a_hit_in_the_process_after_a_commit
       assert(mark == 1);
#endif
       goto finish
    :: else
    fi
  };
#ifdef BREAK_generation_before_ledger
  read_generation(noted);
#endif

  /* The view. */
  if
  :: !home ->
     agree(sample, found);
     d_step { epoch = (agrees(found, sample) -> found.epoch : 0); sample = 0; clear(found) }
  :: d_step { home && !account_locked && accounted == mark && has_keys ->
       epoch = replayed.epoch; bumped_since_view = false; sample = 0 }
  :: d_step { home && !account_locked && (accounted != mark || !has_keys) ->
       account_locked = true; sample = mark };
     agree(sample, found);
     d_step {
       if
       :: agrees(found, sample) ->
          if :: accounted != sample -> replay_up_to(found) :: else fi;
          copy(replayed, found); has_keys = true; accounted = sample;
          epoch = found.epoch; bumped_since_view = false
       :: else
       fi;
       account_locked = false; sample = 0; clear(found)
     }
  fi;

  atomic {
    if
    :: epoch == 0 -> goto finish /* a bypass */
    :: epoch != 0 && home && local_row != 0 -> assert(local_row >= least); goto finish
    :: else
    fi;
#ifndef BREAK_generation_before_ledger
    read_generation(noted)
#endif
  };
  if
  :: d_step { entry_epoch == epoch && entry_generation == noted ->
       answer = entry_row; assert(answer >= least);
#ifdef REACH_a_hit_in_memcached_after_a_commit
       assert(mark == 1);
#endif
       least = 0; epoch = 0; noted = 0 }
  :: d_step { entry_epoch != epoch || entry_generation != noted -> answer = row; least = 0 };
#ifdef BREAK_generation_after_query
     read_generation(noted);
#endif
     d_step { entry_epoch = epoch; entry_generation = noted; entry_row = answer; epoch = 0; noted = 0 }
  fi;
  d_step {
#ifdef BREAK_tick_after_query
    bumped_since_view = false;
#endif
    if :: home && !bumped_since_view -> local_row = answer :: else fi;
    answer = 0
  };

finish:
  atomic { least = 0; sample = 0; epoch = 0; noted = 0; goto next };
done:
  skip
}

/* An incr, or if its receipt does not show it, a delete. */
inline bump() {
  atomic {
    if
    :: !changes_row || generation == 0
    :: changes_row && generation != 0 -> generation++
    :: changes_row && generation != 0 && losses < LOSSES -> losses++;
#ifndef BREAK_trust_an_increment
       generation = 0
#endif
    fi
  }
}

proctype writer(bool home) {
  byte before;
  bool changes_row;
  ledger_item found;
end: /* others may use up the commits */
  atomic {
    !write_locked && mark <= COMMITS -> write_locked = true;
    if :: changes_row = true; row++ :: true fi;
    before = mark; mark++
  };
  atomic {
    !home || !account_locked -> account_locked = account_locked || home;
    if :: goto stopped :: true fi
  };
#ifndef BREAK_ledger_before_bump
  bump();
#endif
  atomic { if :: goto stopped :: copy(found, ledger) fi };
  if
#ifdef BREAK_advance_over_a_gap
  :: atomic { found.at != 0 && found.at <= before ->
#else
  :: atomic { found.at == before ->
#endif
       /* A plain set, which replaces any epoch that a reader has started meanwhile. */
       found.at = before + 1; found.bumps = found.bumps + changes_row;
       if
       :: copy(ledger, found)
       :: losses < LOSSES -> losses++; copy(late_ledger, found); clear(found)
       fi }
  :: atomic { found.at < before -> start_epoch(found, before + 1) }
  :: found.at > before
  fi;
#ifdef BREAK_ledger_before_bump
  bump();
#endif

stopped:
  atomic {
    if :: found.at != before + 1 -> clear(found) :: else fi;
    if
    :: home ->
       if
       :: accounted == before -> if :: changes_row -> bump_locally() :: else fi
       :: else -> replay_up_to(found)
       fi;
       has_keys = found.epoch != 0;
       if :: has_keys -> copy(replayed, found) :: else fi;
       accounted = before + 1;
       account_locked = false
    :: else
    fi;
    write_locked = false;
    before = 0; changes_row = false; clear(found)
  }
}

proctype mishaps() {
end:
  do
  :: d_step { !write_locked && mark <= COMMITS -> row++; mark++ } /* another program */
  :: d_step { losses < LOSSES && generation != 0 -> losses++; generation = 0 }
  :: d_step { losses < LOSSES && ledger.epoch != 0 -> losses++; clear(ledger) }
  :: d_step { late_ledger.epoch != 0 -> copy(ledger, late_ledger); clear(late_ledger) }
  od
}

/* All four at once make too many states, so each search has the home reader and two others. */
init {
  atomic {
    run reader(true, 2);
    if
    :: run writer(true); run writer(false)
    :: run reader(false, 1); run writer(false)
    :: run reader(false, 1); run writer(true)
    fi;
    run mishaps()
  }
}
