// `fit` on busy clusters, against what Slurm then does with the job.
// QUEUE_SITES, QUEUE_QUESTIONS and QUEUE_SEED choose where, how much and what. QUEUE_KEEP=FILE saves the wrong answers.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';
import { judgeFit } from '../support/fit_judge.mjs';
import { withLab } from '../support/lab.mjs';
import { campus, randomSite } from '../support/sites.mjs';

// Some seeds make up a site so full that hardly a job starts, which judges nothing. These do not.
const usualSeeds = { campus: 1, capped: 1, qos: 25, tiers: 26 };
const questions = Number(process.env.QUEUE_QUESTIONS ?? 24);
const sites = {
  campus: () => campus(),
  capped: () => campus('bf_window=1440,bf_max_job_user=3'),
  qos: (seed) => randomSite(seed, 'qos'),
  tiers: (seed) => randomSite(seed + 100, 'partition_prio'),
};

const summaryOf = ({ user, flags, answer, outcome }) =>
  `${user}: ${flags.join(' ')}: ${JSON.stringify(answer.options[0]?.notes ?? answer.rejected[0])}; Slurm: ${JSON.stringify(outcome)}`;

/** A short run may have one, since a pass of backfill can fall between our look and the submission. */
const allowed = (share, total) => Math.max(1, Math.floor(share * total));

for (const name of (process.env.QUEUE_SITES ?? 'campus').split(',')) {
  const seed = Number(process.env.QUEUE_SEED ?? usualSeeds[name]);
  const site = sites[name](seed);
  withLab(`fit on the site "${name}"`, site.options, (lab) =>
    it('knows which jobs start at once, and when the others will', async (t) => {
      const tally = await judgeFit(lab, site, seed, questions);
      const { asked, yeses, started, byPreempting, planned, falseYeses, missed, offEstimates } = tally;
      for (const entry of [...falseYeses, ...missed, ...offEstimates]) t.diagnostic(summaryOf(entry));
      t.diagnostic(
        `${name}, seed ${seed}: ${asked} questions; ${falseYeses.length} of ${yeses} yeses false; ` +
          `${missed.length} of ${started} starts missed (${byPreempting} preempted); ` +
          `${planned - offEstimates.length} of ${planned} estimates within an hour`,
      );
      if (process.env.QUEUE_KEEP)
        fs.appendFileSync(process.env.QUEUE_KEEP, `${JSON.stringify({ name, seed, ...tally })}\n`);

      assert.ok(started > asked / 6 && started < asked, 'both outcomes must occur');
      assert.ok(falseYeses.length <= allowed(0.02, yeses), 'too many false yeses');
      assert.ok(missed.length <= allowed(0.02, started), 'too many missed starts');
      assert.ok(offEstimates.length <= allowed(0.15, planned), 'too many estimates are off');
    }),
  );
}
