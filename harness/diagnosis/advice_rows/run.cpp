// The run itself, and the SM's process and log under `qualify`.
#include "harness/diagnosis/advice_rows/rows.h"

namespace ibconform {

const std::vector<Advice> run_advice = {
    {.checks = "run.connect",
     .why = "Nothing can be checked without an answer from the SA.",
     .remedy = "Look at the port with `ibstat` and at the SM with `sminfo`. Choose another port "
               "with `-C` and `-P`."},
    {.checks = "run.master",
     .sentence = "The master is {object}, not {expected}",
     .why = "After a handover that did not happen, the next step would stop the live master.",
     .remedy =
         "Do not stop this master. See with `saquery -s` that the other SM is running. Give "
         "that one the higher `sm_priority` in opensm.conf, and send both SIGHUP. NVIDIA's "
         "master raises its own to `master_sm_priority`, by default 14, so there it takes 15.",
     .again = "ibconform run --expect-master NODE"},
    {.checks = "run.undo",
     .why = "What a run leaves at the SA takes up room there until it is removed.",
     .remedy = "Run `ibconform cleanup` on this host once the SA answers."},
    {.checks = "run.complete",
     .why = "A run that stopped early says nothing about the checks that it did not reach.",
     .remedy = "Look at the SM with `sminfo` and in its log, then run again."},
    {.checks = "run.replay",
     .why = "A bundle can answer only what was asked when it was made.",
     .remedy = "Make a new bundle with this version and these flags, or leave the skipped checks "
               "out with `--filter`.",
     .again = "ibconform run --replay BUNDLE"},
    {.checks = "run.require",
     .why = "A check that is required must not go unnoticed when it does not run.",
     .remedy = "Widen `--filter`, or take the check out of `--require`."},
    {.checks = "run.forgiven",
     .why = "An SA that is wrong only now and then looks like a fabric that changes.",
     .remedy = "Run again when the fabric is quiet, with `--wait-ready 300`."},
    {.checks = "run.*", .again = "ibconform run"},
    {.checks = "*",
     .symptoms = "table refused",
     .sentence = "The SA refuses {request} with {actual}",
     .remedy = "Look in the SM's log for why it refused. Many checks rest on that table, so mend "
               "this first."},
    {.checks = "*",
     .symptoms = "malformed reply",
     .sentence = "A reply of the SA is malformed: expected {expected}, got {actual}",
     .remedy = report_the_bug},
    {.checks = "rehearse.configuration",
     .symptoms = "options for another SM",
     .sentence = "{object}: {actual}",
     .why = "Upstream OpenSM passes over the options and engines of NVIDIA's SM, so the twin does "
            "not show what that SM would do.",
     .remedy = "The file may well be sound. Rehearse it with the SM that it is for, by naming that "
               "program with `--opensm`."},
    {.checks = "rehearse.configuration",
     .sentence = "The candidate does not follow {object}: {actual}",
     .why = "OpenSM passes over what it cannot read in its files, and starts all the same.",
     .remedy = "Correct the file and line that are named. `--keep DIR` saves the SM's log.",
     .again = "ibconform rehearse RECORD --opensm-config FILE --partitions FILE --filter {case}"},
    {.checks = "rehearse.engines",
     .sentence = "{object}: {actual}",
     .why = "An engine that falls back, leaves out routes or can deadlock is no better choice.",
     .remedy = "Try `--engines all`, and a longer `--engine-timeout` for one that ran out of time. "
               "`--keep DIR` saves each SM's log.",
     .again = "ibconform rehearse RECORD --engines all -v"},
    {.checks = "failure.routes",
     .symptoms = "no SM is left",
     .remedy = "Run a standby SM on a host that has another way into the fabric."},
    {.checks = "failure.routes",
     .symptoms = "new credit loop",
     .remedy = "Rank the engines with `--engines all`, and give the files of the best to "
               "`--lose each`."},
    {.checks = "failure.routes",
     .sentence = "With the loss of {object}, {actual}",
     .why = "Sooner or later a switch or a cable fails, and the hosts that are left must still "
            "reach each other.",
     .remedy = "Put the failure's `event` from the JSON report in a drill, and play it with "
               "`--keep DIR`, which saves the SM's log.",
     .again = "ibconform rehearse RECORD --lose each -v"},
    {.checks = "failure.intent",
     .sentence = "With the loss of {object}, {request} does not hold: {actual}",
     .why = "One failure takes away something that the site means to have.",
     .remedy = "Cable a second way for those hosts or that traffic. If the loss is one that you "
               "accept, leave that rule out of the intent that you give to `--lose each`.",
     .again = "ibconform rehearse RECORD --lose each --intent FILE -v"},

    // The SM's process and log, under `qualify`.
    {.checks = "qualify.starts",
     .sentence = "The subnet does not come up under {object}: {actual}",
     .why = "An SM that cannot bring a subnet up leaves every port of it inactive."},
    {.checks = "qualify.survives",
     .sentence = "{object} died or fell silent during the checks: {actual}",
     .why = "A request that kills or hangs the SM can come from any host."},
    {.checks = "qualify.ends",
     .sentence = "{object} does not end cleanly on SIGTERM: {actual}",
     .why = "An SM that crashes or hangs on its way out holds up every restart and upgrade."},
    {.checks = "qualify.routing",
     .sentence = "{object} was told to route with {expected}, and routed with {actual}",
     .why = "OpenSM falls back to minhop without a word on the console, and may then deadlock."},
    {.checks = "qualify.configuration",
     .sentence = "{object} objects to its configuration: {actual}",
     .why = "OpenSM passes over what it cannot read in its files, and starts all the same."},
    {.checks = "qualify.same",
     .sentence = "The builds differ in {symptom}: it was {expected} and is {actual}, for {object}",
     .why = "Hosts and scripts may rely on what the old build does, whether or not a rule asks for "
            "it.",
     .remedy = "If the difference is meant, put it in a file for `--accept`.",
     .again = "ibconform qualify --opensm PATH --against PATH --filter qualify.same"},
    {.checks = "qualify.*",
     .remedy = "Read the SM's log, which `--keep DIR` saves.",
     .again = "ibconform qualify --opensm PATH --filter {case}"},
    {.checks = "run.lab",
     .why = "A lab that did not work says nothing about the SM.",
     .remedy = "See whether `ibconform lab -- true` works here. Under `qualify`, a smaller "
               "`--jobs` needs less of the machine."},
};

}  // namespace ibconform
