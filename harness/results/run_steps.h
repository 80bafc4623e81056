// The steps of a command that can go wrong. Reports show them as checks.
#pragma once

#include "harness/results/catalogue.h"

namespace ibconform::run_step {

inline const DeclaredCheck complete({.id = "run.complete",
                                     .scope = Scope::run,
                                     .statement = "Everything that was asked for ran"});
inline const DeclaredCheck connect({.id = "run.connect",
                                    .scope = Scope::run,
                                    .statement = "The SA can be reached from this host"});
inline const DeclaredCheck forgiven(
    {.id = "run.forgiven",
     .scope = Scope::run,
     .statement = "Each mismatch that went away was about a port that came or went"});
inline const DeclaredCheck lab({.id = "run.lab",
                                .scope = Scope::run,
                                .statement = "The lab itself works"});
inline const DeclaredCheck master({.id = "run.master",
                                   .scope = Scope::run,
                                   .statement = "The SM that --expect-master names is the master"});
inline const DeclaredCheck replay(
    {.id = "run.replay",
     .scope = Scope::run,
     .statement = "The bundle has every answer that the checks need"});
inline const DeclaredCheck require({.id = "run.require",
                                    .scope = Scope::run,
                                    .statement = "Every required check runs"});
inline const DeclaredCheck undo({.id = "run.undo",
                                 .scope = Scope::run,
                                 .statement = "Everything that the run created is removed"});

}  // namespace ibconform::run_step
