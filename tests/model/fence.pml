/* The fence and the journal of lib/core/fence.cpp and lib/core/journal_watch.cpp, for one table
 * under one schema.
 *
 * Two writers and two readers share memcached. A writer may die at any step or fail to reach
 * memcached, another program may commit, and memcached may lose the counter or drop an increment.
 * There is no clock: a reader samples the journal when it likes, where the library does so at
 * least every 100 ms.
 *
 * The claim: a read shows every commit whose bump memcached confirmed, and every other commit that
 * came before the reader's last sample. Each BREAK_ name takes out one safeguard, and the claim
 * must then fail. Each REACH_ name denies that hits happen, and must fail too. */

#define COMMITS 2
#define LOSSES 1

/* PostgreSQL. */
byte row = 1;
byte fence; /* how many writers hold it */
byte sum;   /* of the journal's rows that this cache has not signed */

/* memcached. Zero is a missing key. A count stands in for random seeds. */
byte generation, seeds, losses;
byte entry_generation, entry_sum, entry_row;

byte commits;   /* begun */
byte announced; /* the row as of the last commit whose bump was confirmed */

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

proctype reader(byte reads) {
  byte own_sum, sampled_row, least, noted, answer;
  bool unfenced;
  do
  :: reads == 0 -> break
  :: atomic {
       reads > 0 -> reads--;
       if :: own_sum = sum; sampled_row = row :: true fi;
       least = (announced > sampled_row -> announced : sampled_row)
     };
#ifdef BREAK_probe_before_generation
     unfenced = fence == 0;
#endif
     read_generation(noted);
     if
#ifdef BREAK_ignore_the_journal
     :: d_step { entry_generation == noted ->
#else
     :: d_step { entry_generation == noted && entry_sum >= own_sum ->
#endif
          assert(entry_row >= least);
#ifdef REACH_a_hit_after_a_commit
          assert(announced == 0);
#endif
          least = 0; noted = 0 }
     :: else ->
#if defined(BREAK_store_without_a_probe)
        unfenced = true;
#elif !defined(BREAK_probe_before_generation) && !defined(BREAK_probe_after_query)
        unfenced = fence == 0;
#endif
        d_step { answer = row; least = 0 };
#ifdef BREAK_probe_after_query
        unfenced = fence == 0;
#endif
        d_step {
          if
          :: unfenced -> entry_generation = noted; entry_sum = own_sum; entry_row = answer;
#ifdef BREAK_sum_after_query
             entry_sum = sum
#endif
          :: else
          fi;
          noted = 0; answer = 0; unfenced = false
        }
     fi
  od
}

/* An incr, or if its receipt does not show it, a delete. With no answer, it may yet have landed. */
inline bump() {
  atomic {
    if
    :: generation != 0 -> generation++; confirmed = true
    :: generation == 0 -> confirmed = true
    :: generation != 0 && losses < LOSSES -> losses++; confirmed = true;
#ifndef BREAK_trust_an_increment
       generation = 0
#endif
    :: generation != 0 -> generation++
    :: true
    fi
  }
}

proctype writer() {
  bool confirmed;
end: /* others may use up the commits */
  d_step { commits < COMMITS -> commits++; fence++ };
#ifdef BREAK_commit_before_bump
  confirmed = true;
#else
  bump();
#endif
  atomic {
    if
    :: true /* it dies, and the server rolls back */
    :: row++;
       if
       :: confirmed -> announced = row
#ifdef BREAK_sign_an_unconfirmed_bump
       :: else
#else
       :: else -> sum++
#endif
       fi
    fi;
    fence--; confirmed = false
  };
#ifdef BREAK_commit_before_bump
  bump()
#endif
}

proctype mishaps() {
end:
  do
  :: d_step { commits < COMMITS -> commits++; row++; sum++ } /* another program */
  :: d_step { losses < LOSSES && generation != 0 -> losses++; generation = 0 }
  od
}

init {
  atomic { run reader(2); run reader(1); run writer(); run writer(); run mishaps() }
}
